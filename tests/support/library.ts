import { simulateRoom } from "../../lab/simulate-room.ts";

export const at = (x, y = 0, z = 0) => ({ position: [x, y, z], orientation: [0, 0, 0, 1] });
export const turned = (x, y, z, radians) => ({
  position: [x, y, z],
  orientation: [0, Math.sin(radians / 2), 0, Math.cos(radians / 2)],
});
export const apart = (a, b) => Math.hypot(...a.position.map((each, axis) => each - b.position[axis]));
export const handAt = (room, pose) => room.track({ head: at(pose.position[0], 1.6, 0.4), right: pose });

/** Rooms that have met. `poor` has 100 ± 30 ms of delay and 5% loss. */
export async function meeting(count, { network = "poor", seed = 1, modules = [] } = {}) {
  const sim = await simulateRoom({ network, seed });
  const rooms = Array.from({ length: count }, (_, index) => sim.join({ clockOffsetMs: 7_000 * index, modules }));
  const allMet = () => rooms.every((room) => [...room.participants()].length === count - 1);
  sim.until(allMet);
  sim.advance(2_000);
  const setLinks = (room, link) => {
    for (const other of rooms) if (other !== room) sim.setLink(room, other, link);
  };
  return {
    sim,
    rooms,
    cutOff: (room) => setLinks(room, "down"),
    reconnect: (room) => setLinks(room, network),
    /** Until they agree, and then until all glides have ended. */
    agree(among = rooms) {
      for (let round = 0; round < 2; round++) {
        sim.until(() => new Set(among.map((room) => room.digest())).size === 1);
        sim.advance(600);
      }
    },
    /** Calls `step` at 72 Hz, with the time so far. */
    play(ms, step) {
      for (let elapsedMs = 0; elapsedMs < ms; elapsedMs += 1000 / 72) {
        step(elapsedMs);
        sim.advance(1000 / 72);
      }
    },
  };
}
