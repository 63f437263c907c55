import { HALF_TURN, mustBeTurned } from "../../../assembly/world/assembly.ts";
import { handTurning } from "../../../assembly/world/carry.ts";
import { needsTwo } from "../../../assembly/world/entity-views.ts";
import type { Solid } from "../../../modules/physics/body-shape.ts";
import {
  addScaled,
  compose,
  distance,
  dot,
  FORWARD,
  flat,
  type Pose,
  type Quat,
  rotate,
  scale,
  subtract,
  type Vec3,
} from "../../../peer/math.ts";
import type { Hand } from "../../../peer/types.ts";
import { attemptIn, faceToward, pressesIn } from "../../guide/challenge.ts";
import { freeSpots } from "../../guide/free-spots.ts";
import { freeGrips, type Holding, labelOf, pendingPoints, type Situation, seatsFor } from "../../guide/situation.ts";
import { handsFrom } from "../stance.ts";
import { standBy } from "./bearing.ts";
import { beforeFace } from "./pressing.ts";
import { rangeTo } from "./sight-line.ts";

/** A spot on some wood, in its frame, so that it moves with it. */
export interface WoodSpot {
  wood: string;
  pose: Pose;
}

/** Something that a hand could go to. */
export interface Target {
  /** The same from frame to frame. */
  key: string;
  action: "take" | "seat" | "insert" | "work" | "press" | "hold";
  /** Undefined when both hands are full. */
  hand: Hand | undefined;
  position: Vec3;
  /** The way into a fastening point. */
  inward?: Vec3;
  /** The bare wood that it is on. */
  woodSpot?: WoodSpot;
  /** Where the hand must be, for what it holds to lie flat there. */
  handPose?: Pose;
  /** For a part that fits one way: the hand's turn that makes it fit, and the one that has it back to front. */
  ways?: [Quat, Quat];
  /** The outward normal of a face to press. */
  face?: Vec3;
  /** Where the feet must be, if being within reach is not enough, and what to walk round on the way. */
  stand?: { spot: Vec3; round: Vec3 };
  /** Aiming anywhere on these counts too. */
  solids: Solid[];
  /** How far the aim may miss `position`, in metres. */
  slack: number;
  /** What a click would do. */
  label: string;
}

/** The tool goes to `mainHand` and everything else to the other, unless that hand is full. */
export function targetsIn(situation: Situation, held: Holding[], mainHand: Hand = "right"): Target[] {
  return [
    ...grips(situation, held, mainHand),
    ...held.flatMap((holding) => seats(situation, holding)),
    ...points(situation, held),
    ...spots(situation, held),
    ...faces(situation, mainHand),
  ];
}

const FROM_FACE = 0.75;

/** The side opposite whoever is pressing, or else the nearest. */
function faces(situation: Situation, hand: Hand): Target[] {
  const attempt = attemptIn(situation);
  const { mine, theirs, isPaired } = pressesIn(situation);
  if (attempt?.rules.type !== "lift" || situation.restriction || isPaired || (mine && !theirs)) return [];
  const { body, rules } = attempt;
  const face = theirs ? scale(theirs.face, -1) : faceToward(body, situation.body.head.position);
  const position = beforeFace(attempt, face);
  const stand = { spot: addScaled(flat(position), face, FROM_FACE), round: body.pose.position };
  const solids = [{ pose: body.pose, size: rules.bodies[0].kind.size }];
  const label = `Press on the ${body.kind}`;
  return [{ key: "press", action: "press", hand, position, face, stand, solids, slack: 0.1, label }];
}

function grips(situation: Situation, held: Holding[], mainHand: Hand): Target[] {
  const { scene } = situation;
  return freeGrips(situation).map(({ entity, index, position }) => {
    const stack = scene.stacks.find(({ id }) => id === entity.id);
    const kind = stack?.makes ?? scene.kinds.get(entity.kind);
    const preferred = kind?.tool ? handsFrom(mainHand) : handsFrom(mainHand).reverse();
    const part = kind ? [{ pose: stack?.offered ?? entity.pose, size: kind.size }] : [];
    return {
      key: `take ${entity.id} ${index}`,
      action: "take",
      hand: preferred.find((hand) => !held.some((holding) => holding.hand === hand)),
      position,
      solids: stack ? [stack, ...part] : part,
      stand:
        entity.id === situation.view.challenge?.entity
          ? { spot: standBy(entity, position), round: entity.pose.position }
          : undefined,
      slack: 0.22,
      label: `Take ${needsTwo(entity, kind) ? "this end of " : ""}the ${kind?.label ?? entity.kind}`,
    };
  });
}

