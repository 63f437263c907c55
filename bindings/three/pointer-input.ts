import { type Camera, Plane, Raycaster, Vector2, Vector3 } from "three";
import type { Entity } from "../../core.ts";
import type { EntityObjects } from "./entities.ts";
import { type Hands, nearestGrip } from "./hands.ts";
import { newPose } from "./poses.ts";

const METRES_PER_WHEEL_PIXEL = 0.002;
const NEAREST_METRES = 0.3;

/** A mouse or a finger on the canvas, as the right hand. It drags a grip across the view, and the wheel pushes and pulls. */
export class PointerInput {
  readonly #raycaster = new Raycaster();
  readonly #pointer = new Vector2();
  readonly #plane = new Plane();
  readonly #point = new Vector3();
  readonly #pose = newPose();
  /** `offset` leads from the spot that was pressed to the grip, so that nothing jumps. */
  #drag: { pointerId: number; depth: number; offset: Vector3 } | undefined;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly camera: Camera,
    private readonly hands: Hands,
    private readonly objects: EntityObjects,
    private readonly onSelect: (entity: Entity) => void,
    signal: AbortSignal,
  ) {
    // Capturing, so that camera controls on the same canvas do not also act on a press that takes hold.
    const first = { signal, capture: true, passive: false };
    canvas.addEventListener("pointerdown", this.#press, first);
    canvas.addEventListener("wheel", this.#push, first);
    canvas.addEventListener("pointermove", (event) => this.#isDragging(event) && this.#aim(event), { signal });
    canvas.addEventListener("lostpointercapture", (event) => this.#isDragging(event) && this.end(), { signal });
    canvas.addEventListener("pointerup", (event) => this.#isDragging(event) && this.end(), { signal });
    // Otherwise a finger's drag would scroll the page, and be cancelled.
    canvas.addEventListener("touchmove", (event) => this.#drag && event.preventDefault(), first);
  }

  update(): void {
    if (!this.#drag) return;
    this.#raycaster.setFromCamera(this.#pointer, this.camera);
    this.#faceCamera().constant -= this.#drag.depth;
    this.#raycaster.ray.intersectPlane(this.#plane, this.#point)?.add(this.#drag.offset).toArray(this.#pose.position);
  }

  end(): void {
    if (!this.#drag) return;
    this.update();
    this.hands.track();
    this.#drag = undefined;
    this.hands.lose("right");
  }

  readonly #press = (event: PointerEvent): void => {
    if (event.button !== 0 || this.#drag || this.hands.body.right) return;
    this.#aim(event);
    this.#raycaster.setFromCamera(this.#pointer, this.camera);
    const hit = this.objects.pick(this.#raycaster);
    if (!hit) return;
    this.onSelect(hit.entity);
    // Someone who presses a thing that is being carried means to help, if there is a grip left.
    const grip = nearestGrip([hit.entity], hit.point, { onlyFree: true }) ?? nearestGrip([hit.entity], hit.point);
    if (!grip) return;
    grip.at.toArray(this.#pose.position);
    this.hands.body.right = this.#pose;
    this.hands.track();
    if (!this.hands.grab("right", [hit.entity])) {
      this.hands.lose("right");
      return;
    }
    const depth = this.#faceCamera().distanceToPoint(hit.point);
    this.#drag = { pointerId: event.pointerId, depth, offset: grip.at.sub(hit.point) };
    this.canvas.setPointerCapture(event.pointerId);
    event.stopImmediatePropagation();
  };

  readonly #push = (event: WheelEvent): void => {
    if (!this.#drag) return;
    this.#drag.depth = Math.max(NEAREST_METRES, this.#drag.depth - event.deltaY * METRES_PER_WHEEL_PIXEL);
    event.preventDefault();
    event.stopImmediatePropagation();
  };

  #isDragging({ pointerId }: PointerEvent): boolean {
    return this.#drag?.pointerId === pointerId;
  }

  #aim({ clientX, clientY }: PointerEvent): void {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    this.#pointer.set((2 * (clientX - left)) / width - 1, 1 - (2 * (clientY - top)) / height);
  }

  /** The plane through the camera that faces the way it looks. */
  #faceCamera(): Plane {
    const normal = this.camera.getWorldDirection(this.#plane.normal);
    return this.#plane.setFromNormalAndCoplanarPoint(normal, this.camera.getWorldPosition(this.#point));
  }
}
