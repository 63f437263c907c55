import { fork, spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { max, mean, quantile } from "simple-statistics";
import { startBot } from "../../assembly/bots/bot.ts";
import { type Motion, postureAt } from "../../lab/bench/motion.ts";
import { drawTimes, play, WARM_UP_MS } from "../../lab/bench/playback.ts";
import { openSimulation } from "../../lab/simulate.ts";
import { BASELINE, builtBaseline } from "../baseline.ts";
import { recordedCrowd } from "../crowd.ts";
import { take } from "../handling.ts";
import { nth, printTable, type Section } from "../section.ts";
import type { Replayed } from "./replay.ts";
import { type Tape, TapeRecorder } from "./tape.ts";

const PEERS = 16;
const FRAME_MS = 1000 / 90;
/** Everyone stands this close to the middle of the gazebo, and so gets the full rate on every link. */
const RADIUS = 2;
const LENGTH_MS = 20_000;
/** The compiler is still at work for about this long. */
const UNMEASURED_MS = 5_000;
const LONGEST_BUILD_MS = 3_600_000;

/**
 * One peer's work in each frame of a 90 Hz display, without drawing or the WebRTC stack. All that it receives in a
 * simulated room is taped, and then replayed in real time.
 */
export const frame: Section = async ({ motions, paths }) => {
  const tape = await tapeOnePeer(recordedCrowd(motions, PEERS, RADIUS, LENGTH_MS), await finishedGazebo());
  const { frames, pausesMs, sentBytes } = await replay(tape);
  if (sentBytes !== tape.sentBytes) throw new Error("the replayed peer did not do what the taped one did");

  const totalsMs = frames.map(({ receiving, loop, track, view }) => receiving + loop + track + view);
  const row = (name: string, valuesMs: number[]): string[] => [
    name,
    ...[mean(valuesMs), quantile(valuesMs, 0.99), max(valuesMs)].map((ms) => ms.toFixed(3)),
  ];
  const shares = (["receiving", "loop", "track", "view"] as const).map((share) =>
    row(
      share,
      frames.map((cost) => cost[share]),
    ),
  );
  const pauses = row(`${pausesMs.length} collector pauses`, pausesMs.length > 0 ? pausesMs : [0]);
  printTable([
    [`${frames.length} frames`, "Mean, ms", "p99, ms", "Longest, ms"],
    ...shares,
    row("all", totalsMs),
    pauses,
  ]);
  const most = FRAME_MS / 10;
  const before = measureBaseline(paths);
  const against = (what: string, measured: number, share: number) =>
    ({ what: `${what}, against ${BASELINE}`, measured, most: share, unit: "times" }) as const;
  return [
    against("the mean", mean(totalsMs) / before.meanMs, 1 / 3),
    against("the p99", quantile(totalsMs, 0.99) / before.p99Ms, 1 / 3),
    against("collections", pausesMs.length / before.collections, 1 / 10),
    { what: "work in a frame, mean", measured: mean(totalsMs), most, unit: "ms" },
    { what: "work in a frame, p99", measured: quantile(totalsMs, 0.99), most, unit: "ms" },
    { what: "the longest collector pause", measured: max([0, ...pausesMs]), most, unit: "ms" },
  ];
};

/** Its own copy of this section. */
function measureBaseline(paths: string[]): { meanMs: number; p99Ms: number; collections: number } {
  const line = ["bench/run.js", ...paths.map((path) => resolve(path)), "--only", "frame"];
  const { stdout, stderr } = spawnSync(process.execPath, line, { cwd: builtBaseline(), encoding: "utf8" });
  const [, meanMs, p99Ms, collections] = /\| all +\| ([\d.]+) +\| ([\d.]+).*\n\| (\d+) collector/.exec(stdout) ?? [];
  if (!collections) throw new Error(`the benchmark of ${BASELINE} failed: ${stdout}${stderr}`);
  console.log(`At ${BASELINE}: a mean of ${meanMs} ms, a p99 of ${p99Ms}, and ${collections} collector pauses.`);
  return { meanMs: Number(meanMs), p99Ms: Number(p99Ms), collections: Number(collections) };
}

async function finishedGazebo(): Promise<Uint8Array> {
  const room = await openSimulation({ scene: "gazebo" });
  const host = room.join();
  const bots = [host, room.join(), room.join()].map(startBot);
  while (host.view().progress.done < room.scene.places.size) {
    if (room.now > LONGEST_BUILD_MS) throw new Error("the bots did not finish the gazebo");
    room.advance(5_000);
  }
  for (const bot of bots) bot.stop();
  room.advance(5_000);
  return host.save();
}

async function tapeOnePeer(crowd: Motion[], saved: Uint8Array): Promise<Tape> {
  const room = await openSimulation({ scene: "gazebo", network: "transatlantic" });
  const recorder = new TapeRecorder();
  const subject = room.join({ saved, create: recorder.create });
  const others = crowd.slice(1).map((motion) => ({ motion, peer: room.join({ saved }) }));
  room.advance(WARM_UP_MS);
  // So that something has to be solved from a hand in every frame.
  take(nth(others, 0).peer, "tool");
  play(room, others, drawTimes(LENGTH_MS, 0, FRAME_MS), (atMs) => {
    const body = postureAt(nth(crowd, 0), atMs);
    recorder.note({ type: "draw", body });
    subject.track(body);
    subject.view();
  });
  return recorder.tape;
}

function replay(tape: Tape): Promise<Replayed> {
  const child = fork(new URL("replay.js", import.meta.url), { execArgv: [], serialization: "advanced" });
  child.send({ tape, measureFromMs: WARM_UP_MS + UNMEASURED_MS });
  return new Promise((done, reject) => {
    child.once("message", (replayed) => done(replayed as Replayed));
    child.once("close", (code) => reject(new Error(`the replay ended with status ${code}`)));
  });
}
