import type { Solid } from "../../modules/physics/body-shape.ts";
import { TIMING_NAMES } from "../../modules/simulation/timing/names.ts";
import { digestOf } from "../../peer/digest.ts";
import { compose, flat, fromDegrees, length, ORIGIN, type Pose, type Quat, raise, type Vec3 } from "../../peer/math.ts";
import { turnedSize } from "./boxes.ts";
import { type Challenge, readChallenge } from "./challenge.ts";
import { checkSizes, isNewer, readForm } from "./form.ts";
import { isHeavy, type Kind, massOf, type Shape } from "./kind.ts";
import { type Environment, environmentOf, shapesOf, sizeOf } from "./looks.ts";
import { collect, type Mistake, SceneError, wordsFor } from "./mistakes.ts";
import { outlineOf, type SceneOutline } from "./outline.ts";
import { type Place, readPlaces } from "./places.ts";
import { posesOf } from "./repeat.ts";
import type { SceneFile } from "./schema.ts";
import { checkSense } from "./sense.ts";
import { type Models, readStoredText, storedText } from "./stored.ts";

export { SceneError };

export interface Stack extends Solid {
  id: string;
  makes: Kind;
  /** Where a new part appears. */
  offered: Pose;
  /** How many it holds at first, unless it never runs out. */
  count?: number;
}

/** A scene file, checked, with its repetitions written out and its names resolved. */
export interface Scene {
  name: string;
  title: string;
  description: string | undefined;
  environment: Environment;
  /** The file as a room stores it, and the hash that it is stored under. */
  text: string;
  hash: string;
  start: Vec3;
  /** The feet of the first people to come, where the file gives them. */
  starts: Pose[];
  /** From the origin to the furthest prop, stack or place. */
  radius: number;
  kinds: ReadonlyMap<string, Kind>;
  stacks: Stack[];
  tools: { id: string; kind: Kind; pose: Pose }[];
  props: (Solid & { shapes: Shape[] })[];
  /** Each place comes after those that it needs. */
  places: ReadonlyMap<string, Place>;
  challenge: Challenge | undefined;
  /** By the names that the file gives them. */
  models: Models;
}

const LEAST_FENCE_RADIUS = { indoors: 5, outdoors: 12 };
const FENCE_MARGIN = 3;

/** People stay this near to the origin. */
export function fenceRadius({ radius, start, starts, challenge, environment }: Scene): number {
  const path = challenge?.type === "carry" ? challenge.path.corners : [];
  const spots = [start, ...starts.map(({ position }) => position), ...path];
  const least = LEAST_FENCE_RADIUS[environment.type === "workshop" ? "indoors" : "outdoors"];
  return Math.max(least, FENCE_MARGIN + Math.max(radius, ...spots.map((spot) => length(flat(spot)))));
}

/** Where a tool began, or where a part's stack offers it. */
export const homeOf = ({ tools, stacks }: Scene, id: string, kind: string): Pose | undefined =>
  tools.find((tool) => tool.id === id)?.pose ?? stacks.find(({ makes }) => makes.name === kind)?.offered;

/** Keeps a new part apart from one that was dropped back on its stack. */
const OFFER_GAP = 0.02;

/** Every mistake in a parsed scene file, and as much as can be made out of it. */
export function examineScene(json: unknown): { mistakes: Mistake[]; outline: SceneOutline; file?: SceneFile } {
  let outline = outlineOf({});
  let file: SceneFile | undefined;
  const mistakes = collect((note) => {
    if (isNewer(json)) return note(["format"], `${json.format} is newer than this Joinery: update to open it`);
    const form = readForm(json, note);
    file = form.file;
    outline = outlineOf(form.mended);
    checkSizes(form.mended, note);
    checkSense(outline, note);
  });
  return { mistakes, outline, file };
}

