import { fidelityOf } from "../lab/bench/fidelity.ts";
import { postureAt, postureOf } from "../lab/bench/motion.ts";
import { drawTimes } from "../lab/bench/playback.ts";
import { showMotion } from "../lab/bench/two-peers.ts";
import { seededRandom } from "../modules/emulation/random.ts";
import { add } from "../peer/math.ts";
import { nth, printTable, type Section } from "./section.ts";

const REST_MS = 60_000;

/** One pose, tracked in every frame: exactly, and with a tracker's noise. */
export const rest: Section = async ({ motions }) => {
  const still = postureAt(nth(motions, 0), 0);
  const random = seededRandom("tracker");
  const rows = [["At rest", "Packets/s", "kB/s"]];
  const targets = [];
  for (const noiseMm of [0, 0.2]) {
    const noise = (): number => ((2 * random() - 1) * noiseMm) / 1000;
    const postures = drawTimes(REST_MS, 0).map((atMs) =>
      postureOf(atMs, (part) => ({ ...still[part], position: add(still[part].position, [noise(), noise(), noise()]) })),
    );
    const name = noiseMm === 0 ? "exactly still" : `with ±${noiseMm} mm of noise`;
    const showing = await showMotion({ name, postures }, { network: "transatlantic", seed: 1 });
    const { packetsPerSecond, bytesPerSecond } = fidelityOf([showing]);
    rows.push([name, packetsPerSecond.toFixed(1), (bytesPerSecond / 1000).toFixed(2)]);
    targets.push({ what: `bytes at rest, ${name}`, measured: bytesPerSecond / 1000, most: 0.6, unit: "kB/s" });
  }
  printTable(rows);
  return targets;
};
