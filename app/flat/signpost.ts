import { toLocal, type Vec3 } from "../../peer/math.ts";
import { heldBy, pendingPoints, seatsFor } from "../guide/situation.ts";
import type { Lens } from "../input/screen/sight-line.ts";
import type { FrameState } from "../session-events.ts";

/** The spots at which the step could be done. */
function spotsFor({ step, situation }: FrameState): Vec3[] {
  if (step.fetch) return [step.fetch];
  if (step.deed !== "place" && step.deed !== "carry" && step.deed !== "work") return [];
  const seats = step.deed === "work" ? [] : heldBy(situation).flatMap(({ entity }) => seatsFor(situation, entity));
  if (seats.length > 0) return seats.map(({ position }) => position);
  return pendingPoints(situation).map(({ point }) => point.pose.position);
}

/** The shorter way to turn, when nowhere that the step could be done is in view. */
export function wayToTurn(frame: FrameState, { fov, aspect }: Lens): "left" | "right" | undefined {
  const halfWidth = Math.atan(Math.tan((fov * Math.PI) / 360) * aspect);
  const [nearest = 0] = spotsFor(frame)
    .map((spot) => toLocal(frame.cues.eyes, spot))
    .map(([x, , z]) => Math.atan2(x, -z))
    .sort((a, b) => Math.abs(a) - Math.abs(b));
  if (Math.abs(nearest) <= halfWidth) return undefined;
  return nearest < 0 ? "left" : "right";
}
