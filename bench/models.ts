import { max, mean } from "simple-statistics";
import { accuracyOf, type Drawn } from "../lab/bench/fidelity.ts";
import { type Motion, type Posture, postureAt } from "../lab/bench/motion.ts";
import { play, shownIn, WARM_UP_MS } from "../lab/bench/playback.ts";
import { drawTimesFor } from "../lab/bench/two-peers.ts";
import { openSimulation } from "../lab/simulate.ts";
import { type Network, networks } from "../modules/emulation/networks.ts";
import { limits } from "../peer/limits.ts";
import { HANDS } from "../peer/types.ts";
import { MODEL_BYTES, modelShareOf, writeModelScene } from "./model-scene.ts";
import { scoped } from "./real/cast.ts";
import { printTable, type Section, type Target } from "./section.ts";

const { transatlantic, poor } = networks;
const SEEDS = [1, 2, 3];
const GIVE_UP_MS = 1_200_000;
/** The link changes this long after the start, times the seed. */
const CHANGE_MS = 5_000;
/** Less than the quickest download takes. */
const WATCHED_MS = 25_000;

const withDelay = (delayMs: number): Network => ({ ...transatlantic, delayMs });

const DOWNLOADS: [name: string, mostSeconds: number, network: Network, later?: Network][] = [
  ["transatlantic", 60, transatlantic],
  ["whose delay rises by 25 ms", 60, transatlantic, withDelay(70)],
  ["whose round trip rises to 2 s", 60, transatlantic, withDelay(1_000)],
  ["whose delay falls from 300 ms", 60, withDelay(300), transatlantic],
  ["with a round trip of 2 s", 60, withDelay(1_000)],
  ["with 5% lost, in bursts of ten", 60, { ...transatlantic, loss: 0.05, burst: 10 }],
  ["poor", 600, poor],
  ["with ±100 ms of jitter", 600, { ...poor, jitterMs: 100 }],
  ["with 20% lost", 600, { ...poor, loss: 0.2 }],
];

interface Link {
  name: string;
  network: Network;
  /** A packet lost on the way to or from the server holds up all behind it, so there the target does not apply. */
  isForwarded?: boolean;
}

const LINKS: Link[] = [
  { name: "transatlantic", network: transatlantic },
  ...[4_000, 1_000, 256].map((kbps) => ({ name: `at ${kbps} kbit/s`, network: { ...transatlantic, kbps } })),
  { name: "through the server", network: transatlantic, isForwarded: true },
  { name: "poor", network: poor },
];

/** How long a joiner waits for the largest model, and what that does to the hands of whoever sends it. */
export const models: Section = ({ motions }) =>
  scoped(async (defer) => {
    const scene = await writeModelScene(defer);
    return [...(await downloadTimes(scene)), ...(await handErrors(scene, motions))];
  });

async function downloadTimes(scene: string): Promise<Target[]> {
  const rows = [["16 MB", "Mean, s", "Longest, s"]];
  const targets: Target[] = [];
  for (const [name, most, network, later] of DOWNLOADS) {
    const seconds: number[] = [];
    for (const seed of SEEDS) {
      const room = await openSimulation({ scene, network, seed });
      const [source, joiner] = [room.join(), room.join({ scene: null })];
      room.advance(seed * CHANGE_MS);
      if (later) room.setLink(source, joiner, later);
      while (modelShareOf(joiner) < 1 && room.now < GIVE_UP_MS) room.advance(100);
      seconds.push(room.now / 1000);
    }
    rows.push([name, mean(seconds).toFixed(0), max(seconds).toFixed(0)]);
    targets.push({ what: `16 MB, ${name}`, measured: max(seconds), most, unit: "s" });
  }
  printTable(rows);
  return targets;
}

async function handErrors(scene: string, motions: Motion[]): Promise<Target[]> {
  const rows = [["Mean hand error, cm", "No download", "During one", "The model's kbit/s"]];
  const targets: Target[] = [];
  for (const link of LINKS) {
    const { name } = link;
    const without = await watch(scene, link, motions, false);
    const during = await watch(scene, link, motions, true);
    rows.push([name, without.errorCm.toFixed(2), during.errorCm.toFixed(2), during.kbps.toFixed(0)]);
    const measured = during.errorCm / without.errorCm;
    if (!link.isForwarded)
      targets.push({ what: `hand error during a download, ${name}`, measured, most: 1.05, unit: "times" });
  }
  printTable(rows);
  return targets;
}

async function watch(scene: string, { network, isForwarded }: Link, motions: Motion[], isDownloading: boolean) {
  const drawn: Drawn[] = [];
  const rates: number[] = [];
  for (const [seed, motion] of motions.entries()) {
    const room = await openSimulation({ scene, network, seed });
    const [source, watcher] = [room.join(), room.join(isDownloading ? { scene: null } : {})];
    room.setDirect(source, watcher, !isForwarded);
    watcher.setAura({ focus: limits.coordinateMetres });
    source.track(postureAt(motion, 0));
    room.advance(WARM_UP_MS);
    const [shown, shareBefore]: [Posture[], number] = [[], modelShareOf(watcher)];
    const drawsMs = drawTimesFor(motion, seed).filter((atMs) => atMs < WATCHED_MS);
    play(room, [{ peer: source, motion }], drawsMs, (atMs) => shown.push(shownIn(watcher.view(), source.id, atMs)));
    drawn.push({ motion, shown });
    rates.push((8 * MODEL_BYTES * (modelShareOf(watcher) - shareBefore)) / (room.now - WARM_UP_MS));
  }
  return { errorCm: accuracyOf(drawn, HANDS).positionCm.mean, kbps: mean(rates) };
}
