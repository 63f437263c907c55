import type { Matrix4, Object3D, Vector3 } from "three";
import type { Pose } from "../../peer/math.ts";
import type { Body, Entity, Hand, Room } from "../../peer/types.ts";
import { frameAgeMs } from "../three/frame-age.ts";
import { type AEntity, newPose } from "./page.ts";

const IDLE_TRACK_MS = 1_000;

/** A controller, a tracked hand or the mouse. */
export interface Pointer {
  hand: Hand;
  /** Writes where it is in the world, or returns false while that is not known. */
  locate(out: Matrix4): boolean;
  /** Called once, however the hold ends. */
  onRelease?(): void;
}

interface Hold {
  pointer: Pointer;
  el: AEntity;
  entity: Entity;
  /** The grip, in the pointer's frame. */
  offset: Matrix4;
}

/**
 * What this person holds. The core solves a held pose from hands that are at the grips, but people take an object
 * anywhere. So the hand that is tracked is at the grip, fixed to the pointer as if by a rod, and only while it holds.
 */
export class Holds {
  readonly #holds = new Map<Hand, Hold>();
  readonly #body: Body = { head: newPose() };
  readonly #matrix = new AFRAME.THREE.Matrix4();
  readonly #scratch = new AFRAME.THREE.Object3D();
  /** A page that never takes hold of anything tracks nothing. */
  #trackedAtMs = Number.POSITIVE_INFINITY;

  constructor(
    private readonly room: Room,
    private readonly scene: () => { camera: Object3D; frame?: XRFrame },
  ) {}

  /** Takes the free grip that is nearest to `point`. */
  grab(pointer: Pointer, el: AEntity, entity: Entity, point: Vector3): boolean {
    const { Matrix4, Quaternion, Vector3 } = AFRAME.THREE;
    const { hand } = pointer;
    const { position, orientation } = entity.readPose();
    const [at, turn] = [new Vector3(...position), new Quaternion(...orientation)];
    const [grip] = entity.grips
      .filter((_, index) => !entity.holders.some((holder) => holder.grip === index))
      .map((local) => new Vector3(...local).applyQuaternion(turn).add(at))
      .sort((a, b) => a.distanceTo(point) - b.distanceTo(point));
    const frame = new Matrix4();
    if (!grip || this.#holds.has(hand) || !pointer.locate(frame)) return false;
    const offset = frame.clone().invert().multiply(frame.clone().setPosition(grip));
    this.#holds.set(hand, { pointer, el, entity, offset });
    this.#body[hand] = newPose();
    this.#track();
    if (entity.grab(hand).ok) {
      el.emit("grab-start", { hand });
      return true;
    }
    this.#drop(hand);
    return false;
  }

  release(hand: Hand): void {
    const hold = this.#holds.get(hand);
    if (!hold) return;
    hold.entity.release(hand);
    this.#drop(hand);
    hold.pointer.onRelease?.();
    hold.el.emit("grab-end", { hand });
  }

  releaseAll(el?: AEntity): void {
    for (const [hand, hold] of this.#holds) if (!el || hold.el === el) this.release(hand);
  }

  tick(): void {
    // Others send held things at a rate that depends on where they last heard that this head was.
    if (this.#holds.size === 0 && this.room.now() - this.#trackedAtMs < IDLE_TRACK_MS) return;
    for (const [hand, { entity }] of this.#holds) {
      // A race for the grip was lost, or the entity has gone.
      if (!entity.holders.some((holder) => holder.peer === this.room.id && holder.hand === hand)) this.release(hand);
    }
    this.#track();
  }

  #drop(hand: Hand): void {
    this.#holds.delete(hand);
    this.#body[hand] = undefined;
    this.#track();
  }

  #track(): void {
    this.#write(this.scene().camera.matrixWorld, this.#body.head);
    for (const [hand, { pointer, offset }] of this.#holds) {
      const pose = this.#body[hand];
      if (pose && pointer.locate(this.#matrix)) this.#write(this.#matrix.multiply(offset), pose);
    }
    this.room.track(this.#body, frameAgeMs(this.scene().frame));
    this.#trackedAtMs = this.room.now();
  }

  #write(matrix: Matrix4, out: Pose): void {
    const { position, quaternion, scale } = this.#scratch;
    matrix.decompose(position, quaternion, scale);
    position.toArray(out.position);
    quaternion.normalize().toArray(out.orientation);
  }
}
