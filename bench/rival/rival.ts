import { sum } from "simple-statistics";
import type { Fidelity } from "../../lab/bench/fidelity.ts";
import { durationOf, type Motion } from "../../lab/bench/motion.ts";
import { fidelityTable } from "../../lab/bench/table.ts";
import { showMotion } from "../../lab/bench/two-peers.ts";
import { type NetworkName, networks } from "../../modules/emulation/networks.ts";
import { PACKET_OVERHEAD_BYTES } from "../../peer/pose/traffic.ts";
import { plotContenders } from "../plots.ts";
import { measureAll, nth, printTable, type Section, type Target } from "../section.ts";
import { type Broadcast, NetworkedAframe } from "./networked-aframe.ts";
import type { Settings } from "./page.ts";

/** It sends only on a frame, and waits a whole interval after each, so it always falls short of its `updateRate`. */
const SETTINGS: Record<string, Settings> = {
  "NAF, defaults": {},
  "NAF, our rate, 30 ms buffer": { updateRate: 71, bufferMs: 30 },
  "NAF, every frame, 15 ms buffer": { updateRate: 1_000, bufferMs: 15 },
  "NAF, every frame, no buffer": { updateRate: 1_000, useLerp: false },
};

type Row = [name: string, fidelity: Fidelity];

/** Joinery and networked-aframe, on the same motion, links and frames. */
export const rival: Section = async ({ motions, plots }) => {
  const naf = await NetworkedAframe.open();
  try {
    console.log(`NAF is networked-aframe, in Chromium ${naf.chromiumVersion}. Errors are mean / p95.\n`);
    const broadcasts = new Map<string, Broadcast[]>();
    for (const [name, settings] of Object.entries(SETTINGS)) {
      const each: Broadcast[] = [];
      for (const motion of motions) each.push(await naf.broadcast(motion, settings));
      broadcasts.set(name, each);
    }
    const tables = new Map<NetworkName, Row[]>();
    for (const network of Object.keys(networks) as NetworkName[]) {
      const ours = (motion: Motion, seed: number) => showMotion(motion, { network, seed });
      const rows: Row[] = [["Joinery", await measureAll(motions, ours)]];
      for (const [name, each] of broadcasts) {
        const theirs = (motion: Motion, seed: number) =>
          naf.show(nth(each, motions.indexOf(motion)), SETTINGS[name] ?? {}, { network, seed });
        rows.push([name, await measureAll(motions, theirs)]);
      }
      console.log(`${fidelityTable(network, rows)}\n`);
      tables.set(network, rows);
    }
    printBareCosts(broadcasts);
    const transatlantic = tables.get("transatlantic") ?? [];
    if (plots) await plotContenders(plots, transatlantic.map(contenderOf));
    return targetsOf(nth(transatlantic, 0)[1], nth(transatlantic, 1)[1], nth(tables.get("poor") ?? [], 0)[1]);
  } finally {
    await naf.close();
  }
};

const contenderOf = ([name, { hands, roughness, bytesPerSecond }]: Row, index: number) => ({
  name,
  isOurs: index === 0,
  errorCm: hands.positionCm.mean,
  roughness: roughness ?? 0,
  kilobytesPerSecond: bytesPerSecond / 1000,
});

/** The least that any adapter could spend on the same JSON. */
function printBareCosts(broadcasts: Map<string, Broadcast[]>): void {
  const rows = [...broadcasts].map(([name, each]) => {
    const sizes = each.flatMap(({ updates }) => updates.map(({ json }) => json.length));
    const ms = sum(each.map(({ motion }) => durationOf(motion)));
    const kilobytesPerSecond = (sum(sizes) + PACKET_OVERHEAD_BYTES * sizes.length) / ms;
    const figures = [(1000 * sizes.length) / ms, sum(sizes) / sizes.length, kilobytesPerSecond];
    return [name, ...figures.map((figure) => figure.toFixed(1))];
  });
  printTable([["Without easyrtc's pieces", "Updates/s", "Bytes of JSON", "kB/s"], ...rows]);
}

function targetsOf(ours: Fidelity, defaults: Fidelity, onPoor: Fidelity): Target[] {
  const errorOf = ({ hands }: Fidelity): number => hands.positionCm.mean;
  const kilobytes = ours.bytesPerSecond / 1000;
  return [
    { what: "hand error, against a fifth of NAF's", measured: errorOf(ours), most: errorOf(defaults) / 5, unit: "cm" },
    { what: "roughness", measured: ours.roughness ?? 0, most: 2.2, unit: "" },
    { what: "bytes", measured: kilobytes, most: 6, unit: "kB/s" },
    {
      what: "bytes, against a quarter of NAF's",
      measured: kilobytes,
      most: defaults.bytesPerSecond / 4000,
      unit: "kB/s",
    },
    { what: "hand error on poor", measured: errorOf(onPoor), most: 2.1, unit: "cm" },
  ];
}
