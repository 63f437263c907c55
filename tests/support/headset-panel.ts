import type { Panel } from "../../app/headset/panel.ts";
import { FORWARD, normalise, type Pose, subtract, toWorld, turnBetween, type Vec3 } from "../../peer/math.ts";

export const rayFrom = (position: Vec3, to: Vec3): Pose => ({
  position,
  orientation: turnBetween(FORWARD, normalise(subtract(to, position))),
});

/** Where the cell with this text is in the play area. With `beside`, the first one in the row that has that label. */
export function spotOn(panel: Panel | undefined, text: string, beside?: string, across = 0.5): Vec3 | undefined {
  const row = panel?.cells.find((cell) => cell.text === beside)?.box[1];
  const cell = panel?.cells.find((each) => each.text === text && (!beside || each.box[1] === row));
  if (!panel || !cell) return undefined;
  const { metres, pixels } = panel.size;
  const [x, y, width, height] = cell.box;
  const metresPerPixel = metres / pixels[0];
  const [right, up] = [x + width * across - pixels[0] / 2, pixels[1] / 2 - y - height / 2];
  return toWorld(panel.pose, [right * metresPerPixel, up * metresPerPixel, 0]);
}
