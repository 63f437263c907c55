import { expect } from "vitest";
import { add, FORWARD, rotate, subtract, turnBetween, UNTURNED, yaw } from "../../peer/math.ts";
import { entityOf, holdersOf, take } from "./moves.ts";

// Moves for free building, made only of the calls that input devices make.

export const DOWN = turnBetween(FORWARD, [0, -1, 0]);

/** Takes a new part by its middle, square to the garden, and holds it at `position`, turned by `radians`. */
export function hold(room, peer, kind, position, radians = 0) {
  const { grips, pose } = entityOf(peer, `${kind}-stack`);
  peer.track({ ...peer.body, left: { position: grips[0], orientation: pose.orientation } });
  const { entity } = peer.grab("left");
  peer.track({ ...peer.body, left: { position, orientation: radians ? yaw(radians) : UNTURNED } });
  room.advance(700);
  return entity;
}

export function lay(room, peer, kind, position, radians = 0) {
  const part = hold(room, peer, kind, position, radians);
  peer.release("left");
  room.advance(900);
  return part;
}

/** A plank on the ground at the origin, and another across it. Returns the lower first. */
export const cross = (room, peer, kind = "plank") => [
  lay(room, peer, kind, [0, 0.03, 0]),
  lay(room, peer, kind, [0, 0.09, 0], Math.PI / 2),
];

export function toolAt(peer, attachment, spot, orientation = DOWN) {
  const held = () => peer.view().entities.find((each) => each.attachment && holdersOf(peer, each.id).includes(peer.id));
  if (!held()) expect(peer.recallTool("right").ok).toBe(true);
  while (held().attachment !== attachment) peer.changeAttachment("right");
  const position = subtract(spot, rotate(peer.scene.kinds.get("tool").tool.tip, orientation));
  peer.track({ ...peer.body, right: { position, orientation } });
  return peer.use("right");
}

/** Leaves a new screw or nail in the left hand, with its point at `spot`. */
export function offer(peer, kind, spot, orientation = DOWN) {
  const fastener = take(peer, "left", `${kind}-stack`);
  peer.track({ ...peer.body, left: { position: add(spot, rotate([0, 0, 0.045], orientation)), orientation } });
  return fastener;
}

export function nail(room, peer, spot, orientation = DOWN) {
  const fastener = offer(peer, "nail", spot, orientation);
  expect(peer.use("left")).toEqual({ ok: true, entity: fastener });
  expect(toolAt(peer, "hammer", spot, orientation)).toEqual({ ok: true, entity: fastener });
  room.advance(900);
  return fastener;
}

export const joinsOf = (peer) => structuredClone(peer.view().fasteners.filter(({ driven }) => driven));