/** Takes a parsed scene file, and the models that it names. Throws a `SceneError` that names every mistake. */
export function readScene(json: unknown, models: Models = new Map()): Scene {
  const { mistakes, file } = examineScene(json);
  if (!file || mistakes.length > 0) throw new SceneError(mistakes.map(wordsFor).join("\n"));
  const kinds = new Map(Object.entries(file.kinds).map(([name, kind]) => [name, readKind(name, kind, models)]));
  const kindNamed: KindNamed = (name) => found(kinds, name, "kind");
  const uniqueId = numberRepeats();
  const places = readPlaces(file.plan, kindNamed, models);
  const stacks = file.stacks.flatMap((stack) => {
    const makes = kindNamed(stack.makes);
    const orientation = lying(makes.size, stack.lies);
    const height = stack.size[1] + turnedSize(makes.size, orientation)[1] / 2 + OFFER_GAP;
    return posesOf(stack).map((pose) => ({
      id: uniqueId(`${stack.makes}-stack`),
      makes,
      offered: raise(stack.lies ? compose(pose, { position: ORIGIN, orientation }) : pose, height),
      ...(stack.count && { count: stack.count }),
      ...standing(pose, stack.size),
    }));
  });
  const props = file.props.flatMap((prop) => {
    const shapes = shapesOf(prop, models);
    return posesOf(prop).map((pose) => ({ ...standing(pose, sizeOf(prop)), shapes }));
  });
  const text = storedText(json as object, models);
  return {
    name: file.name,
    title: file.title,
    description: file.description,
    environment: environmentOf(file, models),
    text,
    hash: digestOf(text).slice(0, 12),
    start: file.start,
    starts: file.starts.map(({ position, facing }) => ({ position, orientation: fromDegrees([0, facing, 0]) })),
    radius: [...props, ...stacks, ...places.values()].reduce(
      (most, { pose }) => Math.max(most, length(flat(pose.position))),
      0,
    ),
    kinds,
    stacks,
    tools: file.tools.flatMap((tool) =>
      posesOf(tool).map((pose) => ({ id: uniqueId(tool.kind), kind: kindNamed(tool.kind), pose })),
    ),
    props,
    places,
    challenge: file.challenge && readChallenge(file.challenge, kindNamed, uniqueId),
    models,
  };
}

/** The same scene under another timing policy. One with no challenge has no use for any. */
export function withTiming(scene: Scene, timing: string | undefined): Scene {
  if (timing !== undefined && !TIMING_NAMES.some((name) => name === timing)) {
    throw new SceneError(`unknown timing "${timing}": choose ${TIMING_NAMES.join(", ")}`);
  }
  if (!scene.challenge || (timing ?? scene.challenge.timing) === scene.challenge.timing) return scene;
  const { file } = readStoredText(scene.text);
  return readScene({ ...file, challenge: Object.assign({}, file.challenge, { timing }) }, scene.models);
}

type KindNamed = (name: string) => Kind;
type KindFile = SceneFile["kinds"][string];

function found<Value>(among: ReadonlyMap<string, Value>, name: string, what: string): Value {
  const value = among.get(name);
  if (value === undefined) throw new SceneError(`the scene lacks the ${what} "${name}"`);
  return value;
}

const standing = (foot: Pose, size: Vec3): Solid => ({ pose: raise(foot, size[1] / 2), size });

function numberRepeats(): (name: string) => string {
  const counts = new Map<string, number>();
  return (name) => {
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return count === 1 ? name : `${name}.${count}`;
  };
}

function readKind(name: string, kind: KindFile, models: Models): Kind {
  const { label = name, grips, weight, reversible, oneWay, fastener, tool } = kind;
  const size = sizeOf(kind);
  const massKg = massOf({ weight, size });
  const shapes = shapesOf(kind, models);
  return {
    name,
    label,
    size,
    shapes,
    grips,
    gripRadius: Math.max(...grips.map(length)),
    massKg,
    heavy: isHeavy(massKg),
    isWooden: !tool && !fastener && shapes.some(({ material }) => material === "wood"),
    reversible,
    isOneWay: oneWay,
    fastener,
    tool,
  };
}

const QUARTER_TURNS: Vec3[] = [
  [0, 0, 0],
  [90, 0, 0],
  [0, 0, 90],
];

/** How a part of this size is turned on its stack. */
export function lying(size: Vec3, lies: SceneFile["stacks"][number]["lies"] = ORIGIN): Quat {
  if (typeof lies !== "string") return fromDegrees(lies);
  const rank = (turn: Quat): number => (lies === "flat" ? 1 : -1) * Math.round(1e6 * turnedSize(size, turn)[1]);
  return QUARTER_TURNS.map(fromDegrees).reduce((best, turn) => (rank(turn) < rank(best) ? turn : best));
}
