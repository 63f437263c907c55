import * as v from "valibot";

const KEY = "joinery.hearing";

const choiceSchema = v.object({
  volume: v.pipe(v.number(), v.minValue(0), v.maxValue(1)),
  muted: v.boolean(),
  hidden: v.boolean(),
});
const storedSchema = v.array(v.tuple([v.string(), choiceSchema]));

export type Choice = v.InferOutput<typeof choiceSchema>;
type Someone = { id: string; name: string };

/** The volume starts halfway, so that a quiet person can be turned up. */
const USUAL: Choice = { volume: 0.5, muted: false, hidden: false };

/** From nothing, through 1 at the usual volume, to 4. */
export const gainOf = ({ volume, muted, hidden }: Choice): number =>
  muted || hidden ? 0 : (volume / USUAL.volume) ** 2;

/**
 * How this participant chooses to hear each of the others. A reload gives someone a new id, so a newcomer starts with
 * what was last chosen for their name. It lasts as long as the tab: another day's Ada may be another person.
 */
export class Hearing {
  readonly #byId = new Map<string, Choice>();
  readonly #byName: Map<string, Choice>;

  constructor(private readonly store: () => Pick<Storage, "getItem" | "setItem"> = () => sessionStorage) {
    try {
      this.#byName = new Map(v.parse(storedSchema, JSON.parse(store().getItem(KEY) ?? "[]")));
    } catch {
      this.#byName = new Map();
    }
  }

  of({ id, name }: Someone): Choice {
    const choice = this.#byId.get(id) ?? this.#byName.get(name) ?? USUAL;
    this.#byId.set(id, choice);
    return choice;
  }

  set(someone: Someone, changes: Partial<Choice>): void {
    const choice = { ...this.of(someone), ...changes };
    this.#byId.set(someone.id, choice);
    this.#byName.set(someone.name, choice);
    try {
      this.store().setItem(KEY, JSON.stringify([...this.#byName]));
    } catch {
      // The room's panel already says that storage is full or forbidden.
    }
  }
}
