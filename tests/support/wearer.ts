import { Messages } from "../../app/guide/messages.ts";
import { Boards } from "../../app/headset/boards.ts";
import { comfortSections } from "../../app/headset/comfort.ts";
import type { HeadsetInputContext } from "../../app/headset/input/frame.ts";
import { Headset } from "../../app/headset/input/headset.ts";
import { readSenses } from "../../app/headset/input/senses.ts";
import type { Cues } from "../../app/input/device.ts";
import { INDEX_TIP } from "../../app/input/pointing.ts";
import { Stance } from "../../app/input/stance.ts";
import { Menu } from "../../app/menu/menu.ts";
import { Settings } from "../../app/menu/settings.ts";
import { Guide } from "../../app/room/guide.ts";
import type { FrameState } from "../../app/session-events.ts";
import { PALM } from "../../assembly/actions/palm.ts";
import type { EntityView, Peer } from "../../assembly/api.ts";
import type { SimulatedRoom } from "../../lab/simulate.ts";
import { FRAME_MS } from "../../peer/host.ts";
import {
  add,
  compose,
  IDENTITY,
  ORIGIN,
  type Pose,
  relativeTo,
  subtract,
  toLocal,
  toWorld,
  type Vec3,
} from "../../peer/math.ts";
import { HANDS, type Hand } from "../../peer/types.ts";
import { must } from "./browser-driver.ts";
import { palmUp, rayFrom, spotOn } from "./headset-panel.ts";
import { frameTime } from "./screen.ts";

const BUTTONS = ["trigger", "grip", "touchpad", "stick", "lower", "upper"] as const;
/** How far each of the four fingers bends at each joint, and the gap between the thumb's tip and the first's. */
const SHAPES = {
  open: { bends: [0.1, 0.1, 0.1, 0.1], gap: 0.08 },
  pinch: { bends: [0.7, 0.2, 0.2, 0.2], gap: 0.005 },
  "loose pinch": { bends: [0.6, 0.2, 0.2, 0.2], gap: 0.03 },
  fist: { bends: [1.3, 1.3, 1.3, 1.3], gap: 0.05 },
  point: { bends: [0.1, 1.3, 1.3, 1.3], gap: 0.08 },
};

export interface FakeHand {
  /** Undefined while it is not tracked. */
  source: "controller" | "hand" | undefined;
  /** Of the controller, or of the wrist and its ray, in the play area. */
  pose: Pose;
  shape: keyof typeof SHAPES;
  down: (typeof BUTTONS)[number][];
  stick: [x: number, y: number];
}

function jointsOf(shape: FakeHand["shape"]): Vec3[] {
  const { bends, gap } = SHAPES[shape];
  const fingers = bends.flatMap((bend, finger) => {
    const joints: Vec3[] = [
      [finger * 0.01, 0, -0.035],
      [finger * 0.02 - 0.02, 0, -0.09],
    ];
    for (const [bone, metres] of [0.04, 0.025, 0.022].entries())
      joints.push(
        add(joints.at(-1) ?? ORIGIN, [0, -Math.sin(bend * (bone + 1)) * metres, -Math.cos(bend * (bone + 1)) * metres]),
      );
    return joints;
  });
  const tip = add(fingers[4] ?? ORIGIN, [-gap, 0, 0]);
  return [ORIGIN, [-0.025, -0.02, -0.035], [-0.04, -0.03, -0.05], [-0.05, -0.04, -0.07], tip, ...fingers];
}

const xrPose = ({ position: [x, y, z], orientation: [i, j, k, w] }: Pose) => ({
  transform: { position: { x, y, z }, orientation: { x: i, y: j, z: k, w } },
});

function sourceOf(handedness: Hand, { source, pose, shape, down, stick }: FakeHand): object[] {
  const common = { handedness, targetRayMode: "tracked-pointer", targetRaySpace: pose };
  const joints = jointsOf(shape).map((joint) => ({ ...pose, position: toWorld(pose, joint) }));
  const gamepad = { buttons: BUTTONS.map((name) => ({ pressed: down.includes(name) })), axes: [0, 0, ...stick] };
  if (!source) return [];
  return [source === "hand" ? { ...common, hand: new Map(joints.entries()) } : { ...common, gamepad }];
}

export const restOf = (hand: Hand): Pose => ({ ...IDENTITY, position: [hand === "left" ? -0.25 : 0.25, 1.3, -0.3] });

/** Someone in a headset, in a simulated room. The page's own device logic reads made-up WebXR frames. */
export class Wearer {
  head: Pose = { ...IDENTITY, position: [0, 1.6, 0] };
  readonly left: FakeHand;
  readonly right: FakeHand;
  gaze: Pose | undefined;
  visibilityState = "visible";
  cues: Cues | undefined;
  frame: FrameState | undefined;
  readonly #guide: Guide;
  eachFrame = (): void => {};
  readonly menu = new Menu();
  readonly stance = new Stance();
  readonly messages = new Messages();
  readonly settings = new Settings(() => ({ getItem: () => null, setItem: () => {} }));
  readonly voices: HeadsetInputContext["voices"] = {
    microphone: "off",
    isPushing: false,
    toggleMicrophone() {
      this.microphone = this.microphone === "on" ? "muted" : "on";
    },
  };
  readonly boards = new Boards(this.menu, { widthOf: (text) => text.length * 16, wrap: (text) => [text] });
  headset: Headset;

