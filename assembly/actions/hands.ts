import { limits } from "../../peer/limits.ts";
import { type Epoch, epochAfter, epochBefore } from "../../peer/log/epoch.ts";
import { packPose } from "../../peer/log/record.ts";
import { compose, IDENTITY, ORIGIN, type Pose, relativeTo, scale, UNTURNED, type Vec3 } from "../../peer/math.ts";
import { RACE_MS } from "../../peer/ownership/arbitration.ts";
import { HANDS, type Hand, refuse } from "../../peer/types.ts";
import type { Outcome } from "../api.ts";
import { gripOf } from "../world/carry.ts";
import type { WorldEntity } from "../world/entity.ts";
import { predatesJoin } from "../world/joined-entities.ts";
import type { Take, WorldRecord } from "../world/records.ts";
import { isFixed, isHeldBy, leftIn, loadOf } from "../world/world.ts";
import { type ActionContext, letFall } from "./context.ts";
import { isMovable, nearestGrip } from "./nearest-grip.ts";
import { PALM, PINCH } from "./palm.ts";

export interface Held {
  take: Take;
  entity: WorldEntity;
}

/** What this participant's hands are gripping, kept in step with what the records say that they hold. */
export class Hands {
  private readonly gripping = new Map<Hand, Take>();
  private readonly seenAtMs = new WeakMap<Take, number>();

  constructor(
    private readonly context: ActionContext,
    /** With anything, another module's too. */
    private readonly isFull: (hand: Hand) => boolean,
  ) {}

  held(hand: Hand): Held | undefined {
    const take = this.gripping.get(hand);
    const entity = take && this.context.room.world?.entities.get(take.entity);
    return take && entity?.holds.includes(take) ? { take, entity } : undefined;
  }

  noteTakes(batch: WorldRecord[]): void {
    for (const record of batch) if (record.type === "take") this.seenAtMs.set(record, this.context.localNow());
  }

  grab(hand: Hand): Outcome {
    const { room, motion } = this.context;
    const handPose = motion.body[hand];
    if (!room.world) return refuse("the room's scene has not arrived yet");
    if (!handPose) return refuse("that hand is not tracked");
    if (this.isFull(hand)) return refuse("that hand is full");
    const target = nearestGrip(this.context, handPose.position);
    if (!target) return refuse("nothing within reach");
    const { grip, pose } = target;

    if ("stack" in target) {
      if (room.world.entities.size >= limits.parts) return refuse(`the room is at its limit of ${limits.parts} parts`);
      const { makes, count } = target.stack;
      const stack = room.world.scene.stacks.indexOf(target.stack);
      if (leftIn(room.world, stack) === 0) return refuse(`that stack has no ${makes.label} left`);
      return room.together(() => {
        const { id } = room.write({ type: "make", kind: makes.name, pose: packPose(pose), ...(count && { stack }) });
        return this.take(hand, id, grip, pose, handPose);
      });
    }
    const { id, kind, status, holds } = target.entity;
    if (isFixed(target.entity)) return refuse(`that ${kind.label} is fixed in place`);
    if (status.type === "lodged") return refuse(`that ${kind.label} has been put in`);
    if (!isMovable(target.entity, room.world.scene))
      return refuse(
        room.world.scene.challenge?.type === "lift"
          ? `nobody can grab the ${kind.label}: two press on opposite faces`
          : `the ${kind.label} rides on its own`,
      );
    const rival = holds.find((take) => take.grip === grip && take.author !== room.self);
    if (rival && this.context.localNow() - (this.seenAtMs.get(rival) ?? 0) < RACE_MS) {
      return refuse("someone else got there first");
    }
    return this.take(hand, id, grip, pose, handPose);
  }

  recallTool(hand: Hand): Outcome {
    const { room, motion, animator } = this.context;
    const handPose = motion.body[hand];
    if (!handPose) return refuse("that hand is not tracked");
    if (this.isFull(hand)) return refuse("that hand is full");
    const tools = room.world?.scene.tools.flatMap(({ id }) => room.world?.entities.get(id) ?? []) ?? [];
    const free = tools.find(({ holds }) => holds.length === 0);
    if (free) return this.take(hand, free.id, 0, animator.poseOf(free.id), handPose);
    if (tools.some((tool) => isHeldBy(tool, room.self))) return refuse("you have the tool");
    return refuse(tools.length > 0 ? "someone is holding the tool: take it from their hand" : "there is no tool here");
  }

