import { availableParallelism } from "node:os";
import { setTimeout } from "node:timers/promises";
import { median, sum } from "simple-statistics";
import { accuracyOf } from "../../lab/bench/fidelity.ts";
import { excerpt, type Motion, postureAt } from "../../lab/bench/motion.ts";
import { WARM_UP_MS } from "../../lab/bench/playback.ts";
import { add, flat, subtract } from "../../peer/math.ts";
import { EARSHOT } from "../../peer/session/link-choice.ts";
import { newRoomCode } from "../../peer/transport/link.ts";
import { HANDS } from "../../peer/types.ts";
import { PLAZA_RADIUS, recordedCrowd } from "../crowd.ts";
import { nth, printTable, type Section } from "../section.ts";
import { type Actor, type Defer, scoped, startActor } from "./cast.ts";
import { sharedNowMs } from "./clock.ts";

const SIZES = [16, 32, 48];
const PEERS_IN_A_PROCESS = 8;
const LONGEST_LINKING_MS = 30_000;
const LENGTH_MS = 10_000;
const HEADINGS = [
  "Peers",
  "Slowest to see all, s",
  "Direct within earshot",
  "Round trip, ms",
  "Hands, cm",
  "Cores busy",
];

/** Ever larger rooms over real WebRTC on loopback, every peer on this machine, until one fails. */
export const largestRoom: Section = async ({ motions }) => {
  const rows = [HEADINGS];
  for (const size of SIZES) {
    const crowd = withNeighbours(recordedCrowd(motions, size, PLAZA_RADIUS, LENGTH_MS), motions);
    try {
      rows.push(await scoped((defer) => runRoom(defer, crowd)));
      console.error(`Ran: ${rows.at(-1)?.join(", ")}`);
    } catch (error) {
      console.log(`A room of ${size} failed on ${availableParallelism()} cores: ${String(error)}\n`);
      break;
    }
  }
  printTable(rows);
  return [];
};

/** The first peer watches the last, who stands beside it and makes the same moves in a room of any size. */
function withNeighbours(crowd: Motion[], motions: Motion[]): Motion[] {
  const standing = (motion: Motion) => flat(postureAt(motion, 0).head.position);
  const watched = nth(motions, 0);
  const beside = subtract(add(standing(nth(crowd, 0)), [1.5, 0, 0]), standing(watched));
  return [...crowd.slice(0, -1), excerpt(watched, beside, 0)];
}

async function runRoom(defer: Defer, crowd: Motion[]): Promise<string[]> {
  const url = await startActor(defer)("serve", "127.0.0.1");
  const code = newRoomCode();
  const actors = Array.from({ length: crowd.length / PEERS_IN_A_PROCESS }, () => startActor(defer));
  const fromAll = async <Result>(ask: (actor: Actor, index: number) => Promise<Result>) => Promise.all(actors.map(ask));
  const allLinks = async () => (await fromAll((actor) => actor("links"))).flat(2);
  const inEarshot = async () => (await fromAll((actor) => actor("routesWithin", EARSHOT))).flat();

  let [lastId, slowestMs] = ["", 0];
  for (const [index, motion] of crowd.entries()) {
    const actor = nth(actors, Math.floor(index / PEERS_IN_A_PROCESS));
    const link = `${url}${index === 0 ? "?scene=plaza" : ""}#${code}`;
    const { id, seenMs } = await actor("joinAt", link, postureAt(motion, 0), index);
    if (seenMs > LONGEST_LINKING_MS) throw new Error(`peer ${index + 1} did not see all the others`);
    [lastId, slowestMs] = [id, Math.max(slowestMs, seenMs)];
  }
  const deadlineMs = sharedNowMs() + LONGEST_LINKING_MS;
  while (sharedNowMs() < deadlineMs && (await inEarshot()).some((route) => route !== "direct")) await setTimeout(500);
  const routes = await inEarshot();

  const startMs = sharedNowMs() + 2 * WARM_UP_MS;
  const processorMs = async () => sum(await fromAll((actor) => actor("processorMs")));
  const [shown, beforeMs] = await Promise.all([
    nth(actors, 0)("watch", lastId, startMs, LENGTH_MS),
    setTimeout(2 * WARM_UP_MS).then(processorMs),
    fromAll((actor, index) => {
      const parts = crowd.slice(index * PEERS_IN_A_PROCESS, (index + 1) * PEERS_IN_A_PROCESS);
      return actor("perform", parts, startMs, LENGTH_MS);
    }),
  ]);
  const cores = ((await processorMs()) - beforeMs) / (sharedNowMs() - startMs);
  const roundTripMs = median((await allLinks()).flatMap((link) => (link.isDistant ? [] : link.roundTripMs)));
  const { positionCm } = accuracyOf([{ motion: nth(crowd, crowd.length - 1), shown }], HANDS);
  return [
    `${crowd.length}`,
    (slowestMs / 1000).toFixed(1),
    `${routes.filter((route) => route === "direct").length} of ${routes.length}`,
    roundTripMs.toFixed(0),
    positionCm.mean.toFixed(2),
    cores.toFixed(2),
  ];
}