function seats(situation: Situation, { hand, entity, kind }: Holding): Target[] {
  const mine = entity.holders.find((holder) => holder.peer === situation.me && holder.hand === hand)?.grip;
  const palm = mustBeTurned(kind) ? situation.body[hand] : undefined;
  const waysInto = (place: Pose): Target["ways"] =>
    palm && [handTurning(palm, entity.pose, place), handTurning(palm, entity.pose, compose(place, HALF_TURN))];
  return seatsFor(situation, entity)
    .filter(({ index }) => kind.reversible || index === mine)
    .map(({ place, index, position }) => ({
      key: `seat ${entity.id} ${place.id} ${index}`,
      action: "seat",
      hand,
      position,
      solids: [{ pose: place.pose, size: kind.size }],
      ways: waysInto(place.pose),
      slack: 0.4,
      label: kind.heavy ? "Bring your end here" : `Put the ${kind.label} here`,
    }));
}

function points(situation: Situation, held: Holding[]): Target[] {
  return pendingPoints(situation).flatMap(({ key, point }): Target[] => {
    const spot = {
      position: point.pose.position,
      inward: rotate(FORWARD, point.pose.orientation),
      solids: [],
      slack: 0.3,
    };
    const fastener = !situation.isReversed && held.find(({ kind }) => kind.name === point.fastener);
    const tool = held.find(({ kind }) => kind.tool);
    const insert = {
      key: `insert ${key}`,
      action: "insert",
      label: `Put the ${labelOf(situation, point.fastener)} in`,
    } as const;
    if (fastener && (point.next === "insert" || !tool)) return [{ ...spot, ...insert, hand: fastener.hand }];
    if (!tool) return [];
    const label = situation.isReversed
      ? `Take the ${labelOf(situation, point.fastener)} out`
      : `Use the ${tool.entity.attachment}`;
    return [{ ...spot, key: `work ${key}`, action: "work", hand: tool.hand, label }];
  });
}

/** Their slack is small, to leave the wood round them free to be aimed at. */
function spots(situation: Situation, held: Holding[]): Target[] {
  return freeSpots(situation, held).flatMap(({ key, pose, next, fastener }): Target[] => {
    const user = held.find(({ kind }) => (next === "insert" ? kind.name === fastener : kind.tool));
    if (!user) return [];
    const use = situation.isReversed
      ? `Take the ${labelOf(situation, fastener)} out`
      : `Use the ${user.entity.attachment}`;
    const label = next === "insert" ? `Put the ${labelOf(situation, fastener)} in` : use;
    const [{ position }, inward] = [pose, rotate(FORWARD, pose.orientation)];
    return [
      { key: `${next} ${key}`, action: "work", hand: user.hand, position, inward, solids: [], slack: 0.1, label },
    ];
  });
}

/** How near a call between two targets goes to the one within reach, in radians. */
const REACH_FAVOUR = 0.04;

/** The target nearest to where `aim` points along its -Z, if any is near enough. `blur` is in radians. */
export function aimedAt(
  targets: Target[],
  aim: Pose,
  withinReach: (position: Vec3) => boolean,
  blur = 0,
): Target | undefined {
  const direction = rotate(FORWARD, aim.orientation);
  let best: { target: Target; score: number } | undefined;
  for (const target of targets) {
    const along = dot(subtract(target.position, aim.position), direction);
    if (along <= 0) continue;
    const miss = distance(target.position, addScaled(aim.position, direction, along));
    const isHit = (solid: Solid): boolean => Number.isFinite(rangeTo(aim.position, direction, solid));
    if (miss > Math.max(target.slack, along * blur) && !target.solids.some(isHit)) continue;
    // With something in hand, the place for it is the likelier meaning.
    const score =
      Math.atan2(miss, along) * (target.action === "take" ? 1 : 0.5) +
      (withinReach(target.position) ? 0 : REACH_FAVOUR);
    if (!best || score < best.score) best = { target, score };
  }
  return best?.target;
}
