import type { PointView } from "../../assembly/api.ts";
import { add, clamp, distance, normalise, stepToward, subtract, type Vec3 } from "../../peer/math.ts";
import { freeSpots } from "../guide/free-spots.ts";
import { freeGrips, heldBy, isFinished, pendingPoints, type Situation, seatsFor } from "../guide/situation.ts";
import type { Brush } from "./brush.ts";
import { stackLabels, tagHeightAt } from "./stack-labels.ts";
import type { Tags } from "./tags.ts";

const GRIP = "#ffffff";
const CHOSEN = "#ffe14d";
const TAKING_OUT = "#ff6b6b";
const SEAT = "#8ff3ff";
const POINT_COLOURS: Record<PointView["next"], string> = {
  drill: "#ff8a3d",
  insert: "#ffe14d",
  drive: "#7dff8a",
  done: GRIP,
};
const GRIPS_SHOWN_WITHIN = 4;
/** In radians: about the width of a ring. */
const LEAST_APART = 0.05;
const WORDS_APART = 0.12;
/** In metres. A smaller part has smaller rings. */
const FULL_RINGS = 0.35;

export interface Emphasis {
  /** What the hands would act on now. */
  chosen: Vec3[];
  timeMs: number;
  isWatching: boolean;
  /** Of each participant who is not hidden. */
  colours: ReadonlyMap<string, string>;
}

/** Rings on grips, on those that others are reaching for, and where work is wanted; names on the stacks. */
export function drawMarkers(
  brush: Brush,
  tags: Tags,
  situation: Situation,
  { chosen, timeMs, colours, isWatching }: Emphasis,
): void {
  const { head } = situation.body;
  const range = (position: Vec3): number => distance(position, head.position);
  const ring = (position: Vec3, width: number, colour: string): void => {
    const grown = width * clamp(range(position) / 2, 1, 2);
    const pose = { position, orientation: head.orientation };
    brush.draw({ shape: "ring", material: "marker", size: [grown, grown, grown], pose, colour });
  };
  const tagHeight = (position: Vec3): number => tagHeightAt(range(position));
  const pulse = Math.sin(timeMs / 220);

  const shareFor = (kind: string): number =>
    clamp(Math.max(...(situation.scene.kinds.get(kind)?.size ?? [1])) / FULL_RINGS, 0.2, 1);
  const fine = situation.view.places.filter(
    ({ state, kind }) => state !== "waiting" && state !== "done" && shareFor(kind) < 1,
  );
  for (const position of chosen) {
    const small = fine.find(({ pose }) => distance(pose.position, position) < FULL_RINGS / 2);
    ring(position, 0.15 * (small ? shareFor(small.kind) : 1), CHOSEN);
  }
  for (const { peer, entity, grip } of situation.view.reaches) {
    const wanted = situation.view.entities.find(({ id }) => id === entity);
    // A carrier's free hand often swings near the grip that their other hand has.
    if (wanted?.holders.some((holder) => holder.peer === peer)) continue;
    const position = wanted?.grips[grip];
    const name = situation.view.avatars.find(({ id }) => id === peer)?.name;
    const colour = colours.get(peer);
    if (!position || !name || !colour) continue;
    ring(position, 0.2 + pulse * 0.02, colour);
    const above = add(stepToward(position, head.position, 0.4), [0, 0.15 + tagHeight(position), 0]);
    tags.show(`reach ${peer} ${entity}`, `${name} is reaching`, above, tagHeight(position));
  }
  const held = heldBy(situation);
  const pending = [
    ...pendingPoints(situation).map(({ place, point, key, work }) => ({
      ...point,
      key,
      work,
      share: shareFor(place.kind),
    })),
    ...freeSpots(situation, held).map((spot) => ({ ...spot, share: 1 })),
  ].sort((a, b) => range(a.pose.position) - range(b.pose.position));
  const isHinted = !situation.isTest || situation.isReversed;
  const worded = uncrowded(
    pending.map(({ pose }) => pose.position),
    [],
    head.position,
    WORDS_APART,
  );
  for (const [nearness, { pose, next, key, work, share }] of (isHinted ? pending : []).entries()) {
    const { position } = pose;
    ring(position, share * (0.09 + pulse * 0.01), situation.isReversed ? TAKING_OUT : POINT_COLOURS[next]);
    // A whole roof can come out, and its words would cover one another.
    if ((situation.isReversed && nearness > 0) || !worded.includes(position)) continue;
    // Brought toward the viewer, or the part itself would cut the word in half.
    const clear = stepToward(position, head.position, Math.min(0.4, range(position) / 2));
    // Under its ring, as the guide's arrow is over it.
    const height = Math.max(0.5, share) * tagHeight(clear);
    tags.show(key, work, add(clear, [0, clear[1] < 0.3 ? 0.2 : -0.05 * share - height, 0]), height);
  }
  if (isFinished(situation) || situation.view.challenge?.ending) return;

  const grips = isWatching ? [] : freeGrips(situation).map(({ position }) => position);
  const near = grips.filter((position) => range(position) < GRIPS_SHOWN_WITHIN);
  const work = pending.map(({ pose }) => pose.position);
  for (const position of uncrowded(near, work, head.position)) ring(position, 0.07, GRIP);
  for (const { entity } of isHinted ? held : [])
    for (const { position } of seatsFor(situation, entity)) ring(position, 0.1 * shareFor(entity.kind), SEAT);
  const stacks = situation.scene.stacks.map((stack, index) => ({
    ...stack,
    left: situation.view.entities[index]?.left,
  }));
  for (const { id, text, position, height } of stackLabels(
    stacks.filter(({ left }) => left !== 0),
    head.position,
  ))
    tags.show(id, text, position, height);
}

/** Leaves out each spot whose ring would overlap that of a nearer one, or of one that is `taken`. */
function uncrowded(spots: Vec3[], taken: Vec3[], eyes: Vec3, apart = LEAST_APART): Vec3[] {
  const wayTo = (spot: Vec3): Vec3 => normalise(subtract(spot, eyes));
  const ways = taken.map(wayTo);
  const kept: Vec3[] = [];
  for (const spot of [...spots].sort((a, b) => distance(a, eyes) - distance(b, eyes))) {
    const way = wayTo(spot);
    if (ways.some((other) => distance(other, way) < apart)) continue;
    ways.push(way);
    kept.push(spot);
  }
  return kept;
}