  release(hand: Hand, velocity?: Vec3): Outcome {
    const held = this.held(hand);
    if (!held) return refuse("that hand is empty");
    this.letGo(held.take, velocity ?? this.context.motion.throwVelocity(hand, this.context.localNow()));
    return { ok: true, entity: held.entity.id };
  }

  /** Answers what the records have done to each grip: lost it, fixed the part, or let it lapse. */
  reconcile(): void {
    for (const hand of HANDS) {
      const take = this.gripping.get(hand);
      if (!take || this.held(hand)) continue;
      this.gripping.delete(hand);
      const entity = this.context.room.world?.entities.get(take.entity);
      if (!entity) continue;
      const winner = entity.records.takes[take.grip];
      const { label: name } = entity.kind;
      if (winner !== take) {
        if (winner?.author !== take.author)
          this.context.notify({ hand, type: "taken", text: `someone else has the ${name}` });
      } else if (entity.status.type === "lodged") {
        this.letGo(take, ORIGIN);
        this.context.notify({ hand, type: "inserted", text: `the ${name} is in` });
      } else if (isFixed(entity) || (entity.joint && predatesJoin(take, entity.joint.compound))) {
        this.letGo(take, ORIGIN);
        this.context.notify({ hand, type: "fixed", text: `the ${name} is ${entity.joint ? "fastened" : "fixed"}` });
      } else {
        // O5: someone stopped hearing us, but the hand never opened.
        this.writeTake(hand, entity, take.grip, take.offset, take.endsSeating);
      }
    }
  }

  /** For someone who may write nothing, and so could not say that they had let go. */
  open(): void {
    this.gripping.clear();
  }

  /** The records have been replaced. They may have these hands empty, or holding what they let go of long ago. */
  restart(): void {
    const { room } = this.context;
    for (const hand of HANDS) if (!this.held(hand)) this.gripping.delete(hand);
    const own = [...(room.world?.entities.values() ?? [])].flatMap(({ holds }) => holds);
    for (const take of own.filter(({ author }) => author === room.self)) {
      const gripped = this.gripping.get(take.hand);
      if (gripped !== take) this.letGo(take, ORIGIN);
      if (gripped) this.gripping.set(take.hand, gripped);
    }
  }

  private take(hand: Hand, id: string, grip: number, pose: Pose, handPose: Pose): Outcome {
    const entity = this.context.room.world?.entities.get(id);
    if (!entity) return refuse("the room's scene has changed");
    const { kind, records, status } = entity;
    // Tools and fasteners have a business end, so they settle into the hand. Parts stay as they were picked up.
    const settles = kind.tool ?? kind.fastener;
    const rest = this.context.motion.body.fingers?.[hand] ? (kind.tool ? PALM : PINCH)[hand] : IDENTITY;
    const offset = settles
      ? compose(rest, { position: scale(gripOf(kind, grip), -1), orientation: UNTURNED })
      : relativeTo(handPose, pose);
    const seatTurn = records.seat?.turn ?? 0;
    this.writeTake(hand, entity, grip, offset, status.type === "seated" ? epochBefore(seatTurn) : seatTurn);
    return { ok: true, entity: id };
  }

  private writeTake(
    hand: Hand,
    { id, records, joint }: WorldEntity,
    grip: number,
    offset: Pose,
    endsSeating: Epoch,
  ): void {
    const turn = epochAfter(records.takes[grip]?.turn);
    const pose = packPose(this.context.animator.poseOf(id));
    const take = this.context.room.write({
      type: "take",
      entity: id,
      grip,
      turn,
      hand,
      offset: packPose(offset),
      pose,
      endsSeating,
      ...(joint && { afterJoin: joint.compound.lastJoinAt }),
    });
    if (take.type === "take") this.gripping.set(hand, take);
  }

  private letGo(take: Take, velocity: Vec3): void {
    const { room, animator } = this.context;
    const entity = room.world?.entities.get(take.entity);
    const isBuiltIn = entity && (isFixed(entity) || (entity.joint && !entity.holds.includes(take)));
    const pose = isBuiltIn ? animator.solve(entity) : animator.poseOf(take.entity);
    const isThrown = entity?.status.type === "held" && !loadOf(entity).kind.heavy;
    this.gripping.delete(take.hand);
    room.together(() => {
      room.write({ type: "release", entity: take.entity, take: take.id, lapse: false, pose: packPose(pose) });
      letFall(this.context, take.entity, pose, isThrown ? velocity : ORIGIN);
    });
  }
}
