import * as v from "valibot";
import { digestOf } from "../digest.ts";
import { TIMING_NAMES } from "../forces/timing/names.ts";
import { limits } from "../limits.ts";
import {
  addScaled,
  compose,
  distance,
  FORWARD,
  flat,
  fromDegrees,
  length,
  normalise,
  type Pose,
  raise,
  subtract,
  turnBetween,
  type Vec3,
  yaw,
} from "../pose.ts";
import { type Challenge, readChallenge } from "./challenge.ts";
import { type ATTACHMENTS, SCENE_FORMAT, type SceneFile, sceneSchema } from "./scene-schema.ts";
import { isHeavy, massOf } from "./weight.ts";

export type Attachment = (typeof ATTACHMENTS)[number];

export interface Shape {
  shape: "box" | "wedge" | "cylinder" | "cone";
  size: Vec3;
  material: "wood" | "metal" | "paint";
  colour?: string;
  /** In the frame of whatever it is a shape of. */
  pose: Pose;
}

/** A box centred on `pose`. */
export interface Solid {
  pose: Pose;
  size: Vec3;
}

export interface Kind {
  name: string;
  size: Vec3;
  shapes: Shape[];
  grips: Vec3[];
  /** From its origin to its furthest grip. */
  gripRadius: number;
  massKg: number;
  /** Too much for one person. */
  heavy: boolean;
  /** It can be drilled and fastened anywhere. */
  isWooden: boolean;
  reversible: boolean;
  fastener?: { needsHole: boolean; drivenBy: Attachment };
  tool?: { tip: Vec3; attachments: Attachment[] };
}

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
  /** From the origin to the furthest prop, stack or place. */
  radius: number;
  kinds: ReadonlyMap<string, Kind>;
  stacks: Stack[];
  tools: { id: string; kind: Kind; pose: Pose }[];
  props: (Solid & { shapes: Shape[] })[];
  /** Each place comes after those that it needs. */
  places: ReadonlyMap<string, Place>;
  challenge: Challenge | undefined;
}

/** Where a tool began, or where a part's stack offers it. */
export const homeOf = ({ tools, stacks }: Scene, id: string, kind: string): Pose | undefined =>
  tools.find((tool) => tool.id === id)?.pose ?? stacks.find(({ makes }) => makes.name === kind)?.offered;

export class SceneError extends Error {}

/** Keeps a new part apart from one that was dropped back on its stack. */
const OFFER_GAP = 0.02;

/** Takes a parsed scene file. Throws a `SceneError` that names the first mistake. */
export function readScene(json: unknown): Scene {
  if (v.is(v.object({ format: v.pipe(v.number(), v.gtValue(SCENE_FORMAT)) }), json)) {
    throw new SceneError(`the scene has format ${json.format}, which is newer than this Joinery: update to open it`);
  }
  const parsed = v.safeParse(sceneSchema, json);
  if (!parsed.success) {
    const [issue] = parsed.issues;
    throw new SceneError(`the scene is not valid at ${v.getDotPath(issue) ?? "its top"}: ${issue.message}`);
  }
  const file = parsed.output;
  const kinds = new Map(Object.entries(file.kinds).map(([name, kind]) => [name, readKind(name, kind)]));
  const kindNamed: KindNamed = (name, user) => kinds.get(name) ?? fail(`${user} names the unknown kind "${name}"`);
  const places = readPlaces(file.plan, kindNamed);
  if (file.challenge && places.length > 0) fail("it has both a plan and a challenge");
  const uniqueId = numberRepeats();
  const text = JSON.stringify(json);
  return {
    name: file.name,
    title: file.title,
    text,
    hash: digestOf(text).slice(0, 12),
    start: file.start,
    radius: Math.max(
      0,
      ...[...file.props, ...file.stacks, ...places.map(({ pose }) => pose)].map(({ position }) =>
        length(flat(position)),
      ),
    ),
    kinds,
    stacks: file.stacks.map((stack) => {
      const makes = kindNamed(stack.makes, "a stack");
      if (makes.tool) fail(`a stack makes "${makes.name}", which is a tool: list it under tools`);
      const offered = raise(poseOf(stack), stack.size[1] + makes.size[1] / 2 + OFFER_GAP);
      return { id: uniqueId(`${stack.makes}-stack`), makes, offered, ...standing(stack) };
    }),
    tools: file.tools.map((tool) => {
      const kind = kindNamed(tool.kind, "a tool");
      if (!kind.tool) fail(`the kind "${kind.name}" is listed under tools, but has no "tool" settings`);
      return { id: uniqueId(tool.kind), kind, pose: poseOf(tool) };
    }),
    props: file.props.map((prop) => ({ ...standing(prop), shapes: shapesOf(prop) })),
    places: inBuildingOrder(places),
    challenge: file.challenge && readChallenge(file.challenge, (name) => kindNamed(name, "the challenge"), uniqueId),
  };
}

/** The same scene under another timing policy. One with no challenge has no use for any. */
export function withTiming(scene: Scene, timing: string | undefined): Scene {
  if (timing !== undefined && !TIMING_NAMES.some((name) => name === timing)) {
    throw new SceneError(`unknown timing "${timing}": choose ${TIMING_NAMES.join(", ")}`);
  }
  if (!scene.challenge || (timing ?? scene.challenge.timing) === scene.challenge.timing) return scene;
  const file = JSON.parse(scene.text);
  return readScene({ ...file, challenge: { ...file.challenge, timing } });
}

