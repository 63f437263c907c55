import * as v from "valibot";
import { limits } from "../../peer/limits.ts";

// What can be made out of a scene however faulty it is, so that its names are checked along with its form.

const maybe = <Schema extends v.GenericSchema>(schema: Schema) => v.fallback(v.optional(schema), undefined);
const list = <Item extends v.GenericSchema>(item: Item) => v.fallback(v.array(maybe(item)), []);

const name = maybe(v.pipe(v.string(), v.maxLength(limits.idLength)));
const vector = v.tuple([v.number(), v.number(), v.number()]);
const count = v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(limits.places));
const repeat = maybe(v.union([v.object({ ring: count }), v.object({ row: count })]));
const picture = maybe(v.pipe(v.string(), v.nonEmpty()));
const size = maybe(vector);
const looks = { size, shapes: list(v.object({ repeat })) };
const body = v.object({ kind: name });

const kind = v.object({
  ...looks,
  grips: list(vector),
  weight: maybe(v.union([v.picklist(["light", "heavy"]), v.number()])),
  fastener: maybe(v.object({ needsHole: maybe(v.boolean()), drivenBy: name })),
  tool: maybe(v.object({ attachments: list(v.string()) })),
});

const outlineSchema = v.object({
  units: v.fallback(v.picklist(["m", "cm", "mm"]), "m"),
  kinds: v.fallback(v.record(v.string(), maybe(kind)), {}),
  stacks: list(v.object({ makes: name, size, count: maybe(count), repeat })),
  tools: list(v.object({ kind: name, repeat })),
  props: list(v.object({ ...looks, repeat })),
  plan: list(
    v.object({
      id: name,
      kind: name,
      needs: list(name),
      picture,
      points: list(v.object({ id: name, fastener: name, direction: maybe(vector), onto: name, picture, repeat })),
      repeat,
    }),
  ),
  challenge: maybe(v.object({ body: maybe(body), load: list(body) })),
});

export type SceneOutline = v.InferOutput<typeof outlineSchema>;

export const outlineOf = (json: unknown): SceneOutline => v.parse(outlineSchema, v.is(v.object({}), json) ? json : {});

/** The items that could be made out, each with its position in the list. */
export const legible = <Item>(items: (Item | undefined)[]): [number, Item][] =>
  items.flatMap((item, at): [number, Item][] => (item === undefined ? [] : [[at, item]]));

export const kindIn = ({ kinds }: SceneOutline, name: string | undefined): SceneOutline["kinds"][string] =>
  name !== undefined && Object.hasOwn(kinds, name) ? kinds[name] : undefined;
