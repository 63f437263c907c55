import { sum } from "simple-statistics";
import type { Measures } from "../../lab/bench/measures.ts";
import { durationOf, type Recording } from "../../lab/bench/recording.ts";
import { measuresTable } from "../../lab/bench/table.ts";
import { showRecording } from "../../lab/bench/two-peers.ts";
import { type NetworkName, networks } from "../../peer/network/networks.ts";
import { PACKET_OVERHEAD_BYTES } from "../../peer/streams/traffic.ts";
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

type Row = [name: string, measures: Measures];

/** Joinery and networked-aframe, on the same motion, links and frames. */
export const rival: Section = async ({ recordings, plots }) => {
  const naf = await NetworkedAframe.open();
  try {
    console.log(`NAF is networked-aframe, in Chromium ${naf.chromiumVersion}. Errors are mean / p95.\n`);
    const broadcasts = new Map<string, Broadcast[]>();
    for (const [name, settings] of Object.entries(SETTINGS)) {
      const each: Broadcast[] = [];
      for (const recording of recordings) each.push(await naf.broadcast(recording, settings));
      broadcasts.set(name, each);
    }
    const tables = new Map<NetworkName, Row[]>();
    for (const network of Object.keys(networks) as NetworkName[]) {
      const ours = (recording: Recording, seed: number) => showRecording(recording, { network, seed });
      const rows: Row[] = [["Joinery", await measureAll(recordings, ours)]];
      for (const [name, each] of broadcasts) {
        const theirs = (recording: Recording, seed: number) =>
          naf.show(nth(each, recordings.indexOf(recording)), SETTINGS[name] ?? {}, { network, seed });
        rows.push([name, await measureAll(recordings, theirs)]);
      }
      console.log(`${measuresTable(network, rows)}\n`);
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
    const ms = sum(each.map(({ recording }) => durationOf(recording)));
    const kilobytesPerSecond = (sum(sizes) + PACKET_OVERHEAD_BYTES * sizes.length) / ms;
    const figures = [(1000 * sizes.length) / ms, sum(sizes) / sizes.length, kilobytesPerSecond];
    return [name, ...figures.map((figure) => figure.toFixed(1))];
  });
  printTable([["Without easyrtc's pieces", "Updates/s", "Bytes of JSON", "kB/s"], ...rows]);
}

function targetsOf(ours: Measures, defaults: Measures, onPoor: Measures): Target[] {
  const errorOf = ({ hands }: Measures): number => hands.positionCm.mean;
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
