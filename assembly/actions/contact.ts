import { boxesAt, type Solid, shifted } from "../../modules/physics/body-shape.ts";
import type { Colliders } from "../../modules/physics/engine.ts";
import {
  add,
  addScaled,
  compose,
  distance,
  dot,
  length,
  lowestPoint,
  ORIGIN,
  type Pose,
  scale,
  stepToward,
  subtract,
  toWorld,
  UNTURNED,
  UP,
  type Vec3,
  withAxis,
} from "../../peer/math.ts";
import { poseInHand } from "../../peer/ownership/held-pose.ts";
import { type Body, HANDS, type Hand } from "../../peer/types.ts";
import type { ContactView } from "../api.ts";
import { bearers, gripOf } from "../world/carry.ts";
import { frameOf } from "../world/joins.ts";
import type { FixedSolid, RoomObstacles } from "../world/obstacles.ts";
import { reach } from "../world/reach.ts";
import type { Take } from "../world/records.ts";
import { loadOf } from "../world/world.ts";
import type { ActionContext } from "./context.ts";
import type { Hands, Held } from "./hands.ts";

/** A part may sink in this far, so that one which lies on something can be slid along it. */
const SKIN = 0.004;
/** In metres a second, at which a hand that is no longer held back catches up. */
const CATCH_UP_SPEED = 3;
/** A hand that moves this far at once has teleported, and has touched nothing on the way. */
const JUMP = 0.5;
const SLIDES = 4;

interface Touch {
  take: Take | undefined;
  /** The tracked position, and what is added to it for everyone to see. */
  tracked: Vec3;
  offset: Vec3;
  /** `yielding` lasts until the part is clear of everything. */
  state: "free" | "blocked" | "yielding";
}

/** S3: stops what this participant holds at the ground, at props and at what is built, by holding their hand back. */
export class Contact {
  readonly #touches = new Map<Hand, Touch>();
  #atMs = 0;

  constructor(
    private readonly context: Pick<ActionContext, "room" | "animator" | "localNow">,
    private readonly hands: Hands,
    private readonly obstacles: RoomObstacles,
  ) {}

  get isActive(): boolean {
    return this.#touches.size > 0 || HANDS.some((hand) => this.#carried(hand));
  }

