import "aframe";
import type { Entity, Scene } from "aframe";
import { DirectionalLight, PerspectiveCamera } from "three";
import { frameAgeMs } from "../../bindings/three/frame-age.ts";
import { IDENTITY, type Pose } from "../../peer/math.ts";
import type { FrameTime } from "../input/device.ts";
import { MOVING_ROOM } from "../lobby/visit.ts";
import { place } from "./place.ts";
import { type Quality, QualityGovernor } from "./quality.ts";
import { uploadChangedTextures } from "./textures.ts";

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
  // A steady 72 Hz is kinder than a 90 Hz that is missed.
  renderer: "antialias: true; alpha: false; sortTransparentObjects: true; highRefreshRate: false; foveationLevel: 0.3",
};

const USUAL_HERTZ = { screen: 60, headset: 72 };

/** What A-Frame's types leave out. */
type DrawnScene = Scene & { render: XRFrameRequestCallback; resize(): void };

/** The A-Frame scene: a renderer, a frame loop, and a camera on a rig. */
export class Stage {
  /** With `false`, the quality stays at its best however many frames are missed. */
  adaptsQuality = true;
  readonly governor = new QualityGovernor();
  #frame: ((time: FrameTime) => void) | undefined;
  #afterDrawing: (() => void)[] = [];
  #lastMs: number | undefined;
  #applied: Quality | undefined;
  readonly #reported = new Set<string>();

  private constructor(
    readonly element: Scene,
    readonly camera: PerspectiveCamera,
    private readonly rig: Entity,
    private readonly head: Entity,
  ) {
    // Entering a headset puts A-Frame's own settings back.
    element.addEventListener("enter-vr", () => {
      this.#applied = undefined;
    });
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

  /** The browser has taken the graphics card away. It usually gives it back, and three.js then starts afresh. */
  get isContextLost(): boolean {
    return this.element.renderer.getContext().isContextLost();
  }

  /** Draws until `signal`, which also frees the mouse and, unless another room follows, ends a headset's session. */
  run(signal: AbortSignal): void {
    const scene = this.element as DrawnScene;
    // The window may have changed while the stage was hidden, and had no size.
    scene.resize();
    // In a headset the loop is still running, and setting it again would start the window's beside it.
    if (!this.inHeadset) scene.renderer.setAnimationLoop((timeMs, frame) => this.#draw(timeMs, frame));
    signal.addEventListener("abort", () => {
      this.#frame = this.#lastMs = undefined;
      this.#afterDrawing = [];
      if (this.inHeadset && signal.reason === MOVING_ROOM) return;
      scene.renderer.setAnimationLoop(null);
      if (this.inHeadset) void scene.exitVR();
      if (document.pointerLockElement) document.exitPointerLock();
    });
  }

  /** Calls `frame` before each picture of this run, at the window's rate or the headset's. */
  onFrame(frame: (time: FrameTime) => void): void {
    this.#frame = frame;
  }

  /** Calls `read` once, while the canvas still holds the next picture. */
  afterDrawing(read: () => void): void {
    this.#afterDrawing.push(read);
  }

  /** A headset moves the camera within the rig by itself, so then only its floor is placed. */
  viewFrom(floor: Pose, eyes: Pose): void {
    place(this.rig.object3D, this.inHeadset ? floor : eyes);
    if (!this.inHeadset) place(this.head.object3D, IDENTITY);
  }

  /** It keeps its own time, since A-Frame's stops while the page is hidden, as it may be behind a headset. */
  #draw(timeMs: number, frame: XRFrame): void {
    const scene = this.element as DrawnScene;
    const elapsedMs = Math.max(0, timeMs - (this.#lastMs ?? timeMs));
    this.#lastMs = timeMs;
    this.#survive(() => {
      this.#govern(elapsedMs);
      const ageMs = (): number => frameAgeMs(frame, timeMs);
      this.#frame?.({ elapsedMs: Math.min(elapsedMs, LONGEST_FRAME_MS), timeMs, ageMs });
    });
    this.#survive(() => {
      uploadChangedTextures(scene.renderer);
      scene.render(timeMs, frame);
      for (const read of this.#afterDrawing.splice(0)) read();
    });
  }

  /** three.js asks for the next frame only when this one returns, so an exception would end all drawing. */
  #survive(work: () => void): void {
    try {
      work();
    } catch (error) {
      if (!this.#reported.has(String(error))) console.error(error);
      this.#reported.add(String(error));
    }
  }

  #govern(elapsedMs: number): void {
    const { governor } = this;
    const { renderer, object3D: world } = this.element;
    const hertz = this.inHeadset ? (renderer.xr.getSession()?.frameRate ?? USUAL_HERTZ.headset) : USUAL_HERTZ.screen;
    if (this.adaptsQuality) governor.noteFrame(elapsedMs, 1000 / hertz);
    else governor.level = 0;
    const { quality } = governor;
    const pixelRatio = Math.min(devicePixelRatio, quality.pixelRatio);
    if (!this.inHeadset && renderer.getPixelRatio() !== pixelRatio) renderer.setPixelRatio(pixelRatio);
    if (quality === this.#applied) return;
    this.#applied = quality;
    renderer.xr.setFoveation(quality.foveation);
    for (const light of world.children) if (light instanceof DirectionalLight) light.castShadow = quality.hasShadows;
  }
}
