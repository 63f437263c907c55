import { epochAfter } from "../log/epoch.ts";
import { type PackedPose, packPose } from "../log/record.ts";
import { distance, newPose, ORIGIN, type Pose, relativeTo, toWorld, type Vec3 } from "../math.ts";
import { GRIP_REACH } from "../ownership/arbitration.ts";
import { Leases } from "../ownership/leases.ts";
import type { Session } from "../session/session.ts";
import { HANDS, type Hand, OK, refuse, type Verdict } from "../types.ts";
import type { Poses } from "./poses.ts";
import { type Grab, type GraphFields, type GraphRecord, PRIORITY } from "./records.ts";
import type { Node } from "./tree.ts";

interface GripsOptions {
  session: Pick<Session, "own" | "peers" | "isHolding" | "isLongAway">;
  poses: Pick<Poses, "readWorld" | "follow">;
  localNow(): number;
  isRace(rival: Grab): boolean;
  write(fields: GraphFields): GraphRecord;
  transact(writes: () => void): void;
  /** This peer has ended a hold, its own or one that expired, and the entity is at `pose` in the world. */
  onRelease(node: Node, pose: Pose, velocity: Vec3, priority: 1 | 2): void;
}

/** What this participant's hands are gripping, kept in step with what the records say that they hold. */
export class Grips {
  readonly #gripping = new Map<Hand, { node: Node; grab: Grab }>();
  readonly #held = new Set<Node>();
  readonly #leases: Leases<Grab>;

  constructor(private readonly options: GripsOptions) {
    this.#leases = new Leases(options.session.peers);
  }

  isHolding(hand: Hand): boolean {
    const { node, grab } = this.#gripping.get(hand) ?? {};
    return grab !== undefined && Boolean(node?.holds.includes(grab));
  }

  isPartner(peer: string): boolean {
    for (const { node } of this.#gripping.values()) if (node.holds.some(({ author }) => author === peer)) return true;
    return false;
  }

  grab(node: Node, hand: Hand): Verdict {
    const { session, poses, isRace } = this.options;
    const handPose = session.own.body[hand];
    if (!handPose) return refuse("that hand is not tracked");
    if (session.isHolding(hand)) return refuse("that hand is full");
    const pose = poses.readWorld(node, newPose());
    const distances = node.state.creation?.grips.map((grip) => distance(toWorld(pose, grip), handPose.position)) ?? [];
    if (distances.length === 0) return refuse("that entity has no grips");
    const nearest = Math.min(...distances);
    if (nearest > GRIP_REACH) return refuse("no grip is within reach");
    // Of grips that are in one place, a free one.
    const equals = [...distances.keys()].filter((grip) => distances[grip] === nearest);
    const grip = equals.find((each) => !node.holds.some((grab) => grab.grip === each)) ?? equals[0] ?? 0;
    const rival = node.holds.find((grab) => grab.grip === grip);
    if (rival && isRace(rival)) return refuse("someone else got there first");
    this.#writeGrab(node, hand, grip, packPose(relativeTo(handPose, pose)));
    return OK;
  }

  release(node: Node, hand: Hand): Verdict {
    const { grab, node: holding } = this.#gripping.get(hand) ?? {};
    if (!grab || holding !== node || !this.isHolding(hand)) return refuse("that hand is not holding it");
    this.#gripping.delete(hand);
    const { session, localNow } = this.options;
    this.#drop(node, grab, session.own.throwVelocity(hand, localNow()), PRIORITY.released);
    return OK;
  }

  releaseAll(): void {
    for (const [hand, { node, grab }] of this.#gripping) {
      this.#gripping.delete(hand);
      if (node.holds.includes(grab)) this.#drop(node, grab, ORIGIN, PRIORITY.released);
    }
  }

  /** Its records have changed. */
  refresh(node: Node): void {
    if (node.holds.length > 0) this.#held.add(node);
    else if (!this.#held.delete(node)) return;
    this.#leases.watch([...this.#held].flatMap(({ holds }) => holds));
  }

  follow(): void {
    for (const node of this.#held) this.options.poses.follow(node);
  }

  frame(): void {
    if (this.options.session.isLongAway) this.releaseAll();
    this.#leases.forEachExpired((grab) => {
      const node = [...this.#held].find(({ holds }) => holds.includes(grab));
      if (node) this.#drop(node, grab, ORIGIN, PRIORITY.inferred);
    });
    this.reconcile();
    this.follow();
  }

  /** For someone who may write nothing, and so could not say that they had let go. */
  openHands(): void {
    for (const [hand, { node }] of this.#gripping)
      if (!node.isTransientOf(this.options.session.peers.self)) this.#gripping.delete(hand);
  }

  /** For once the records have been replaced. */
  restart(): void {
    this.reconcile();
    this.#dropStale();
  }

  /** Answers what the records have done to each grip: lost it, or let its lease expire. */
  reconcile(): void {
    for (const hand of HANDS) {
      const { node, grab } = this.#gripping.get(hand) ?? {};
      if (!node || !grab || this.isHolding(hand)) continue;
      this.#gripping.delete(hand);
      if (node.state.grabs[grab.grip] !== grab || !node.state.exists) continue;
      // O5: someone stopped hearing us, but the hand never opened.
      if (node.isVisible) this.#writeGrab(node, hand, grab.grip, packPose(grab.offset));
      else this.options.write({ type: "drop", entity: node.id, grab: grab.id, priority: PRIORITY.released });
    }
  }

  /** After going back, the records may say that this participant holds what their hands let go of long ago. */
  #dropStale(): void {
    const { self } = this.options.session.peers;
    for (const node of this.#held) {
      for (const grab of node.holds) {
        if (grab.author === self && this.#gripping.get(grab.hand)?.grab.id !== grab.id)
          this.#drop(node, grab, ORIGIN, PRIORITY.released);
      }
    }
  }

  #writeGrab(node: Node, hand: Hand, grip: number, offset: PackedPose): void {
    const { poses, write, transact } = this.options;
    const [epoch, pose] = [epochAfter(node.state.grabs[grip]?.epoch), packPose(poses.readWorld(node, newPose()))];
    transact(() => {
      const grab = write({ type: "grab", entity: node.id, grip, epoch, hand, offset, pose });
      if (grab.type === "grab") this.#gripping.set(hand, { node, grab });
    });
  }

  #drop(node: Node, grab: Grab, velocity: Vec3, priority: 1 | 2): void {
    const { poses, write, transact, onRelease } = this.options;
    const pose = poses.readWorld(node, newPose());
    transact(() => {
      write({ type: "drop", entity: node.id, grab: grab.id, priority });
      onRelease(node, pose, velocity, priority);
    });
  }
}
