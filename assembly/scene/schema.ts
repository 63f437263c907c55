import * as v from "valibot";
import { TIMING_NAMES } from "../../modules/simulation/timing/names.ts";
import { limits } from "../../peer/limits.ts";
import type { Vec3 } from "../../peer/math.ts";

export const SCENE_FORMAT = 2;
/** As `drivenBy`: the fastener needs no tool. */
export const BY_HAND = "hand";
export const ENVIRONMENTS = ["garden", "workshop"] as const;
export const UNITS_PER_METRE = { m: 1, cm: 100, mm: 1_000 } as const;
export type Units = keyof typeof UNITS_PER_METRE;

/** Editors show the description, through the JSON Schema. */
const about = <Schema extends v.GenericSchema>(description: string, schema: Schema): Schema =>
  v.pipe(schema, v.description(description)) as unknown as Schema;

const list = <Item extends v.GenericSchema>(description: string, item: Item) =>
  v.optional(about(description, v.array(item)), []);

/** V8 boxes the numbers in valibot's arrays, and in time in every array that shares a function with them. */
const unboxed = v.transform(([x, y, z]: Vec3): Vec3 => [x, y, z]);
const triple = (each: v.GenericSchema<number>) =>
  v.pipe(v.strictTuple([each, each, each], "give three numbers, as [x, y, z]"), unboxed);

const text = v.pipe(v.string(), v.nonEmpty("it is empty: give some text"));
const id = v.pipe(text, v.maxLength(limits.idLength, `it is too long: the limit is ${limits.idLength} characters`));
const finite = v.pipe(v.number(), v.finite("the number is too large"));
const positive = v.pipe(finite, v.gtValue(0, "give a number above 0"));
const COUNT = `give a whole number from 1 to ${limits.places}`;
const count = v.pipe(v.number(), v.integer(COUNT), v.minValue(1, COUNT), v.maxValue(limits.places, COUNT));
const model = v.optional(
  about(
    "A .glb, .gltf or .stl file, by its path from the scene file. It is centred, and stretched to fill `size`.",
    text,
  ),
);
const node = v.optional(about("The name of the one node of `model` to use, with all that is inside it.", text));
const prose = (description: string) =>
  v.optional(
    about(
      description,
      v.pipe(
        text,
        v.maxLength(limits.instructionLength, `it is too long: the limit is ${limits.instructionLength} characters`),
      ),
    ),
  );
const guidance = {
  instruction: prose("What to do here, shown while it is the next step."),
  warning: prose("What to beware of here, shown in a test too."),
  picture: v.optional(
    about("A PNG, JPEG or WebP file to show with the instruction, by its path from the scene file.", text),
  ),
};

