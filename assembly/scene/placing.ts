import RBush from "rbush";
import type { Solid } from "../../modules/physics/body-shape.ts";
import { distance, EYE_HEIGHT, lowestPoint, raise, scale, UNTURNED, type Vec3 } from "../../peer/math.ts";
import { gapBetween, turnedSize } from "./boxes.ts";
import type { KeyPath, Note } from "./mistakes.ts";
import { type Place, SAME_SPOT } from "./places.ts";
import { copiesIn, numbered } from "./repeat.ts";
import type { Scene } from "./scene.ts";
import type { SceneFile } from "./schema.ts";

/** In metres: how far a grip or a point may be outside its part, and a place above the ground, without a warning. */
const ADRIFT = 0.1;
const HIGH = 4;
/** In metres. A part that is further than this from everything floats. */
const TOUCHING = 0.02;
/** Joints sink into each other, so only this share of each box counts toward an overlap. */
const CORE = 0.6;
/** A model fills only some of its box, so two overlap for certain only if their middles are this near, in metres. */
const SAME_MIDDLE = 0.001;
const BODY: Vec3 = [0.3, EYE_HEIGHT - 0.2, 0.3];
/** Each part is compared with no more than this many others, however many are heaped round it. */
const NEIGHBOURS = 32;

/** Notes what is allowed, but is probably not meant. */
export function checkPlacing(file: SceneFile, scene: Scene, note: Note): void {
  const pathOf = new Map<string, KeyPath>();
  for (const [at, { id, repeat }] of file.plan.entries()) {
    const copies = copiesIn(repeat);
    for (let copy = 0; copy < copies; copy++) pathOf.set(numbered(id, copy, copies), ["plan", at]);
  }
  const noteAt: NoteAt = ({ id }, key, message) => note([...(pathOf.get(id) ?? []), key], message);
  checkSpots(file, scene, note);
  checkPlaces(scene, noteAt);
  const starts = [
    { path: ["start"], feet: scene.start },
    ...scene.starts.map(({ position }, at) => ({ path: ["starts", at], feet: position })),
  ];
  const solids = [...scene.props, ...scene.stacks, ...[...scene.places.values()].map(solidOf)];
  for (const { path, feet } of starts) {
    const body = { pose: raise({ position: feet, orientation: UNTURNED }, EYE_HEIGHT - BODY[1] / 2), size: BODY };
    if (solids.some((solid) => gapBetween(solid, body) < 0))
      note(path, "it is inside a prop, a stack or the work: move it to open ground");
  }
}

type NoteAt = (place: Place, key: string, message: string) => void;

const solidOf = ({ pose, kind }: Place): Solid => ({ pose, size: kind.size });
const coreOf = ({ pose, size }: Solid): Solid => ({ pose, size: scale(size, CORE) });
const fillsItsBox = ({ kind }: Place): boolean => kind.shapes.every(({ shape, model }) => shape === "box" && !model);

function checkSpots({ plan }: SceneFile, { kinds }: Scene, note: Note): void {
  const isAdrift = (spot: Vec3, size: Vec3): boolean =>
    spot.some((along, axis) => Math.abs(along) > (size[axis] ?? 0) / 2 + ADRIFT);
  const OUTSIDE = "it is outside its part: measure from the part's middle, along the part's own axes";
  for (const [name, { grips, size }] of kinds) {
    for (const [at, grip] of grips.entries()) if (isAdrift(grip, size)) note(["kinds", name, "grips", at], OUTSIDE);
  }
  for (const [at, { kind, points }] of plan.entries()) {
    const size = kinds.get(kind)?.size;
    for (const [index, point] of points.entries())
      if (size && isAdrift(point.position, size)) note(["plan", at, "points", index, "position"], OUTSIDE);
  }
}

function footprintOf({
  pose: {
    position: [x, , z],
    orientation,
  },
  size,
}: Solid) {
  const [width, , depth] = turnedSize(size, orientation).map((side) => side / 2 + TOUCHING) as Vec3;
  return { minX: x - width, maxX: x + width, minY: z - depth, maxY: z + depth };
}

function checkPlaces({ places, props, stacks }: Scene, note: NoteAt): void {
  const solids = [...props, ...stacks].map((solid) => ({ ...footprintOf(solid), solid, place: undefined }));
  const parts = [...places.values()].map((place) => ({ ...footprintOf(solidOf(place)), solid: solidOf(place), place }));
  const index = new RBush<(typeof solids | typeof parts)[number]>().load([...solids, ...parts]);
  for (const part of parts) {
    const { place, solid } = part;
    const [, height] = place.pose.position;
    if (height <= 0) note(place, "position", "the part is sunk in the ground: give the height of its middle");
    if (height > HIGH) note(place, "position", `it is ${Number(height.toFixed(2))} m up, which may be out of reach`);
    const rise = (other: Solid): number => Math.abs(other.pose.position[1] - height) - Math.max(...other.size);
    const near = index
      .search(part)
      .filter((other) => other !== part && rise(other.solid) < Math.max(...solid.size))
      .slice(0, NEIGHBOURS);
    for (const other of near) {
      const overlaps = (): boolean => gapBetween(coreOf(solid), other.place ? coreOf(other.solid) : other.solid) < 0;
      if (!other.place && overlaps()) note(place, "position", `"${place.id}" is inside a prop or a stack`);
      if (!other.place || other.place.id > place.id) continue;
      const isTwin =
        other.place.kind === place.kind && distance(other.solid.pose.position, solid.pose.position) < SAME_MIDDLE;
      if (fillsItsBox(place) && fillsItsBox(other.place) ? overlaps() : isTwin)
        note(place, "position", `"${place.id}" overlaps "${other.place.id}"`);
    }
    const isHeldUp = near.length === NEIGHBOURS || near.some((other) => gapBetween(solid, other.solid) <= TOUCHING);
    if (!isHeldUp && lowestPoint(solid.pose, solid.size) > TOUCHING)
      note(place, "position", `"${place.id}" floats: it touches no other part, no prop, and not the ground`);
    const spots = place.points.slice(0, 4 * NEIGHBOURS).map(({ pose }) => pose.position);
    if (spots.some((spot, at) => spots.some((other, before) => before < at && distance(spot, other) < SAME_SPOT)))
      note(place, "points", `two points are under ${100 * SAME_SPOT} cm apart, so one fastener does for both`);
  }
}
