import type { Scene } from "aframe";
import type { Matrix4, Vector3 } from "three";
import type { Hand } from "../../peer/types.ts";
import { connection } from "./connection.ts";
import { Holds, type Pointer } from "./holds.ts";
import { type AEntity, warnOnce } from "./page.ts";
import { replicas } from "./replicas.ts";
import type { Xyz } from "./types.ts";

const NAME = "networked-grabbable";
/** How far outside an object's bounding box a hand may be, and still take it. */
const REACH_METRES = 0.1;

const grabbables = new Set<AEntity>();
let holds: Holds | undefined;

/** Lets one or two people hold a networked entity, by controller, tracked hand, mouse or touch. */
export function registerGrabbable(): void {
  connection.events.on("open", (room) => {
    holds = new Holds(room, () => replicas.scene as Scene);
  });
  connection.events.on("close", () => {
    holds?.releaseAll();
    holds = undefined;
  });

  AFRAME.registerSystem(NAME, {
    init() {
      const scene = this.el as Scene;
      scene.addEventListener("pointerdown", (event) => grabByMouse(scene, event as PointerEvent));
      scene.addEventListener("enter-vr", () => followSession(scene));
      scene.addEventListener("exit-vr", () => holds?.releaseAll());
    },
    tick: () => holds?.tick(),
  });

  AFRAME.registerComponent(NAME, {
    schema: { grips: { default: "0 0 0", parse: parseGrips, stringify: stringifyGrips } },
    init() {
      if (!this.el.hasAttribute("networked")) warnOnce(`${NAME} needs networked on the same entity.`);
      grabbables.add(this.el);
    },
    remove() {
      holds?.releaseAll(this.el);
      grabbables.delete(this.el);
    },
  });
}

function parseGrips(value: string | Xyz[]): Xyz[] {
  if (typeof value !== "string") return value;
  return value.split(",").map((text) => {
    const [x = Number.NaN, y = Number.NaN, z = Number.NaN, ...more] = text.trim().split(/\s+/).map(Number);
    if (Number.isFinite(x + y + z) && more.length === 0) return { x, y, z };
    throw new Error(`${NAME} takes grips such as "-1 0 0, 1 0 0", and "${text.trim()}" is not three numbers`);
  });
}

function stringifyGrips(grips: string | Xyz[]): string {
  return typeof grips === "string" ? grips : grips.map(({ x, y, z }) => `${x} ${y} ${z}`).join(", ");
}

function grab(pointer: Pointer, el: AEntity, point: Vector3): boolean {
  const entity = replicas.byElement.get(el)?.entity;
  return Boolean(entity && holds?.grab(pointer, el, entity, point));
}

/** The spot that was pressed stays under the pointer, as far away as it was, so walking carries it along. */
function grabByMouse(scene: Scene, down: PointerEvent): void {
  if (down.target !== scene.canvas || down.button !== 0 || grabbables.size === 0) return;
  const { Raycaster, Vector2, Vector3 } = AFRAME.THREE;
  const [raycaster, onScreen, spot] = [new Raycaster(), new Vector2(), new Vector3()];
  const aim = ({ clientX, clientY }: PointerEvent): void => {
    const { left, top, width, height } = scene.canvas.getBoundingClientRect();
    if (document.pointerLockElement) onScreen.set(0, 0);
    else onScreen.set((2 * (clientX - left)) / width - 1, 1 - (2 * (clientY - top)) / height);
  };
  aim(down);
  raycaster.setFromCamera(onScreen, scene.camera);
  const [hit] = [...grabbables]
    .filter((el) => el.object3D.visible)
    .flatMap((el) => raycaster.intersectObject(el.object3D).map(({ distance, point }) => ({ el, distance, point })))
    .sort((a, b) => a.distance - b.distance);
  if (!hit) return;

  // Otherwise the same drag would turn the view. A locked pointer aims by turning it.
  const eyes = (scene.camera as { el?: AEntity }).el;
  const stopsLooking = !document.pointerLockElement && eyes?.components["look-controls"]?.data.enabled;
  const dragging = new AbortController();
  const pointer: Pointer = {
    hand: "right",
    locate(out) {
      raycaster.setFromCamera(onScreen, scene.camera);
      out.makeTranslation(raycaster.ray.at(hit.distance, spot));
      return true;
    },
    onRelease() {
      dragging.abort();
      if (stopsLooking) eyes?.setAttribute("look-controls", "enabled", true);
    },
  };
  if (!grab(pointer, hit.el, hit.point)) return;
  if (stopsLooking) eyes?.setAttribute("look-controls", "enabled", false);
  const { signal } = dragging;
  const release = (): void => holds?.release(pointer.hand);
  addEventListener("pointermove", (event) => event.pointerId === down.pointerId && aim(event), { signal });
  for (const end of ["pointerup", "pointercancel"] as const) {
    addEventListener(end, (event) => event.pointerId === down.pointerId && release(), { signal });
  }
  addEventListener("blur", release, { signal });
}

