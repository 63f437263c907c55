import { type Camera, Matrix4, type Object3D, Raycaster, Vector3, type WebXRManager, type XRHandSpace } from "three";
import type { Entity, Hand, Vec3 } from "../../core.ts";
import type { EntityObjects } from "./entities.ts";
import type { Hands } from "./hands.ts";
import { newPose, poseOfMatrix } from "./poses.ts";

const inWorld = new Matrix4();
const fromWrist = new Matrix4();
const point = new Vector3();

/** One of a WebXR session's input sources: a controller or a tracked hand. Its trigger, grip button or pinch takes hold. */
export class XrInput {
  readonly #ray: Object3D;
  readonly #grip: Object3D;
  readonly #skeleton: XRHandSpace;
  readonly #pose = newPose();
  readonly #pressed = new Set<string>();
  #hand: Hand | undefined;
  #joints: { name: XRHandJoint; at: Vec3 }[] = [];
  #fingers: Vec3[] = [];

  constructor(
    xr: WebXRManager,
    index: number,
    private readonly camera: Camera,
    private readonly hands: Hands,
    private readonly objects: EntityObjects,
    private readonly onSelect: (entity: Entity) => void,
    signal: AbortSignal,
  ) {
    const ray = xr.getController(index);
    this.#ray = ray;
    this.#grip = xr.getControllerGrip(index);
    this.#skeleton = xr.getHand(index);
    const listeners = {
      connected: ({ data }: { data: XRInputSource }) => this.#connect(data),
      disconnected: () => this.#disconnect(),
      selectstart: () => this.#press("select"),
      selectend: () => this.#lift("select"),
      squeezestart: () => this.#press("squeeze"),
      squeezeend: () => this.#lift("squeeze"),
    };
    const types = Object.keys(listeners) as (keyof typeof listeners)[];
    for (const type of types) ray.addEventListener(type, listeners[type]);
    signal.addEventListener("abort", () => {
      for (const type of types) ray.removeEventListener(type, listeners[type]);
    });
  }

  /** While tracking is lost, a hand that holds something stays where it was last seen. */
  update(): void {
    const hand = this.#hand;
    if (!hand) return;
    const { body } = this.hands;
    const wrist = this.#joints.length > 0 && this.#skeleton.visible ? this.#skeleton.joints.wrist : undefined;
    const space = wrist ?? this.#grip;
    if (!space.visible) {
      if (this.#pressed.size === 0) this.hands.lose(hand);
      return;
    }
    body[hand] = poseOfMatrix(this.#worldMatrixOf(space), this.#pose);
    if (!wrist) return;
    fromWrist.copy(wrist.matrix).invert();
    for (const { name, at } of this.#joints) {
      const joint = this.#skeleton.joints[name];
      if (joint) point.copy(joint.position).applyMatrix4(fromWrist).toArray(at);
    }
    body.fingers ??= {};
    body.fingers[hand] = this.#fingers;
  }

  #connect({ handedness, hand }: XRInputSource): void {
    this.#disconnect();
    // A gaze or a touch on the screen is in neither hand, and can only select.
    this.#hand = handedness === "none" ? undefined : handedness;
    this.#joints = Array.from(hand?.keys() ?? [], (name) => ({ name: name as XRHandJoint, at: [0, 0, 0] }));
    this.#fingers = this.#joints.map(({ at }) => at);
  }

  #disconnect(): void {
    if (this.#hand) this.hands.lose(this.#hand);
    this.#hand = undefined;
    this.#pressed.clear();
  }

  #press(button: "select" | "squeeze"): void {
    this.#pressed.add(button);
    if (this.#hand && this.hands.grab(this.#hand)) return;
    if (button !== "select") return;
    const raycaster = new Raycaster();
    raycaster.camera = this.camera;
    raycaster.ray.applyMatrix4(this.#worldMatrixOf(this.#ray));
    const hit = this.objects.pick(raycaster);
    if (hit) this.onSelect(hit.entity);
  }

  #lift(button: string): void {
    this.#pressed.delete(button);
    if (this.#hand && this.#pressed.size === 0) this.hands.release(this.#hand);
  }

  /** three.js puts the session's space at the camera's parent, which a page moves to move its user. */
  #worldMatrixOf(space: Object3D): Matrix4 {
    const rig = this.camera.parent;
    return rig ? inWorld.multiplyMatrices(rig.matrixWorld, space.matrix) : inWorld.copy(space.matrix);
  }
}