/** The schema of a scene whose lengths are in `units`. It gives them in metres. */
function schemaIn(units: Units) {
  const inMetres = (given: v.GenericSchema<number>) =>
    v.pipe(
      given,
      v.transform((length) => length / UNITS_PER_METRE[units]),
      v.check(
        (metres) => Math.abs(metres) <= limits.coordinateMetres,
        `it is past the limit of ${limits.coordinateMetres} m: check "units"`,
      ),
    );
  const extent = inMetres(positive);
  const vector = triple(inMetres(finite));
  const size = about("Along X, Y (up) and Z.", triple(extent));
  const modelled = {
    model,
    node,
    size: v.optional(about("Along X, Y (up) and Z. A model has its own.", triple(extent))),
  };

  const placement = {
    position: v.optional(about("X is to the right, Y is up, and Z is toward where people start.", vector), [0, 0, 0]),
    rotation: v.optional(about("Degrees about X, then the turned Y, then the turned Z.", triple(finite)), [0, 0, 0]),
  };
  const ring = v.strictObject({
    ring: about("How many, evenly spaced round the centre.", count),
    centre: v.optional(vector, [0, 0, 0]),
    axis: v.optional(about("What the ring turns about.", v.picklist(["x", "y", "z"])), "y"),
  });
  const row = v.strictObject({ row: about("How many.", count), step: about("From each to the next.", vector) });
  const repeat = v.optional(
    about(
      "Makes this the first of a ring or a row.",
      v.union([ring, row], 'give { "ring": 6 }, or { "row": 10, "step": [x, y, z] }'),
    ),
  );

  const shape = v.strictObject({
    shape: v.optional(
      about(
        "A cylinder or a cone stands along Y. A wedge is a box that narrows in Z toward its -X end.",
        v.picklist(["box", "wedge", "cylinder", "cone"]),
      ),
      "box",
    ),
    ...modelled,
    material: v.optional(v.picklist(["wood", "metal", "paint"]), "wood"),
    colour: v.optional(v.pipe(v.string(), v.regex(/^#[0-9a-fA-F]{6}$/, "give a colour such as #a0522d"))),
    ...placement,
    repeat,
  });
  const looks = {
    ...modelled,
    shapes: v.optional(about("How it is drawn, from its middle. By default it is a wooden box.", v.array(shape))),
  };

  const grips = v.pipe(
    v.array(vector),
    v.nonEmpty("give at least one grip, or leave this out"),
    v.maxLength(limits.grips, `there are too many: the limit is ${limits.grips}`),
  );
  const weight = v.union([v.picklist(["light", "heavy"]), positive], 'give kilograms as a number, "light" or "heavy"');
  const fastener = v.strictObject({
    needsHole: v.optional(about("A hole must be drilled first.", v.boolean()), false),
    drivenBy: about(`"${BY_HAND}", or the name of a tool's attachment, such as "screwdriver".`, id),
  });
  const tool = v.strictObject({
    tip: about("The spot that does the work, from its middle.", vector),
    attachments: about(
      'Any names. The one called "drill" makes holes.',
      v.pipe(v.array(id), v.nonEmpty('give at least one, such as "screwdriver"')),
    ),
  });
  const kind = v.strictObject({
    label: v.optional(about("What people are told that it is called. By default, its name.", id)),
    ...looks,
    grips: v.optional(about("Where hands take it, from its middle. A heavy part needs two.", grips), [[0, 0, 0]]),
    weight: v.optional(about("In kilograms, or in a word. Over 15 kg is heavy, and takes two.", weight), "light"),
    reversible: v.optional(about("It fits its place either way round, turned about Y.", v.boolean()), false),
    oneWay: v.optional(about("It fits its place only when it is turned the right way round.", v.boolean()), false),
    fastener: v.optional(about("Makes it a fastener, which points along -Z.", fastener)),
    tool: v.optional(about("Makes it a tool.", tool)),
  });

  const point = v.strictObject({
    id: v.optional(about("Lets a place need this point, without the rest of its place.", id)),
    fastener: about("The kind of fastener that goes in here.", id),
    position: about("On the part's surface, from its middle and along its own axes.", vector),
    direction: about("The way that the fastener goes in, along the part's own axes.", vector),
    turn: v.optional(about("Degrees that the fastener is turned about its own length.", finite), 0),
    onto: v.optional(about("The place that it fastens to. By default, the first that this place needs.", id)),
    ...guidance,
    repeat,
  });
  const place = v.strictObject({
    id: about("In a repeated place, {i} is the copy's number from 1, and {i+1} and {i-1} wrap round.", id),
    kind: about("The kind of part that goes here, with its middle at `position`.", id),
    ...placement,
    needs: list("The places and points that must be done first.", id),
    rests: v.optional(
      about("The part stays here with nobody holding it, so one person can fasten it.", v.boolean()),
      false,
    ),
    ...guidance,
    points: list("Where it is fastened. With none, the part is fixed as soon as it is seated.", point),
    repeat,
  });

  const stack = v.strictObject({
    makes: about("The kind that it supplies.", id),
    size,
    count: v.optional(about("How many it holds. By default it never runs out.", count)),
    lies: v.optional(
      about(
        "How its parts lie: on their broadest side, on their smallest, or turned by these degrees.",
        v.union([v.picklist(["flat", "upright"]), triple(finite)], 'give "flat", "upright", or degrees as [x, y, z]'),
      ),
    ),
    ...placement,
    repeat,
  });
  const prop = v.strictObject({
    ...looks,
    bench: v.optional(about("It is drawn as a workbench.", v.boolean()), false),
    ...placement,
    repeat,
  });
  const surroundings = v.strictObject({
    ...modelled,
    model: about("A .glb, .gltf or .stl file, by its path from the scene file.", text),
    position: v.optional(about("What it stands on. By default, the model's origin is the scene's.", vector)),
    rotation: placement.rotation,
    light: v.optional(v.picklist(["indoors", "outdoors"]), "indoors"),
  });

  const starts = v.pipe(
    v.array(
      v.strictObject({
        position: about("Of the feet.", vector),
        facing: v.optional(about("Degrees to the left of -Z.", finite), 0),
      }),
    ),
    v.maxLength(limits.peers, `there are too many: the limit is ${limits.peers}`),
  );

  const MASS = "give from 0.01 to 1000 kg";
  const body = v.strictObject({
    kind: id,
    massKg: v.pipe(v.number(), v.minValue(0.01, MASS), v.maxValue(1_000, MASS)),
    ...placement,
  });
  const anyChallenge = {
    body: about("What hands act on. It stands on `position`.", body),
    limitSeconds: about("The time allowed.", positive),
    timing: v.optional(about("When each person's push is applied.", v.picklist(TIMING_NAMES)), TIMING_NAMES[0]),
  };
  const load = v.pipe(v.array(body), v.maxLength(limits.load, `there are too many: the limit is ${limits.load}`));
  const challenge = v.variant("type", [
    v.strictObject({
      type: v.literal("lift"),
      ...anyChallenge,
      line: about("The height to keep its underside above.", extent),
      holdSeconds: positive,
    }),
    v.strictObject({
      type: v.literal("carry"),
      ...anyChallenge,
      load: v.optional(about("What lies loose on it.", load), []),
      path: about("Its corners, on the ground.", v.pipe(v.array(vector), v.minLength(2, "give at least two corners"))),
      goalSize: about("The side of the square round the last corner.", extent),
    }),
  ]);

  return v.strictObject({
    $schema: v.optional(about("Where an editor finds this schema. Joinery ignores it.", v.string())),
    format: about("The version of this format.", v.picklist([1, SCENE_FORMAT])),
    name: about("Names the scene in links.", id),
    title: about("Shown to people.", text),
    description: prose("What the task is, shown before work begins."),
    environment: v.optional(
      about(
        'Where the work is done: "garden", "workshop", or a model.',
        v.union([text, surroundings], 'give "garden", "workshop", the path of a model, or { "model": "hall.glb" }'),
      ),
      "garden",
    ),
    units: v.optional(about("Of every length in the file.", v.picklist(["m", "cm", "mm"])), "m"),
    start: about("Where the first person starts, facing the work. Others start in rows beside and behind.", vector),
    starts: v.optional(about("Exactly where the first few people start, in the order that they come.", starts), []),
    kinds: about("Each kind of part, fastener and tool, by name.", v.record(id, kind)),
    stacks: list("Each stands on `position`, and offers a new part on top whenever one is taken.", stack),
    tools: list("Each begins with its middle at `position`.", v.strictObject({ kind: id, ...placement, repeat })),
    props: list("Solid scenery, standing on `position`.", prop),
    plan: list("The places that parts go in.", place),
    challenge: v.optional(about("A task that is shared by force, in place of a plan.", challenge)),
  });
}

export const sceneSchemas = { m: schemaIn("m"), cm: schemaIn("cm"), mm: schemaIn("mm") };

/** In metres, with every default filled in. */
export type SceneFile = v.InferOutput<typeof sceneSchemas.m>;
