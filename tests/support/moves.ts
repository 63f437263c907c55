import { expect } from "vitest";
import { openSimulation } from "../../lab/simulate.ts";
import { FRAME_MS } from "../../peer/host.ts";
import { add, mix, subtract, toWorld, UNTURNED } from "../../peer/math.ts";

// A person's moves in a simulated room, made only of the calls that input devices make.

/** Delay, loss, reordering and duplication, all well past what the named networks have. */
export const ROUGH = { delayMs: 70, jitterMs: 40, loss: 0.1, duplication: 0.05 };
/** Long enough for anything said to have arrived, and for anything dropped to lie still. */
export const SETTLE_MS = 2_800;

/** `a`, `b` and `c` are the first three of `peers`. */
export async function roomOf(count, { scene = "archway", network = "transatlantic", seed = 1 } = {}) {
  const room = await openSimulation({ scene, network, seed });
  const peers = Array.from({ length: count }, () => room.join());
  room.advance(2_000);
  const [a, b, c] = peers;
  return { room, peers, a, b, c };
}

export function entityOf(peer, idOrKind) {
  const { entities } = peer.view();
  return structuredClone(entities.find(({ id }) => id === idOrKind) ?? entities.find(({ kind }) => kind === idOrKind));
}
export const positionOf = (peer, idOrKind) => entityOf(peer, idOrKind).pose.position;
export const holdersOf = (peer, idOrKind) => entityOf(peer, idOrKind).holders.map((holder) => holder.peer);
export const placeOf = (peer, id) => structuredClone(peer.view().places.find((place) => place.id === id));
export const countOf = (peer, kind) => peer.view().entities.filter((entity) => entity.kind === kind).length;
export const avatarOf = (viewer, peer) => viewer.view().avatars.find(({ id }) => id === peer.id);
export const linkTo = (from, to) => from.status().links.find(({ peer }) => peer === to.id);
export const refusal = (reason) => ({ ok: false, reason });

export function put(peer, hand, position) {
  peer.track({ ...peer.body, [hand]: { position, orientation: UNTURNED } });
}

/** Returns the id of what was taken. */
export function take(peer, hand, idOrKind, grip = 0) {
  put(peer, hand, entityOf(peer, idOrKind).grips[grip]);
  const outcome = peer.grab(hand);
  expect(outcome).toMatchObject({ ok: true });
  return outcome.entity;
}

export function watch(room, ms, eachFrame) {
  for (let elapsed = 0; elapsed < ms; elapsed += FRAME_MS) {
    room.advance(FRAME_MS);
    eachFrame(elapsed + FRAME_MS);
  }
}

/** Returns how long it took. */
export function until(room, condition, limitMs = 10_000) {
  const startMs = room.now;
  while (!condition()) {
    if (room.now - startMs > limitMs) throw new Error(`still false after ${limitMs} ms: ${condition}`);
    room.advance(FRAME_MS / 4);
  }
  return room.now - startMs;
}

/** Moves each `[peer, hand, to]` there at a steady speed, all at once. */
export function sweep(room, moves, ms, eachFrame = () => {}) {
  const starts = moves.map(([peer, hand]) => peer.body[hand].position);
  watch(room, ms, (elapsed) => {
    for (const [index, [peer, hand, to]] of moves.entries())
      put(peer, hand, mix(starts[index], to, Math.min(1, elapsed / ms)));
    eachFrame();
  });
}

export function expectAgreement(room, peers) {
  room.advance(SETTLE_MS);
  expect(peers.map((peer) => peer.digest())).toEqual(peers.map(() => peers[0].digest()));
}

export function partition(room, side, otherSide, network = "down") {
  for (const a of side) for (const b of otherSide) room.setLink(a, b, network);
}

export function noticesOf(peer) {
  const notices = [];
  peer.on("notice", (notice) => notices.push(notice));
  return notices;
}

/** Two take a beam from its stack and hold it level over open ground, `a` at x = 5 and `b` at x = 6.5. */
export function liftBeam(room, a, b) {
  const beam = take(a, "left", "beam-stack");
  room.advance(600);
  take(b, "left", beam, 1);
  room.advance(600);
  sweep(
    room,
    [
      [a, "left", [5, 1, 5]],
      [b, "left", [6.5, 1, 5]],
    ],
    7_000,
  );
  room.advance(800);
  return beam;
}

/** Leaves `holder` keeping a part in its place with the left hand. `helper` carries the far end of a heavy one. */
export function seat(room, holder, helper, placeId, source = `${placeOf(holder, placeId).kind}-stack`) {
  const { kind, pose } = placeOf(holder, placeId);
  const { grips, heavy } = holder.scene.kinds.get(kind);
  const part = take(holder, "left", source);
  room.advance(600);
  if (heavy) {
    take(helper, "left", part, 1);
    room.advance(600);
    put(helper, "left", toWorld(pose, grips[1]));
  }
  put(holder, "left", toWorld(pose, grips[0]));
  room.advance(1_200);
  if (heavy) helper.release("left");
  room.advance(600);
  expect(placeOf(holder, placeId).part).toBe(part);
  return part;
}

/** Takes the tool in the right hand if need be, and works it at a point. */
export function work(peer, attachment, point) {
  if (!holdersOf(peer, "tool").includes(peer.id)) take(peer, "right", "tool");
  while (entityOf(peer, "tool").attachment !== attachment) expect(peer.changeAttachment("right").ok).toBe(true);
  put(peer, "right", subtract(point.pose.position, peer.scene.kinds.get("tool").tool.tip));
  return peer.use("right");
}

export function insert(room, peer, point) {
  const fastener = take(peer, "left", `${point.fastener}-stack`);
  put(peer, "left", add(point.pose.position, [0, 0.02, 0]));
  room.advance(600);
  return fastener;
}

/** Drills, inserts and drives one point. Returns the fastener's id. */
export function fasten(room, fixer, point) {
  if (point.next === "drill") expect(work(fixer, "drill", point).ok).toBe(true);
  const fastener = insert(room, fixer, point);
  expect(work(fixer, point.fastener === "screw" ? "screwdriver" : "hammer", point).ok).toBe(true);
  room.advance(600);
  return fastener;
}

/** Returns the id of the part in each place. */
export function build(room, holder, fixer, placeIds) {
  return placeIds.map((id) => {
    const part = seat(room, holder, fixer, id);
    for (const point of placeOf(fixer, id).points) fasten(room, fixer, point);
    return part;
  });
}

export const UP_TO_THE_BEAM = ["foot-1", "foot-2", "post-1", "post-2", "joiner-1", "joiner-2"];