type KindNamed = (name: string, user: string) => Kind;
type Placement = { position: Vec3; rotation: Vec3 };
type KindFile = SceneFile["kinds"][string];
type PlaceFile = SceneFile["plan"][number];

function fail(message: string): never {
  throw new SceneError(`the scene is not valid: ${message}`);
}

const poseOf = ({ position, rotation }: Placement): Pose => ({ position, orientation: fromDegrees(rotation) });

const standing = (box: Placement & { size: Vec3 }): Solid => ({
  pose: raise(poseOf(box), box.size[1] / 2),
  size: box.size,
});

function shapesOf({ size, shapes }: Pick<KindFile, "size" | "shapes">): Shape[] {
  const listed = shapes ?? [{ shape: "box", size, material: "wood", position: [0, 0, 0], rotation: [0, 0, 0] }];
  return listed.map(({ position, rotation, ...look }) => ({ ...look, pose: poseOf({ position, rotation }) }));
}

function numberRepeats(): (name: string) => string {
  const counts = new Map<string, number>();
  return (name) => {
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return count === 1 ? name : `${name}.${count}`;
  };
}

function readKind(name: string, kind: KindFile): Kind {
  const { size, grips, reversible, fastener, tool } = kind;
  const massKg = massOf(kind);
  const heavy = isHeavy(massKg);
  if (heavy && grips.length < 2) fail(`"${name}" is heavy, so it needs a grip for each of two people`);
  if (grips.some((grip, index) => grips.slice(index + 1).some((other) => distance(grip, other) < 0.01))) {
    fail(`"${name}" has two grips in one spot`);
  }
  return {
    name,
    size,
    shapes: shapesOf(kind),
    grips,
    gripRadius: Math.max(...grips.map(length)),
    massKg,
    heavy,
    isWooden: !tool && !fastener && shapesOf(kind).some(({ material }) => material === "wood"),
    reversible,
    fastener,
    tool,
  };
}

const copiesOf = ({ repeat }: PlaceFile): number => (!repeat ? 1 : "ring" in repeat ? repeat.ring : repeat.row);

function poseOfCopy(place: PlaceFile, copy: number): Pose {
  const { repeat } = place;
  const { position, orientation } = poseOf(place);
  if (!repeat) return { position, orientation };
  if ("row" in repeat) return { position: addScaled(position, repeat.step, copy), orientation };
  return compose(
    { position: repeat.centre, orientation: yaw((2 * Math.PI * copy) / repeat.ring) },
    { position: subtract(position, repeat.centre), orientation },
  );
}

function readPlaces(plan: PlaceFile[], kindNamed: KindNamed): Place[] {
  const total = plan.reduce((sum, place) => sum + copiesOf(place), 0);
  if (total > limits.places) fail(`the plan has ${total} places, and the limit is ${limits.places}`);
  return plan.flatMap((place) => {
    const copies = copiesOf(place);
    return Array.from({ length: copies }, (_, copy): Place => {
      const numbered = (id: string): string =>
        id.replace(/\{i([+-]\d+)?\}/g, (_match, shift = 0) =>
          String(((((copy + Number(shift)) % copies) + copies) % copies) + 1),
        );
      const id = numbered(place.id);
      const needs = place.needs.map(numbered);
      const points = place.points.map((point): Point => {
        const fastener = kindNamed(point.fastener, `a point of "${id}"`);
        if (!fastener.fastener) fail(`a point of "${id}" takes "${fastener.name}", which is not a fastener`);
        if (length(point.direction) === 0) fail(`a point of "${id}" has no direction`);
        const onto = point.onto ? numbered(point.onto) : needs[0];
        if (onto && !needs.includes(onto)) fail(`a point of "${id}" fastens onto "${onto}", which it does not need`);
        const orientation = turnBetween(FORWARD, normalise(point.direction));
        return { fastener, pose: { position: point.position, orientation }, onto };
      });
      const kind = kindNamed(place.kind, `the place "${id}"`);
      if (kind.tool || kind.fastener) fail(`the place "${id}" takes "${kind.name}", which is not a building part`);
      return { id, kind, pose: poseOfCopy(place, copy), needs, points };
    });
  });
}

function inBuildingOrder(places: Place[]): Map<string, Place> {
  const byId = new Map<string, Place>();
  for (const place of places) {
    if (byId.has(place.id)) fail(`two places are called "${place.id}"`);
    byId.set(place.id, place);
  }
  const ordered = new Map<string, Place>();
  const visiting = new Set<Place>();
  const visit = (place: Place): void => {
    if (ordered.has(place.id)) return;
    if (visiting.has(place)) fail(`the plan has a cycle through "${place.id}"`);
    visiting.add(place);
    for (const need of place.needs) visit(byId.get(need) ?? fail(`"${place.id}" needs the unknown place "${need}"`));
    ordered.set(place.id, place);
  };
  places.forEach(visit);
  return ordered;
}
