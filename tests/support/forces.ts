import { PALM_RADIUS } from "../../assembly/challenges/cube.ts";
import { openSimulation } from "../../lab/simulate.ts";
import { distance } from "../../peer/math.ts";
import { positionOf, put, sweep } from "./moves.ts";

/** The middle of the cube as it starts. */
export const CUBE_HEIGHT = 0.85;

/** Where a hand is when it presses `depth` into the cube's -X (-1) or +X (1) face. */
export const onFace = (side, depth, height = CUBE_HEIGHT) => [side * (0.25 + PALM_RADIUS - depth), height, 0];

/** Two peers, each with the right hand just short of opposite faces of the cube. */
export async function atTheCube(options = {}, joining = () => ({})) {
  const room = await openSimulation({ scene: "cube", network: "transatlantic", ...options });
  const [a, b] = [room.join(joining(room)), room.join(joining(room))];
  room.advance(2_000);
  put(a, "right", onFace(-1, -0.001));
  put(b, "right", onFace(1, -0.001));
  room.advance(1_000);
  return { room, a, b, peers: [a, b] };
}

export function pressTo(room, [a, b], depth, height, ms, eachFrame = undefined) {
  sweep(
    room,
    [
      [a, "right", onFace(-1, depth, height)],
      [b, "right", onFace(1, depth, height)],
    ],
    ms,
    eachFrame,
  );
}

export function lift(room, peers, height = 1.4, eachFrame = undefined) {
  pressTo(room, peers, 0.03, CUBE_HEIGHT, 300, eachFrame);
  pressTo(room, peers, 0.03, height, 1_500, eachFrame);
}

export const apart = (a, b, id = "cube") => distance(positionOf(a, id), positionOf(b, id));

/** Milliseconds until each peer shows the cube a millimetre from where it is now. */
export function timesToMove(room, peers, limitMs = 1_000) {
  const starts = peers.map((peer) => positionOf(peer, "cube"));
  const times = peers.map(() => Number.POSITIVE_INFINITY);
  for (let ms = 1; ms <= limitMs && !times.every(Number.isFinite); ms++) {
    room.advance(1);
    peers.forEach((peer, index) => {
      if (distance(positionOf(peer, "cube"), starts[index]) > 0.001) times[index] = Math.min(times[index], ms);
    });
  }
  return times;
}
