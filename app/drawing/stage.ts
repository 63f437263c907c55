import AFRAME, { type Entity, type Scene } from "aframe";
import { PerspectiveCamera } from "three";
import { IDENTITY, type Pose } from "../../peer/math.ts";
import { MOVING_ROOM } from "../lobby/visit.ts";
import { place } from "./place.ts";

/** After a stall, a long step would fling the person across the garden. */
const LONGEST_FRAME_MS = 100;

const SETTINGS = {
  embedded: "",
  "loading-screen": "enabled: false",
  "xr-mode-ui": "enabled: false",
  "device-orientation-permission-ui": "enabled: false",
  "keyboard-shortcuts": "enterVR: false",
  webxr: "optionalFeatures: hand-tracking",
  light: "defaultLightsEnabled: false",
  renderer: "antialias: true; alpha: false; sortTransparentObjects: true",
};

type Frame = (elapsedMs: number, timeMs: number) => void;

/** The A-Frame scene: a renderer, a frame loop, and a camera on a rig. */
export class Stage {
  #frame: Frame | undefined;

  private constructor(
    readonly element: Scene,
    readonly camera: PerspectiveCamera,
    private readonly rig: Entity,
    private readonly head: Entity,
  ) {
    AFRAME.registerComponent("joinery-frame", {
      tick: (timeMs: number, elapsedMs: number) => this.#frame?.(Math.min(elapsedMs, LONGEST_FRAME_MS), timeMs),
    });
    rig.setAttribute("joinery-frame", "");
  }

  /** Once for a page. Nothing is drawn until `run`. */
  static async open(container: HTMLElement): Promise<Stage> {
    if (!document.createElement("canvas").getContext("webgl2")) throw new Error("this browser has no WebGL 2");
    const scene = document.createElement("a-scene");
    for (const [name, value] of Object.entries(SETTINGS)) Element.prototype.setAttribute.call(scene, name, value);
    const rig = document.createElement("a-entity");
    const head = document.createElement("a-entity");
    head.setAttribute("camera", "near: 0.05; far: 450");
    head.setAttribute("position", "0 1.6 6");
    rig.append(head);
    scene.append(rig);
    await new Promise((resolve) => {
      scene.addEventListener("renderstart", resolve);
      container.append(scene);
    });
    // A key press would have the inspector fetch itself from a CDN.
    scene.removeAttribute("inspector");
    scene.renderer.setAnimationLoop(null);
    scene.renderer.shadowMap.enabled = true;
    if (!(scene.camera instanceof PerspectiveCamera)) throw new Error("A-Frame made no perspective camera");
    return new Stage(scene, scene.camera, rig, head);
  }

  get inHeadset(): boolean {
    return this.element.renderer.xr.isPresenting;
  }

  /** Draws until `signal`, which also frees the mouse and, unless another room follows, ends a headset's session. */
  run(signal: AbortSignal): void {
    // A-Frame's types leave these two out.
    const scene = this.element as Scene & { render: XRFrameRequestCallback; resize(): void };
    // The window may have changed while the stage was hidden, and had no size.
    scene.resize();
    // In a headset the loop is still running, and setting it again would start the window's beside it.
    if (!this.inHeadset) scene.renderer.setAnimationLoop(scene.render);
    signal.addEventListener("abort", () => {
      this.#frame = undefined;
      if (this.inHeadset && signal.reason === MOVING_ROOM) return;
      scene.renderer.setAnimationLoop(null);
      if (this.inHeadset) void scene.exitVR();
      if (document.pointerLockElement) document.exitPointerLock();
    });
  }

  /** Calls `frame` before each picture of this run, at the window's rate or the headset's. */
  onFrame(frame: Frame): void {
    this.#frame = frame;
  }

  /** A headset moves the camera within the rig by itself, so then only its floor is placed. */
  viewFrom(floor: Pose, eyes: Pose): void {
    place(this.rig.object3D, this.inHeadset ? floor : eyes);
    if (!this.inHeadset) place(this.head.object3D, IDENTITY);
  }
}