/** A controller's grip or trigger takes what it touches, and so does a pinch, which WebXR reports as "select". */
function followSession(scene: Scene): void {
  const session = scene.renderer.xr.getSession();
  if (!session) return;
  const heldBy = new Map<XRInputSource, string>();
  const release = (source: XRInputSource): void => {
    if (heldBy.has(source)) holds?.release(source.handedness as Hand);
  };
  for (const button of ["select", "squeeze"] as const) {
    session.addEventListener(`${button}start`, ({ inputSource: source, frame }) => {
      if (source.handedness === "none") return;
      let eventFrame: XRFrame | undefined = frame;
      const pointer: Pointer = {
        hand: source.handedness,
        locate: (out) => locateSource(scene, source, eventFrame ?? (scene as { frame?: XRFrame }).frame, out),
        onRelease: () => void heldBy.delete(source),
      };
      if (grabTouched(pointer)) heldBy.set(source, button);
      // A frame can be asked only during its own callback.
      eventFrame = undefined;
    });
    session.addEventListener(`${button}end`, ({ inputSource }) => {
      if (heldBy.get(inputSource) === button) release(inputSource);
    });
  }
  session.addEventListener("inputsourceschange", ({ removed }) => removed.forEach(release));
}

function locateSource(scene: Scene, source: XRInputSource, frame: XRFrame | undefined, out: Matrix4): boolean {
  const space = scene.renderer.xr.getReferenceSpace();
  let pose: XRPose | undefined;
  try {
    pose = space ? frame?.getPose(source.gripSpace ?? source.targetRaySpace, space) : undefined;
  } catch {
    // Between frames, as when the other hand lets go, the last one can no longer be asked.
    return false;
  }
  if (!pose) return false;
  out.fromArray(pose.transform.matrix);
  // A-Frame puts the headset's space in the frame of the camera's parent, which is the rig.
  const rig = (scene.camera as { el?: AEntity }).el?.object3D.parent;
  if (rig) out.premultiply(rig.matrixWorld);
  return true;
}

function grabTouched(pointer: Pointer): boolean {
  const { Box3, Matrix4, Vector3 } = AFRAME.THREE;
  const frame = new Matrix4();
  if (!pointer.locate(frame)) return false;
  const point = new Vector3().setFromMatrixPosition(frame);
  const touched = [...grabbables]
    .filter((el) => el.object3D.visible)
    .map((el) => ({ el, box: new Box3().setFromObject(el.object3D) }))
    .filter(({ box }) => box.distanceToPoint(point) <= REACH_METRES)
    .map(({ el, box }) => ({ el, distance: box.getCenter(new Vector3()).distanceTo(point) }))
    .sort((a, b) => a.distance - b.distance);
  return touched.some(({ el }) => grab(pointer, el, point));
}
