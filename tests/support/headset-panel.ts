import type { Panel } from "../../app/headset/panel.ts";
import { sideOf } from "../../app/input/stance.ts";
import {
  aboutAxis,
  headingAlong,
  multiply,
  normalise,
  type Pose,
  subtract,
  toWorld,
  turnBetween,
  type Vec3,
  yaw,
} from "../../peer/math.ts";
import type { Hand } from "../../peer/types.ts";

/** With no roll, as a hand or a head is held. */
export function rayFrom(position: Vec3, to: Vec3): Pose {
  const way = normalise(subtract(to, position));
  return { position, orientation: multiply(yaw(headingAlong(way)), aboutAxis([1, 0, 0], Math.asin(way[1]))) };
}

/** A palm that is held up before the eyes, and faces them. */
export function palmUp(hand: Hand, head: Pose): Pose {
  const position = toWorld(head, [0, -0.15, -0.4]);
  return { position, orientation: turnBetween([-sideOf(hand), 0, 0], normalise(subtract(head.position, position))) };
}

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
