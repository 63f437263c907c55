import type { Hand } from "../../../peer/api.ts";
import type { Pose } from "../../../peer/pose.ts";

/** Their numbers in the xr-standard gamepad mapping. `lower` is A or X, and `upper` is B or Y. */
const BUTTONS = { trigger: 0, grip: 1, lower: 4, upper: 5 } as const;
export type Button = keyof typeof BUTTONS;

export interface Controller {
  /** In the play area. Undefined while tracking is lost. */
  pose: Pose | undefined;
  down: ReadonlySet<Button>;
  /** Right and backward are positive. */
  stick: { x: number; y: number };
}

export const poseOf = ({ position: p, orientation: o }: XRRigidTransform): Pose => ({
  position: [p.x, p.y, p.z],
  orientation: [o.x, o.y, o.z, o.w],
});

export function readController(frame: XRFrame, space: XRReferenceSpace, hand: Hand): Controller | undefined {
  const source = [...frame.session.inputSources].find(({ handedness, gamepad }) => handedness === hand && gamepad);
  if (!source?.gamepad) return undefined;
  const { buttons, axes } = source.gamepad;
  const pointing = frame.getPose(source.targetRaySpace, space);
  const palm = (source.gripSpace && frame.getPose(source.gripSpace, space)) ?? pointing;
  const names = Object.keys(BUTTONS) as Button[];
  return {
    // The grip space's own -Z runs up the handle, which would tip the tool skyward.
    pose: palm && pointing ? { ...poseOf(pointing.transform), position: poseOf(palm.transform).position } : undefined,
    down: new Set(names.filter((name) => buttons[BUTTONS[name]]?.pressed)),
    // A controller with only a touchpad reports it on the first two axes.
    stick: { x: axes[2] ?? axes[0] ?? 0, y: axes[3] ?? axes[1] ?? 0 },
  };
}
