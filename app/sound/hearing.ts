import * as v from "valibot";

const KEY = "joinery.hearing";

const loudnessSchema = v.object({
  volume: v.pipe(v.number(), v.minValue(0), v.maxValue(1)),
  muted: v.boolean(),
  hidden: v.boolean(),
});
const storedSchema = v.array(v.tuple([v.string(), loudnessSchema]));

export type Loudness = v.InferOutput<typeof loudnessSchema>;
type Someone = { id: string; name: string };

/** The volume starts halfway, so that a quiet person can be turned up. */
const USUAL: Loudness = { volume: 0.5, muted: false, hidden: false };

/** From nothing, through 1 at the usual volume, to 4. */
export const gainOf = ({ volume, muted, hidden }: Loudness): number =>
  muted || hidden ? 0 : (volume / USUAL.volume) ** 2;

/**
 * How this participant chooses to hear each of the others. A reload gives someone a new id, so a newcomer starts with
 * what was last chosen for their name. It lasts as long as the tab: another day's Ada may be another person.
 */
export class Hearing {
  readonly #byId = new Map<string, Loudness>();
  readonly #byName: Map<string, Loudness>;

  constructor(private readonly store: () => Pick<Storage, "getItem" | "setItem"> = () => sessionStorage) {
    try {
      this.#byName = new Map(v.parse(storedSchema, JSON.parse(store().getItem(KEY) ?? "[]")));
    } catch {
      this.#byName = new Map();
    }
  }

  of({ id, name }: Someone): Loudness {
    const loudness = this.#byId.get(id) ?? this.#byName.get(name) ?? USUAL;
    this.#byId.set(id, loudness);
    return loudness;
  }

  set(someone: Someone, changes: Partial<Loudness>): void {
    const loudness = { ...this.of(someone), ...changes };
    this.#byId.set(someone.id, loudness);
    this.#byName.set(someone.name, loudness);
    try {
      this.store().setItem(KEY, JSON.stringify([...this.#byName]));
    } catch {
      // The room's panel already says that storage is full or forbidden.
    }
  }
}
