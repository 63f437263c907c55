import { botMotion } from "../lab/bench/bot-motion.ts";
import { type Measures, measure } from "../lab/bench/measures.ts";
import type { Recording } from "../lab/bench/recording.ts";
import { readRecording } from "../lab/bench/recording-file.ts";
import { measuresTable } from "../lab/bench/table.ts";
import { showRecording } from "../lab/bench/two-peers.ts";
import { networks } from "../peer/network/networks.ts";
import { PACKET_OVERHEAD_BYTES } from "../peer/streams/traffic.ts";

const BOTS_NOTE = "No recording was given, so this is the bots' motion, which is not like a person's.";
const LEGEND = `Errors are mean / p95, against the true pose at that instant, drawn at 72 Hz over a simulated link.
Roughness is the shown hands' RMS acceleration over the real hands'. Bytes are payload plus ${PACKET_OVERHEAD_BYTES} a packet.`;

export async function bench(paths: string[], { seed, json }: { seed: number; json?: boolean }): Promise<void> {
  const usesBots = paths.length === 0;
  const recordings: Recording[] = usesBots ? await botMotion() : [];
  for (const path of paths) recordings.push(await readRecording(path));
  if (usesBots) (json ? console.error : console.log)(`${BOTS_NOTE}\n`);

  const results: Record<string, Measures & { recordings: (Measures & { name: string })[] }> = {};
  for (const [name, network] of Object.entries(networks)) {
    const showings = await Promise.all(recordings.map((recording) => showRecording(recording, { network, seed })));
    const each = showings.map((showing) => ({ name: showing.recording.name, ...measure([showing]) }));
    const all = measure(showings);
    results[name] = { ...all, recordings: each };
    const rows = each.map((measures): [string, Measures] => [measures.name, measures]);
    if (!json) console.log(`${measuresTable(name, each.length > 1 ? [...rows, ["all", all]] : rows)}\n`);
  }
  console.log(
    json ? JSON.stringify({ motion: usesBots ? "bots" : "recordings", seed, networks: results }, null, 2) : LEGEND,
  );
}
