import { quat, vec3 } from "gl-matrix";
import { earliestFirst } from "../log/record.ts";
import {
  angleBetween,
  clamp,
  compose,
  copyPose,
  distance,
  invert,
  length,
  multiply,
  newPose,
  ORIGIN,
  type Pose,
  type Quat,
  relativeTo,
  rotate,
  subtract,
  toWorld,
  UNTURNED,
  UP,
  type Vec3,
} from "../math.ts";
import { poseBetween, poseInHand } from "../ownership/held-pose.ts";
import type { HeldHand } from "../session/remote-peer.ts";
import type { Grab } from "./records.ts";
import type { Node } from "./tree.ts";

const GLIDE_MS_PER_METRE = 700;
const SHORTEST_GLIDE_MS = 120;
const LONGEST_GLIDE_MS = 400;
/** No more than the rounding of a sample, in metres and in radians. */
const UNNOTICED = { distance: 0.002, angle: 0.005 };

/** What was shown, less where the entity then turned out to be. It fades, so that nothing jumps. */
interface Glide {
  offset: Vec3;
  twist: Quat;
  startMs: number;
  durationMs: number;
}

interface PosesOptions {
  self: string;
  localNow(): number;
  handOf(grab: Grab): HeldHand;
  /** These two give undefined unless they have the entity. The first is in the world, the second in its parent's frame. */
  readDriven(node: Node, out: Pose): Pose | undefined;
  readMoving(node: Node, out: Pose): Pose | undefined;
}

const ancestor = newPose();
const { orientation: twistLeft } = newPose();

/** Where each entity is shown: in hands, or where a module, a stream or its records put it. */
export class Poses {
  readonly #glides = new WeakMap<Node, Glide>();
  /** For those that others hold: the state of their hands, and what was last shown. */
  readonly #followed = new WeakMap<Node, { phases: string; pose: Pose }>();

  constructor(private readonly options: PosesOptions) {}

  readWorld(node: Node, out: Pose): Pose {
    let isInWorld = this.#readShown(node, out);
    for (let above = node.parent; above && !isInWorld; above = above.parent) {
      isInWorld = this.#readShown(above, ancestor);
      compose(ancestor, out, out);
    }
    return out;
  }

  readLocal(node: Node, out: Pose): Pose {
    const isInWorld = this.#readShown(node, out);
    return isInWorld && node.parent ? copyPose(this.toLocal(node.parent, out), out) : out;
  }

  toLocal(parent: Node | undefined, world: Pose): Pose {
    return parent ? relativeTo(this.readWorld(parent, newPose()), world) : world;
  }

  /** In the world, for `glideFrom`. Another's hand may have jumped since the last frame, with the news of a record. */
  lastShown(node: Node): Pose {
    const followed = this.#followed.get(node);
    return followed && followed.phases !== this.#phasesOf(node) ? followed.pose : this.readWorld(node, newPose());
  }

  glideFrom(node: Node, shown: Pose): void {
    const target = newPose();
    const from = this.#readTarget(node, target) ? shown : this.toLocal(node.parent, shown);
    const offset = subtract(from.position, target.position);
    if (length(offset) < UNNOTICED.distance && angleBetween(from.orientation, target.orientation) < UNNOTICED.angle)
      this.#glides.delete(node);
    else {
      const twist = multiply(from.orientation, invert(target.orientation));
      const durationMs = clamp(length(offset) * GLIDE_MS_PER_METRE, SHORTEST_GLIDE_MS, LONGEST_GLIDE_MS);
      this.#glides.set(node, { offset, twist, startMs: this.options.localNow(), durationMs });
    }
    this.#followed.delete(node);
    this.follow(node);
  }

  endGlide(node: Node): void {
    this.#glides.delete(node);
  }

  /** S2: glides when a holder's hand is first seen, or can be followed again. */
  follow(node: Node): void {
    if (node.holds.every(({ author }) => author === this.options.self)) return;
    const [followed, phases] = [this.#followed.get(node), this.#phasesOf(node)];
    if (followed && followed.phases !== phases) this.glideFrom(node, followed.pose);
    else this.#followed.set(node, { phases, pose: this.readWorld(node, followed?.pose ?? newPose()) });
  }

  #phasesOf({ holds }: Node): string {
    return holds.map((grab) => this.options.handOf(grab).phase).join();
  }

  /** This and the next return whether `out` is in the world's frame, and not the parent's. */
  #readShown(node: Node, out: Pose): boolean {
    const isInWorld = this.#readTarget(node, out);
    const glide = this.#glides.get(node);
    const share = glide ? (this.options.localNow() - glide.startMs) / glide.durationMs : 1;
    if (!glide || share >= 1) return isInWorld;
    const left = (1 - share) ** 2;
    vec3.scaleAndAdd(out.position, out.position, glide.offset, left);
    quat.multiply(out.orientation, quat.slerp(twistLeft, UNTURNED, glide.twist, left), out.orientation);
    return isInWorld;
  }

  #readTarget(node: Node, out: Pose): boolean {
    const { state, holds, breaksCycle } = node;
    const inWorld =
      holds.length > 0 ? this.#solveHeld(node) : breaksCycle ? (state.placement?.world ?? state.pose) : undefined;
    if (inWorld) copyPose(inWorld, out);
    if (inWorld || this.options.readDriven(node, out)) return true;
    if (!this.options.readMoving(node, out)) copyPose(state.pose, out);
    return false;
  }

  /** The two earliest holds bear it, and it stays the way up that it was when the second took hold. */
  #solveHeld({ state, holds }: Node): Pose {
    const [first, second] = [...holds].sort(earliestFirst);
    if (!first) return state.pose;
    const poseBy = (grab: Grab): Pose => poseInHand(grab, this.options.handOf(grab).pose);
    const gripOf = ({ grip }: Grab): Vec3 => state.creation?.grips[grip] ?? ORIGIN;
    if (!second || distance(gripOf(first), gripOf(second)) < UNNOTICED.distance) return poseBy(first);
    const wanted = (grab: Grab): Vec3 => toWorld(poseBy(grab), gripOf(grab));
    const { orientation } = second.pose;
    const top = rotate(UP, invert(orientation));
    return poseBetween([gripOf(first), gripOf(second)], [wanted(first), wanted(second)], orientation, top);
  }
}
