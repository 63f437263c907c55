import * as v from "valibot";

/** The number is the format. */
const ITEM = "joinery.hearing.1";

const loudnessSchema = v.object({
  volume: v.pipe(v.number(), v.minValue(0), v.maxValue(1)),
  muted: v.boolean(),
  hidden: v.boolean(),
});
const storedSchema = v.array(v.tuple([v.string(), loudnessSchema]));

export type Loudness = v.InferOutput<typeof loudnessSchema>;
type Someone = { id: string };

/** The volume starts halfway, so that a quiet person can be turned up. */
const USUAL: Loudness = { volume: 0.5, muted: false, hidden: false };

/** From nothing, through 1 at the usual volume, to 4. */
export const gainOf = ({ volume, muted, hidden }: Loudness): number =>
  muted || hidden ? 0 : (volume / USUAL.volume) ** 2;

/** How this participant chooses to hear each of the others. It follows their key, from visit to visit and room to room. */
export class Hearing {
  readonly #byKey: Map<string, Loudness>;
  /** For helpers, who have no key of their own. */
  readonly #byId = new Map<string, Loudness>();

  constructor(
    private readonly keyOf: (id: string) => string | undefined,
    private readonly store: () => Pick<Storage, "getItem" | "setItem"> = () => localStorage,
  ) {
    this.#byKey = this.#read();
  }

  of({ id }: Someone): Loudness {
    return this.#byId.get(id) ?? this.#byKey.get(this.keyOf(id) ?? "") ?? USUAL;
  }

  set(someone: Someone, changes: Partial<Loudness>): void {
    const loudness = { ...this.of(someone), ...changes };
    const key = this.keyOf(someone.id);
    (key ? this.#byKey : this.#byId).set(key ?? someone.id, loudness);
    try {
      // Another tab may have added to it.
      if (key) this.store().setItem(ITEM, JSON.stringify([...this.#read().set(key, loudness)]));
    } catch {
      // The room's panel already says that storage is full or forbidden.
    }
  }

  #read(): Map<string, Loudness> {
    try {
      return new Map(v.parse(storedSchema, JSON.parse(this.store().getItem(ITEM) ?? "[]")));
    } catch {
      return new Map();
    }
  }
}
