import type { Object3D } from "three";
import type { Pose } from "../../peer/math.ts";
import type { Entity } from "../../peer/types.ts";
import { newPose, warnOnce } from "./page.ts";

/** Keeps an object's position and rotation in step with an entity's pose. It allocates nothing on a frame. */
export class PoseSync {
  /** As it was last shown or sent. A part that the schema leaves out stays at zero. */
  readonly #pose = newPose();
  #isSending = false;

  constructor(
    private readonly object: Object3D,
    private readonly shares: { position: boolean; rotation: boolean },
  ) {}

  read(): Pose {
    if (this.shares.position) this.object.position.toArray(this.#pose.position);
    if (this.shares.rotation) this.object.quaternion.toArray(this.#pose.orientation);
    return this.#pose;
  }

  show(entity: Entity): void {
    this.#isSending = false;
    entity.readLocalPose(this.#pose);
    if (this.shares.position) this.object.position.fromArray(this.#pose.position);
    if (this.shares.rotation) this.object.quaternion.fromArray(this.#pose.orientation);
  }

  send(entity: Entity): void {
    this.#isSending = true;
    const verdict = entity.move(this.read());
    if (!verdict.ok) warnOnce(`an entity's motion is not being shared: ${verdict.reason}.`);
  }

  /**
   * A new owner, or one whose entity has just been let go, goes on showing it until the page moves it. Sending at once
   * would pin it wherever prediction had it.
   */
  tick(entity: Entity, isMine: boolean): void {
    if (isMine && entity.holders.length === 0 && (this.#isSending || this.#hasMoved())) this.send(entity);
    else this.show(entity);
  }

  #hasMoved(): boolean {
    const { position: p, quaternion: q } = this.object;
    const { position: at, orientation: turn } = this.#pose;
    if (this.shares.position && (p.x !== at[0] || p.y !== at[1] || p.z !== at[2])) return true;
    return this.shares.rotation && (q.x !== turn[0] || q.y !== turn[1] || q.z !== turn[2] || q.w !== turn[3]);
  }
}
