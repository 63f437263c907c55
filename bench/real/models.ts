import { setTimeout } from "node:timers/promises";
import { accuracyOf } from "../../lab/bench/fidelity.ts";
import { durationOf, type Motion } from "../../lab/bench/motion.ts";
import { networks } from "../../modules/emulation/networks.ts";
import { newRoomCode } from "../../peer/transport/link.ts";
import { HANDS } from "../../peer/types.ts";
import { writeModelScene } from "../model-scene.ts";
import { nth, printTable, type Section } from "../section.ts";
import { type Defer, scoped, startActor } from "./cast.ts";
import { sharedNowMs } from "./clock.ts";
import { hostsApart } from "./slow-link.ts";

/** For the direct link to open. */
const OPENING_MS = 8_000;
const WATCHED_MS = 20_000;
/** A download that takes longer is cut off, and its time is worked out from its rate. */
const LONGEST_MS = 120_000;

const { transatlantic, poor } = networks;
const LINKS = {
  transatlantic,
  "with no loss": { ...transatlantic, loss: 0 },
  "with no loss or jitter": { ...transatlantic, loss: 0, jitterMs: 0 },
  poor,
};

/** The largest model again, with real WebRTC, real time and a real slow link. */
export const realModels: Section = async ({ motions }) => {
  const rows = [["Real WebRTC", "16 MB, s", "Hands with no download, cm", "During one, cm"]];
  for (const [name, link] of Object.entries(LINKS)) {
    const run = (isDownloading: boolean) => scoped((defer) => visit(defer, link, nth(motions, 0), isDownloading));
    const [without, during] = [await run(false), await run(true)];
    rows.push([name, during.seconds, without.errorCm, during.errorCm]);
  }
  printTable(rows);
  return [];
};

async function visit(defer: Defer, link: Parameters<typeof hostsApart>[1], motion: Motion, isDownloading: boolean) {
  const { near, far } = await hostsApart(defer, link);
  const [source, joiner] = [startActor(defer, near), startActor(defer, far)];
  const [site, code] = [await source("serveScene", near.address, await writeModelScene(defer)), newRoomCode()];
  const sourceId = await source("join", `${site}?scene=${isDownloading ? "bench" : "plaza"}#${code}`);
  await joiner("join", `${site}#${code}`);
  const joinedMs = sharedNowMs();
  await joiner("focusOnEveryone");

  const timeDownload = async (): Promise<string> => {
    let share = 0;
    while (share < 1 && sharedNowMs() - joinedMs < LONGEST_MS)
      share = await setTimeout(250).then(() => joiner("modelShare"));
    return `${share < 1 ? "about " : ""}${((sharedNowMs() - joinedMs) / 1000 / share).toFixed(0)}`;
  };
  const [startMs, overMs] = [joinedMs + OPENING_MS, Math.min(WATCHED_MS, durationOf(motion))];
  const [seconds, shown] = await Promise.all([
    isDownloading ? timeDownload() : "",
    joiner("watch", sourceId, startMs, overMs),
    source("perform", [motion], startMs, overMs),
  ]);
  return { seconds, errorCm: accuracyOf([{ motion, shown }], HANDS).positionCm.mean.toFixed(2) };
}
