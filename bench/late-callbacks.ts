import type { Fidelity } from "../lab/bench/fidelity.ts";
import { showMotion } from "../lab/bench/two-peers.ts";
import { seededRandom } from "../modules/emulation/random.ts";
import { measureAll, printTable, type Section } from "./section.ts";

const LATEST_MS = 8;

/** A page reads its poses when its callback runs, which is a little after they were true, and never by the same amount. */
export const lateCallbacks: Section = async ({ motions }) => {
  const measure = (latestMs: number, hidesAge: boolean): Promise<Fidelity> =>
    measureAll(motions, (motion, seed) => {
      const random = seededRandom(`lateness ${seed}`);
      const lateness = { nextMs: () => latestMs * random(), hidesAge };
      return showMotion(motion, { network: "transatlantic", seed, lateness });
    });
  const [prompt, late, unstamped] = [
    await measure(0, false),
    await measure(LATEST_MS, false),
    await measure(LATEST_MS, true),
  ];
  const row = (name: string, { hands, roughness }: Fidelity) => [
    name,
    hands.positionCm.mean.toFixed(3),
    `${roughness?.toFixed(2)}`,
  ];
  printTable([
    ["Callbacks", "Hand error, cm", "Roughness"],
    row("On time", prompt),
    row(`0 to ${LATEST_MS} ms late`, late),
    row("As late, and stamped when they run", unstamped),
  ]);
  return [
    {
      what: "hand error, late over on time",
      measured: late.hands.positionCm.mean / prompt.hands.positionCm.mean,
      most: 1.1,
      unit: "",
    },
    {
      what: "roughness, late over on time",
      measured: (late.roughness ?? 0) / (prompt.roughness ?? 1),
      most: 1.1,
      unit: "",
    },
  ];
};
