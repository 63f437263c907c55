import type { Solid } from "../../modules/physics/body-shape.ts";
import { TIMING_NAMES } from "../../modules/simulation/timing/names.ts";
import { digestOf } from "../../peer/digest.ts";
import {
  FORWARD,
  flat,
  fromDegrees,
  length,
  normalise,
  type Pose,
  raise,
  turnBetween,
  type Vec3,
} from "../../peer/math.ts";
import { type Challenge, readChallenge } from "./challenge.ts";
import { isNewer, readForm } from "./form.ts";
import { isHeavy, type Kind, massOf, type Shape } from "./kind.ts";
import { collect, type Mistake, SceneError, wordsFor } from "./mistakes.ts";
import { outlineOf, type SceneOutline } from "./outline.ts";
import { numbered, type Repeat, repeated } from "./repeat.ts";
import type { SceneFile } from "./schema.ts";
import { checkSense } from "./sense.ts";
import { type Models, readStoredText, storedText } from "./stored.ts";

export { SceneError };

export interface Stack extends Solid {
  id: string;
  makes: Kind;
  /** Where a new part appears. */
  offered: Pose;
}

export interface Point {
  fastener: Kind;
  /** In the frame of the place, with -Z pointing into the part. */
  pose: Pose;
  onto: string | undefined;
}

export interface Place {
  id: string;
  kind: Kind;
  pose: Pose;
  needs: string[];
  points: Point[];
}

/** A scene file, checked, with its repetitions written out and its names resolved. */
export interface Scene {
  name: string;
  title: string;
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

const LEAST_FENCE_RADIUS = 12;
const FENCE_MARGIN = 3;

/** People stay this near to the origin. */
export function fenceRadius({ radius, start, starts, challenge }: Scene): number {
  const path = challenge?.type === "carry" ? challenge.path.corners : [];
  const spots = [start, ...starts.map(({ position }) => position), ...path];
  return Math.max(LEAST_FENCE_RADIUS, FENCE_MARGIN + Math.max(radius, ...spots.map((spot) => length(flat(spot)))));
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
  const places = file.plan.flatMap((place) => readPlaces(place, kindNamed));
  const stacks = file.stacks.flatMap((stack) => {
    const makes = kindNamed(stack.makes);
    return posesOf(stack).map((pose) => ({
      id: uniqueId(`${stack.makes}-stack`),
      makes,
      offered: raise(pose, stack.size[1] + makes.size[1] / 2 + OFFER_GAP),
      ...standing(pose, stack.size),
    }));
  });
  const props = file.props.flatMap((prop) => {
    const shapes = shapesOf(prop, models);
    return posesOf(prop).map((pose) => ({ ...standing(pose, prop.size), shapes }));
  });
  const text = storedText(json as object, models);
  return {
    name: file.name,
    title: file.title,
    text,
    hash: digestOf(text).slice(0, 12),
    start: file.start,
    starts: file.starts.map(({ position, facing }) => ({ position, orientation: fromDegrees([0, facing, 0]) })),
    radius: [...props, ...stacks, ...places].reduce((most, { pose }) => Math.max(most, length(flat(pose.position))), 0),
    kinds,
    stacks,
    tools: file.tools.flatMap((tool) =>
      posesOf(tool).map((pose) => ({ id: uniqueId(tool.kind), kind: kindNamed(tool.kind), pose })),
    ),
    props,
    places: inBuildingOrder(places),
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

const posesOf = ({ position, rotation, repeat }: { position: Vec3; rotation: Vec3; repeat?: Repeat }): Pose[] =>
  repeated({ position, orientation: fromDegrees(rotation) }, repeat);

const standing = (foot: Pose, size: Vec3): Solid => ({ pose: raise(foot, size[1] / 2), size });

function shapesOf({ size, model, shapes }: Pick<KindFile, "size" | "model" | "shapes">, models: Models): Shape[] {
  const whole: NonNullable<typeof shapes> = [
    { shape: "box", size, model, material: model ? "metal" : "wood", position: [0, 0, 0], rotation: [0, 0, 0] },
  ];
  return [...(model || !shapes ? whole : []), ...(shapes ?? [])].flatMap(
    ({ position, rotation, repeat, model: name, ...look }) =>
      posesOf({ position, rotation, repeat }).map((pose) => ({
        ...look,
        ...(name && { model: found(models, name, "model") }),
        pose,
      })),
  );
}

function numberRepeats(): (name: string) => string {
  const counts = new Map<string, number>();
  return (name) => {
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return count === 1 ? name : `${name}.${count}`;
  };
}

function readKind(name: string, kind: KindFile, models: Models): Kind {
  const { size, grips, reversible, fastener, tool } = kind;
  const massKg = massOf(kind);
  const shapes = shapesOf(kind, models);
  return {
    name,
    size,
    shapes,
    grips,
    gripRadius: Math.max(...grips.map(length)),
    massKg,
    heavy: isHeavy(massKg),
    isWooden: !tool && !fastener && shapes.some(({ material }) => material === "wood"),
    reversible,
    fastener,
    tool,
  };
}

function readPlaces(place: SceneFile["plan"][number], kindNamed: KindNamed): Place[] {
  return posesOf(place).map((pose, copy, { length: copies }) => {
    const needs = place.needs.map((need) => numbered(need, copy, copies));
    const points = place.points.flatMap(({ fastener, position, direction, onto, repeat }) =>
      repeated({ position, orientation: turnBetween(FORWARD, normalise(direction)) }, repeat).map((spot) => ({
        fastener: kindNamed(fastener),
        pose: spot,
        onto: onto ? numbered(onto, copy, copies) : needs[0],
      })),
    );
    return { id: numbered(place.id, copy, copies), kind: kindNamed(place.kind), pose, needs, points };
  });
}

function inBuildingOrder(places: Place[]): Map<string, Place> {
  const byId = new Map(places.map((place) => [place.id, place]));
  const ordered = new Map<string, Place>();
  const visit = (place: Place): void => {
    if (ordered.has(place.id)) return;
    for (const need of place.needs) visit(found(byId, need, "place"));
    ordered.set(place.id, place);
  };
  places.forEach(visit);
  return ordered;
}
