import { PALM } from "../../../assembly/actions/palm.ts";
import { compose, type Pose, toLocal, type Vec3 } from "../../../peer/math.ts";
import { JOINTS } from "../../../peer/pose/finger-coding.ts";
import { HANDS, type Hand } from "../../../peer/types.ts";
import { INDEX_TIP } from "../../input/pointing.ts";
import type { Selections } from "./selections.ts";

/** Their numbers in the xr-standard gamepad mapping. `lower` is A or X, and `upper` is B or Y. */
const BUTTONS = { trigger: 0, grip: 1, stick: 3, lower: 4, upper: 5 } as const;
export type Button = keyof typeof BUTTONS;

export interface SensedController {
  kind: "controller";
  palm: Pose;
  ray: Pose;
  down: ReadonlySet<Button>;
  /** Right and backward are positive. */
  stick: { x: number; y: number };
}

export interface SensedHand {
  kind: "hand";
  palm: Pose;
  ray: Pose;
  /** In the frame of the wrist. */
  joints: Vec3[];
  /** Of the first finger, in the play area. */
  fingertip: Vec3 | undefined;
}

export type Sensed = SensedController | SensedHand;

/** What a headset knows in one frame, in its play area. A hand is left out while it is not tracked. */
export interface Senses extends Partial<Record<Hand, Sensed>> {
  head: Pose;
  /** It lasts as long as a pinch or the press of a viewer's button, and starts out along the gaze. */
  gaze?: Pose;
  /** That was broken off, and must do nothing. */
  isGazeCancelled?: boolean;
  /** The system has covered the picture, or the headset is off. */
  isUnseen?: boolean;
}

const poseOf = ({ position: p, orientation: o }: XRRigidTransform): Pose => ({
  position: [p.x, p.y, p.z],
  orientation: [o.x, o.y, o.z, o.w],
});

export function readSenses(
  frame: XRFrame,
  space: XRReferenceSpace,
  selections: Pick<Selections, "read">,
): Senses | undefined {
  const viewer = frame.getViewerPose(space);
  if (!viewer) return undefined;
  const { down, wasCancelled } = selections.read();
  const senses: Senses = { head: poseOf(viewer.transform), isGazeCancelled: wasCancelled };
  // Under the system's menu every button reads as released, which is not what the person did.
  if (frame.session.visibilityState !== "visible") return { ...senses, isUnseen: true, isGazeCancelled: true };
  for (const source of frame.session.inputSources) {
    const aim = frame.getPose(source.targetRaySpace, space);
    const ray = aim && poseOf(aim.transform);
    const hand = HANDS.find((each) => each === source.handedness);
    if (source.targetRayMode === "transient-pointer") senses.gaze ??= ray;
    else if (source.targetRayMode !== "tracked-pointer") senses.gaze ??= down.includes(source) ? ray : undefined;
    else if (hand && source.hand) senses[hand] ??= readHand(frame, space, source.hand, hand, ray);
    else if (hand && ray) senses[hand] = readController(frame, space, source, ray) ?? senses[hand];
  }
  return senses;
}

function readHand(frame: XRFrame, space: XRSpace, bones: XRHand, hand: Hand, ray?: Pose): SensedHand | undefined {
  const poses = [...bones.values()].flatMap((joint) => frame.getJointPose?.(joint, space) ?? []);
  const joints = poses.map(({ transform }) => poseOf(transform));
  const [wrist] = joints;
  if (!wrist || joints.length !== JOINTS) return undefined;
  const palm = compose(wrist, PALM[hand]);
  return {
    kind: "hand",
    palm,
    ray: ray ?? palm,
    fingertip: joints[INDEX_TIP]?.position,
    joints: joints.map(({ position }) => toLocal(wrist, position)),
  };
}

function readController(frame: XRFrame, space: XRSpace, source: XRInputSource, ray: Pose): Sensed | undefined {
  if (!source.gamepad) return undefined;
  const { buttons, axes } = source.gamepad;
  const handle = source.gripSpace && frame.getPose(source.gripSpace, space);
  const names = Object.keys(BUTTONS) as Button[];
  return {
    kind: "controller",
    // The grip space's own -Z runs up the handle, which would tip the tool skyward.
    palm: handle ? { ...ray, position: poseOf(handle.transform).position } : ray,
    ray,
    down: new Set(names.filter((name) => buttons[BUTTONS[name]]?.pressed)),
    // A controller with only a touchpad reports it on the first two axes.
    stick: { x: axes[2] ?? axes[0] ?? 0, y: axes[3] ?? axes[1] ?? 0 },
  };
}