  get blockedHand(): Hand | undefined {
    for (const [hand, { state }] of this.#touches) if (state === "blocked") return hand;
    return undefined;
  }

  /** A hand has yet to catch up, which it must do even if no new pose comes. */
  get isUnsettled(): boolean {
    for (const [hand, { take, offset, state }] of this.#touches)
      if (length(offset) > 0 && (state !== "blocked" || take !== this.#carried(hand)?.take)) return true;
    return false;
  }

  /** The body to show, which is `tracked` itself while nothing is in the way. */
  resolve(tracked: Body): Body {
    const nowMs = this.context.localNow();
    const catchUp = (CATCH_UP_SPEED * (nowMs - this.#atMs)) / 1000;
    this.#atMs = nowMs;
    let body = tracked;
    for (const hand of HANDS) {
      const pose = tracked[hand];
      const touch = pose && this.#touch(hand, pose, catchUp);
      if (touch && (touch.take || length(touch.offset) > 0)) this.#touches.set(hand, touch);
      else this.#touches.delete(hand);
      if (touch && length(touch.offset) > 0)
        body = { ...body, [hand]: { ...pose, position: add(pose.position, touch.offset) } };
    }
    return body;
  }

  view(): ContactView[] {
    const views: ContactView[] = [];
    for (const [hand, { offset, state }] of this.#touches)
      if (length(offset) > 0) views.push({ hand, offset: [...offset], isBlocked: state === "blocked" });
    return views;
  }

  /** A screw's business is inside things, and a seated or simulated part does not follow the hand. */
  #carried(hand: Hand): Held | undefined {
    const held = this.hands.held(hand);
    return held?.entity.status.type === "held" && !held.entity.kind.fastener ? held : undefined;
  }

  #touch(hand: Hand, pose: Pose, catchUp: number): Touch {
    const held = this.#carried(hand);
    const before = this.#touches.get(hand);
    const tracked = pose.position;
    const hasJumped = !before || distance(before.tracked, tracked) > JUMP;
    const easing = hasJumped ? ORIGIN : stepToward(before.offset, ORIGIN, catchUp);
    const unhindered = (state: Touch["state"]): Touch => ({ take: held?.take, tracked, offset: easing, state });
    const colliders = held && this.obstacles.colliders;
    if (!held || !colliders || this.#isNearItsPlace(held, pose)) return unhindered("yielding");

    const boxes = this.#boxesOf(held, pose);
    // A tool has to reach into what is built.
    const counts = ({ isBuilt }: FixedSolid): boolean => !isBuilt || !held.entity.kind.tool;
    const isNew = before?.take !== held.take || before.state === "yielding" || hasJumped;
    if (isNew && !wayOut(colliders, boxes, counts)) return unhindered(length(easing) > 0 ? "yielding" : "free");
    if (before?.take === held.take && before.state === "yielding") return unhindered("yielding");

    const from = before?.take === held.take ? subtract(add(before.tracked, before.offset), tracked) : ORIGIN;
    const offset = slide(colliders, boxes, from, counts);
    if (length(offset) > reach.yield) return unhindered("yielding");
    return { take: held.take, tracked, offset, state: length(offset) > 0 ? "blocked" : "free" };
  }

  /** Places lie against what is built, and a part has to get in. */
  #isNearItsPlace({ take, entity }: Held, hand: Pose): boolean {
    const { kind } = entity;
    const grip = toWorld(poseInHand(take, hand), gripOf(kind, take.grip));
    const isNear = (pose: Pose): boolean => kind.grips.some((at) => distance(toWorld(pose, at), grip) < 2 * reach.seat);
    return this.context.room.places.some(
      (place) => place.state === "open" && place.kind === kind.name && isNear(place.pose),
    );
  }

  /** What this hand answers for, with the hand at its tracked pose: all of a part, or the near half of one that it shares. */
  #boxesOf({ take, entity }: Held, hand: Pose): Solid[] {
    const { animator } = this.context;
    const load = loadOf(entity);
    const inHand = poseInHand(take, hand);
    const grip = gripOf(entity.kind, take.grip);
    const isShared = load.kind.heavy || bearers(load).length > 1;
    const shown = animator.solve(entity);
    const by = subtract(toWorld(inHand, grip), toWorld(shown, grip));
    const pose = isShared ? { ...shown, position: add(shown.position, by) } : inHand;
    if (!entity.joint)
      return [skinned(isShared ? nearHalf(pose, entity.kind.size, grip) : { pose, size: entity.kind.size })];
    const boxes = boxesAt(frameOf(pose, entity.joint.offset), entity.joint.compound.shape);
    const middle = boxes.reduce((sum, box) => addScaled(sum, box.pose.position, 1 / boxes.length), ORIGIN);
    const toMine = subtract(toWorld(pose, grip), middle);
    return boxes.filter((box) => !isShared || dot(subtract(box.pose.position, middle), toMine) >= -1e-9).map(skinned);
  }
}

const skinned = ({ pose, size }: Solid): Solid => ({
  pose,
  size: size.map((extent) => Math.max(extent / 2, extent - 2 * SKIN)) as Vec3,
});

/** The half of a box that has the grip in it. A grip in the middle has it all. */
function nearHalf(pose: Pose, size: Vec3, grip: Vec3): Solid {
  const axis = size.indexOf(Math.max(...size));
  const [side, longest] = [Math.sign(grip[axis] ?? 0), Math.max(...size)];
  const position = withAxis(ORIGIN, axis, (side * longest) / 4);
  return {
    pose: compose(pose, { position, orientation: UNTURNED }),
    size: side ? withAxis(size, axis, longest / 2) : size,
  };
}

const depthUnderGround = (boxes: Solid[]): number =>
  -Math.min(...boxes.map(({ pose, size }) => lowestPoint(pose, size)));

type Counts = (solid: FixedSolid) => boolean;

/** The shortest move out of the ground, or of the solid that the boxes are deepest in. */
function wayOut(colliders: Colliders<FixedSolid>, boxes: Solid[], counts: Counts): Vec3 | undefined {
  const depth = depthUnderGround(boxes);
  return depth > 1e-6 ? scale(UP, depth) : colliders.penetration(boxes, counts);
}

/** Slides the boxes from an offset of `from` as near to no offset as they can get. Returns the offset that is left. */
function slide(colliders: Colliders<FixedSolid>, boxes: Solid[], from: Vec3, counts: Counts): Vec3 {
  const at = (offset: Vec3): Solid[] => boxes.map((box) => shifted(box, offset));
  let offset = from;
  // They may have been turned into something since.
  for (let tries = 0; tries < SLIDES; tries++) {
    const out = wayOut(colliders, at(offset), counts);
    if (!out) break;
    offset = add(offset, out);
  }
  const goal = scale(UP, Math.max(0, depthUnderGround(boxes)));
  let way = subtract(goal, offset);
  for (let tries = 0; tries < SLIDES && length(way) > 1e-5; tries++) {
    const hit = colliders.sweep(at(offset), way, counts);
    if (!hit) return tries === 0 ? goal : add(offset, way);
    offset = addScaled(offset, way, hit.share);
    way = scale(addScaled(way, hit.normal, -dot(way, hit.normal)), 1 - hit.share);
  }
  return distance(offset, goal) <= 1e-5 ? goal : offset;
}
