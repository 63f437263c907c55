import { MARK_MS, type MarkView } from "../../modules/chat.ts";
import { addScaled, clamp, distance, fromDegrees, type Pose, UP, type Vec3 } from "../../peer/math.ts";
import type { Brush } from "./brush.ts";
import type { Tags } from "./tags.ts";

const DROP_MS = 250;
const DWINDLE_MS = 2_500;
const LEVEL = fromDegrees([90, 0, 0]);

/** A pin that drops on the spot, shows through anything, keeps its size from afar, and dwindles as its time ends. */
export function drawMark(
  brush: Brush,
  tags: Tags,
  { peer, position, ageMs }: MarkView,
  author: { name: string; colour: string },
  viewer: Pose,
  isDetailed: boolean,
): void {
  const { name, colour } = author;
  const left = clamp((MARK_MS - ageMs) / DWINDLE_MS, 0.01, 1);
  const size = Math.max(0.25, distance(position, viewer.position) * 0.1) * left;
  const tip = addScaled(position, UP, size * Math.max(0, 1 - ageMs / DROP_MS));
  const above = (share: number): Vec3 => addScaled(tip, UP, size * share);
  const ring = (pose: Pose, width: number, tint: string): void =>
    brush.draw({ shape: "ring", material: "marker", size: [width, width, width], pose, colour: tint });

  brush.span("cone", above(0.62), tip, size * 0.34, colour, "marker");
  tags.show(`mark ${peer}`, `${name}: here`, above(1.2), size * 0.36, colour);
  if (!isDetailed) return;
  brush.draw({
    shape: "bead",
    material: "marker",
    size: [size * 0.42, size * 0.42, size * 0.42],
    pose: { ...viewer, position: above(0.7) },
    colour,
  });
  ring({ ...viewer, position: above(0.7) }, size * 0.46, "#ffffff");
  ring({ position, orientation: LEVEL }, size * 0.9, "#ffffff");
  ring({ position, orientation: LEVEL }, size * 0.72, colour);
  brush.span("tube", above(1.5), addScaled(above(1.5), UP, 6 * left), size * 0.09, colour, "ghost");
}