  constructor(
    private readonly room: SimulatedRoom,
    readonly peer: Peer,
    source: FakeHand["source"],
    guided = false,
  ) {
    this.#guide = new Guide(peer, this.messages, this.settings, { code: "", guided });
    peer.on("notice", (notice) => this.messages.notice(notice));
    const hand = (side: Hand): FakeHand => ({ source, pose: restOf(side), shape: "open", down: [], stick: [0, 0] });
    [this.left, this.right] = [hand("left"), hand("right")];
    this.headset = this.enter();
    this.menu.add("Comfort", () => comfortSections(this.settings, this.headset.kind));
    this.wait(200);
  }

  enter(): Headset {
    const { peer, stance, messages, settings, menu, voices } = this;
    this.headset = new Headset({ peer, stance, messages, settings, menu, voices }, this.boards);
    return this.headset;
  }

  wait(ms = 3 * FRAME_MS): void {
    for (let waited = 0; waited < ms; waited += FRAME_MS) {
      const selections = { read: () => ({ down: [], wasCancelled: false }) };
      const senses = must(readSenses(this.#frame(), {} as XRReferenceSpace, selections), "senses");
      const device = { update: (...given) => this.headset.update(senses, ...given) };
      this.frame = must(this.#guide.frame(device, frameTime(this.room)), "scene");
      this.cues = this.frame.cues;
      this.room.advance(FRAME_MS);
      this.eachFrame();
    }
  }

  until(isSo: () => unknown, limitMs = 20_000): void {
    for (let waited = 0; !isSo(); waited += FRAME_MS) {
      if (waited > limitMs) throw new Error(`still false: ${isSo}. The caption says: ${this.messages.current?.text}`);
      this.wait(FRAME_MS);
    }
  }

  set(hand: Hand, changes: Partial<FakeHand>, ms?: number): void {
    Object.assign(this[hand], changes);
    this.wait(ms);
  }

  /** `spot` is in the garden. */
  reach(hand: Hand, spot: Vec3): void {
    this.set(hand, { pose: { ...IDENTITY, position: toLocal(this.stance.pose, spot) } });
  }

  close(hand: Hand): void {
    this.set(hand, { shape: "pinch", down: ["grip"] });
  }

  open(hand: Hand): void {
    this.set(hand, { shape: "open", down: [] }, 400);
  }

  /** `spot` is in the garden. */
  lookAndPinch(spot: Vec3): void {
    this.#pinchAlong(rayFrom(this.head.position, toLocal(this.stance.pose, spot)));
  }

  /** Presses a cell of the menu or a button on the left wrist, with the right hand's ray or else by gaze. */
  press(text: string, { beside = "", across = 0.5, ms = 50, byGaze = !this.right.source } = {}): void {
    const { pose, source } = this.left;
    const isOnWrist = source && !this.boards.menu;
    if (isOnWrist) this.raiseWrist("left");
    const spot = must(spotOn(this.boards.menu ?? this.boards.dock, text, beside || undefined, across), text);
    if (byGaze) this.#pinchAlong(rayFrom(this.head.position, spot), ms);
    else {
      this.set("right", { pose: rayFrom(toWorld(this.head, [0.2, -0.2, -0.1]), spot) });
      this.set("right", { shape: "pinch", down: ["trigger"] }, ms);
      this.set("right", { shape: "open", down: [] });
    }
    if (isOnWrist) this.set("left", { pose });
  }

  /** Pushes a fingertip, or a controller, through a button on the other wrist. */
  touch(hand: Hand, text: string): void {
    const { orientation } = must(this.boards.dock, "buttons").pose;
    const spot = must(spotOn(this.boards.dock, text), text);
    const tip = this[hand].source === "hand" ? must(jointsOf(this[hand].shape)[INDEX_TIP], "tip") : ORIGIN;
    for (const depth of [0.05, 0.02, -0.01, 0.05])
      this.set(hand, {
        pose: { position: toWorld({ position: spot, orientation }, subtract([0, 0, depth], tip)), orientation },
      });
  }

  raiseWrist(hand: Hand): void {
    const palm = palmUp(hand, this.head);
    this.set(hand, { pose: this[hand].source === "hand" ? compose(palm, relativeTo(PALM[hand], IDENTITY)) : palm });
  }

  holding(hand: Hand): EntityView | undefined {
    const isMine = (holder: EntityView["holders"][number]) => holder.peer === this.peer.id && holder.hand === hand;
    return structuredClone(this.peer.view().entities.find(({ holders }) => holders.some(isMine)));
  }

  #pinchAlong(ray: Pose, ms?: number): void {
    this.gaze = ray;
    this.wait(ms);
    this.gaze = undefined;
    this.wait();
  }

  /** Here a space is simply its pose. */
  #frame(): XRFrame {
    const pointer = { handedness: "none", targetRayMode: "transient-pointer", targetRaySpace: this.gaze };
    const inputSources = [...HANDS.flatMap((hand) => sourceOf(hand, this[hand])), ...(this.gaze ? [pointer] : [])];
    const session = { inputSources, visibilityState: this.visibilityState };
    return { session, getViewerPose: () => xrPose(this.head), getPose: xrPose, getJointPose: xrPose } as never;
  }
}
