import { compose } from "../../peer/math.ts";
import type { PlaceView, PointView } from "../api.ts";
import type { Place, Point } from "../scene/places.ts";
import { pointOnPart, type Seating, sameSpot } from "./assembly.ts";
import type { World } from "./world.ts";

export const seatingAt = (world: World, place: string): Seating | undefined =>
  world.assembly.fixed.get(place) ?? world.seated.get(place);

/** The screw or nail that is in a point of a seated part, driven or not. */
export function lodgingAt(world: World, { part, flipped }: Seating, point: Point) {
  const spot = pointOnPart(point, flipped);
  return world.assembly.lodgedIn.get(part)?.find((lodging) => sameSpot(lodging.pose, spot));
}

function nextAt(world: World, seating: Seating | undefined, point: Point): PointView["next"] {
  const lodging = seating && lodgingAt(world, seating, point);
  if (lodging) return lodging.driven ? "done" : "drive";
  if (!point.fastener.fastener?.needsHole) return "insert";
  const spot = seating && pointOnPart(point, seating.flipped);
  return spot && world.assembly.holesIn.get(seating.part)?.some((hole) => sameSpot(hole, spot)) ? "insert" : "drill";
}

/** The first place that this one is still waiting for, given how far each has got. */
export const unmetNeed = (
  { needs, needsPoints }: Place,
  viewOf: (id: string) => PlaceView | undefined,
): string | undefined =>
  needs.find((need) => {
    const { state, points = [] } = viewOf(need) ?? {};
    return (
      state !== "done" && !(state === "fixed" && needsPoints.get(need)?.every((at) => points[at]?.next === "done"))
    );
  });

/** How far each place of the plan has got, in building order. */
export function surveyPlan(world: World): PlaceView[] {
  const views = new Map<string, PlaceView>();
  const stateOf = (place: Place, points: PointView[]): PlaceView["state"] => {
    if (world.assembly.fixed.has(place.id)) return points.every((point) => point.next === "done") ? "done" : "fixed";
    if (world.seated.has(place.id)) return "seated";
    return unmetNeed(place, (id) => views.get(id)) ? "waiting" : "open";
  };
  return [...world.scene.places.values()].map((place) => {
    const seating = seatingAt(world, place.id);
    const points = place.points.map((point) => ({
      pose: compose(place.pose, point.pose),
      fastener: point.fastener.name,
      next: nextAt(world, seating, point),
    }));
    const state = stateOf(place, points);
    const view = { id: place.id, kind: place.kind.name, pose: place.pose, state, part: seating?.part, points };
    views.set(place.id, view);
    return view;
  });
}
