import type { Model } from "../../modules/assets/model.ts";
import { FORWARD, fromDegrees, multiply, normalise, type Pose, turnBetween } from "../../peer/math.ts";
import type { Kind } from "./kind.ts";
import { assetNamed } from "./looks.ts";
import { numbered, posesOf, repeated } from "./repeat.ts";
import type { SceneFile } from "./schema.ts";
import type { Models } from "./stored.ts";

/** In metres. Two holes or fasteners that are nearer than this count as one. */
export const SAME_SPOT = 0.02;

/** Of a fastener's length: how far behind its point its middle is, once it is driven. Its head is then flush. */
export const DRIVEN_DEPTH = 0.42;

/** What a scene's author says of a place or a point. */
export interface Guidance {
  instruction?: string;
  warning?: string;
  /** An image file, which travels as a model does. */
  picture?: Model;
}

export interface Point extends Guidance {
  id?: string;
  fastener: Kind;
  /** In the frame of the place, with -Z pointing into the part. */
  pose: Pose;
  onto: string | undefined;
}

export interface Place extends Guidance {
  id: string;
  kind: Kind;
  pose: Pose;
  /** The places whose parts must be fixed first. */
  needs: string[];
  /** For those of `needs` that need not be wholly done: the indexes of the points that must be. */
  needsPoints: ReadonlyMap<string, number[]>;
  /** Its part is fixed as soon as it is seated, before any fastener is in. */
  rests: boolean;
  points: Point[];
}

type PlaceFile = SceneFile["plan"][number];

const guidanceOf = (
  { instruction, warning, picture }: PlaceFile | PlaceFile["points"][number],
  models: Models,
): Guidance => ({
  ...(instruction && { instruction }),
  ...(warning && { warning }),
  ...(picture && { picture: assetNamed(models, picture) }),
});

/** Each place comes after those that it needs. */
export function readPlaces(plan: PlaceFile[], kindNamed: (name: string) => Kind, models: Models): Map<string, Place> {
  const written = plan.flatMap((place) => copiesOf(place, kindNamed, models));
  const steps = new Map<string, { place: string; points: number[] }>();
  for (const { id: place, points } of written) {
    for (const [index, { id }] of points.entries())
      if (id) steps.set(id, { place, points: [...(steps.get(id)?.points ?? []), index] });
  }
  const placeOf = (need: string): string => steps.get(need)?.place ?? need;
  const byId = new Map<string, Place>();
  for (const { needs, points, ...place } of written) {
    const needsPoints = new Map<string, number[]>();
    for (const step of needs.flatMap((need) => steps.get(need) ?? []))
      if (!needs.includes(step.place))
        needsPoints.set(step.place, [...(needsPoints.get(step.place) ?? []), ...step.points]);
    const fastened = points.map((point) => ({ ...point, onto: point.onto && placeOf(point.onto) }));
    byId.set(place.id, { ...place, needs: [...new Set(needs.map(placeOf))], needsPoints, points: fastened });
  }
  const ordered = new Map<string, Place>();
  const visit = (place: Place | undefined): void => {
    if (!place || ordered.has(place.id)) return;
    for (const need of place.needs) visit(byId.get(need));
    ordered.set(place.id, place);
  };
  for (const place of byId.values()) visit(place);
  return ordered;
}

function copiesOf(place: PlaceFile, kindNamed: (name: string) => Kind, models: Models): Omit<Place, "needsPoints">[] {
  return posesOf(place).map((pose, copy, { length: copies }) => {
    const named = (id: string): string => numbered(id, copy, copies);
    const needs = place.needs.map(named);
    const points = place.points.flatMap((point) => {
      const { id, fastener, position, direction, turn, onto, repeat } = point;
      const orientation = multiply(turnBetween(FORWARD, normalise(direction)), fromDegrees([0, 0, turn]));
      return repeated({ position, orientation }, repeat).map((spot) => ({
        ...(id && { id: named(id) }),
        ...guidanceOf(point, models),
        fastener: kindNamed(fastener),
        pose: spot,
        onto: onto ? named(onto) : needs[0],
      }));
    });
    const rests = place.rests || points.length === 0;
    return {
      id: named(place.id),
      kind: kindNamed(place.kind),
      pose,
      needs,
      rests,
      points,
      ...guidanceOf(place, models),
    };
  });
}
