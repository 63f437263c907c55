import { max, quantile } from "simple-statistics";
import { DRAW_MS, WARM_UP_MS } from "../lab/bench/playback.ts";
import { openSimulation } from "../lab/simulate.ts";
import { networks } from "../modules/emulation/networks.ts";
import { seededRandom } from "../modules/emulation/random.ts";
import { showsToolHeld, toggleTool } from "./handling.ts";
import { printTable, type Section, type Target } from "./section.ts";

export const LOSSY = { ...networks.transatlantic, loss: 0.05 };
const EVENTS = 4_000;
const GIVE_UP_MS = 10_000;

/** From `grab` or `release` to the first frame in which another peer draws it. */
export const events: Section = async () => {
  const room = await openSimulation({ scene: "archway", network: LOSSY });
  const [actor, watcher] = [room.join(), room.join()];
  const random = seededRandom("events");
  room.advance(WARM_UP_MS);
  const delaysMs = Array.from({ length: EVENTS }, (_, index) => {
    room.advance(200 + 600 * random());
    const startMs = room.now;
    toggleTool(actor);
    room.advance(DRAW_MS * random());
    while (showsToolHeld(watcher) !== (index % 2 === 0)) {
      if (room.now - startMs > GIVE_UP_MS) throw new Error("a grab or release was never shown");
      room.advance(DRAW_MS);
    }
    return room.now - startMs;
  });
  return [reportDelays(delaysMs)];
};

export function reportDelays(delaysMs: number[]): Target {
  const figures = [...quantile(delaysMs, [0.5, 0.95, 0.99]), max(delaysMs)];
  printTable([
    ["Grabs and releases", "Median, ms", "p95, ms", "p99, ms", "Longest, ms"],
    [delaysMs.length, ...figures].map((figure) => figure.toFixed(0)),
  ]);
  return { what: "a grab or release shown, p99", measured: quantile(delaysMs, 0.99), most: 100, unit: "ms" };
}
