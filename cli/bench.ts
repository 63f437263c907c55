import { botMotion } from "../lab/bench/bot-motion.ts";
import { type Fidelity, fidelityOf } from "../lab/bench/fidelity.ts";
import type { Motion } from "../lab/bench/motion.ts";
import { readMotion } from "../lab/bench/motion-file.ts";
import { fidelityTable } from "../lab/bench/table.ts";
import { showMotion } from "../lab/bench/two-peers.ts";
import { networks } from "../modules/emulation/networks.ts";
import { PACKET_OVERHEAD_BYTES } from "../peer/pose/traffic.ts";

const BOTS_NOTE = "No recording was given, so this is the bots' motion, which is not like a person's.";
const LEGEND = `Errors are mean / p95, against the true pose at that instant, drawn at 72 Hz over a simulated link.
Roughness is the shown hands' RMS acceleration over the real hands'. Bytes are payload plus ${PACKET_OVERHEAD_BYTES} a packet.`;

export async function bench(paths: string[], { seed, json }: { seed: number; json?: boolean }): Promise<void> {
  const usesBots = paths.length === 0;
  const motions: Motion[] = usesBots ? await botMotion() : [];
  for (const path of paths) motions.push(await readMotion(path));
  if (usesBots) (json ? console.error : console.log)(`${BOTS_NOTE}\n`);

  const results: Record<string, Fidelity & { recordings: (Fidelity & { name: string })[] }> = {};
  for (const [name, network] of Object.entries(networks)) {
    const showings = await Promise.all(motions.map((motion) => showMotion(motion, { network, seed })));
    const each = showings.map((showing) => ({ name: showing.motion.name, ...fidelityOf([showing]) }));
    const all = fidelityOf(showings);
    results[name] = { ...all, recordings: each };
    const rows = each.map((fidelity): [string, Fidelity] => [fidelity.name, fidelity]);
    if (!json) console.log(`${fidelityTable(name, each.length > 1 ? [...rows, ["all", all]] : rows)}\n`);
  }
  console.log(
    json ? JSON.stringify({ motion: usesBots ? "bots" : "recordings", seed, networks: results }, null, 2) : LEGEND,
  );
}
