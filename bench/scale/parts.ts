import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { median } from "simple-statistics";
import type { Peer } from "../../assembly/api.ts";
import { type SimulatedRoom, simulate } from "../../lab/simulate.ts";
import { distance, FORWARD, type Quat, turnBetween, UNTURNED, type Vec3, yaw } from "../../peer/math.ts";
import { BASELINE, builtBaseline } from "../baseline.ts";
import { hold, lay, take } from "../handling.ts";
import { printTable, type Section } from "../section.ts";

const DOWN = turnBetween(FORWARD, [0, -1, 0]);
const FRAME_MS = 1000 / 60;

function timeOf(work: () => unknown): number {
  const startMs = performance.now();
  work();
  return performance.now() - startMs;
}

const medianOf = (count: number, measure: (turn: number) => number): number =>
  median(Array.from({ length: count }, (_, turn) => measure(turn)));

/** What work costs in a room that is full of parts, against one that has few. */
export const parts: Section = async () => {
  const [few, many] = await amongBlocks([100, 10_000]);
  const [small = 0, large = 0] = await holdingPlanks(simulate, [31, 301]);
  const baseline = await import(pathToFileURL(join(builtBaseline(), "dist/node/index.js")).href);
  const [before = 0] = await holdingPlanks(baseline.simulate, [301]);
  const names = ["a grab", "a release", "a recorded frame"];
  printTable([
    ["Milliseconds", "Small", "Large"],
    ...names.map((name, at) => [`${name} among 100 and 10,000`, ...[few, many].map((ms) => `${ms?.[at]?.toFixed(3)}`)]),
    ["a frame holding 31 and 301 planks", small.toFixed(2), large.toFixed(2)],
    [`the same at ${BASELINE}`, "", before.toFixed(2)],
  ]);
  const growth = (at: number): number => (many?.[at] ?? Number.NaN) / (few?.[at] ?? Number.NaN);
  return [
    ...names.map((name, at) => ({ what: `${name} among 10,000`, measured: growth(at), most: 3, unit: "times" })),
    { what: "a frame with 301 planks against 31", measured: large / small, most: 10, unit: "times" },
    { what: `the same against ${BASELINE}`, measured: large / before, most: 1 / 50, unit: "times" },
    { what: "a plank drawn from a pile of 200", measured: await changesOnDrawingAPlank(), most: 20, unit: "changes" },
  ];
};

/** For each count: a grab, a release, and a frame that is recorded while the tool moves. */
async function amongBlocks(counts: number[]): Promise<number[][]> {
  const peers: { room: SimulatedRoom; peer: Peer }[] = [];
  for (const count of counts) {
    const room = await simulate({ scene: "yard" });
    const peer = room.join();
    for (let index = 0; index < count; index++) {
      lay(peer, "block", [20 + 2 * (index % 100), 0.09, 20 + 2 * Math.floor(index / 100)]);
      if (index % 20 === 0) room.advance(100);
    }
    room.advance(30_000);
    peers.push({ room, peer });
  }
  // Afterwards, so that the compiler has done as much for the first as for the last.
  return peers.map(({ room, peer }) => {
    const spot = (turn: number): Vec3 => [1 + 0.001 * turn, 0.3, 1];
    const put = (position: Vec3): void => peer.track({ ...peer.body, right: { position, orientation: UNTURNED } });
    const [grabs, releases]: [number[], number[]] = [[], []];
    for (let turn = 0; turn < 101; turn++) {
      put(peer.view().entities.find(({ id }) => id === "tool")?.grips[0] ?? spot(0));
      grabs.push(timeOf(() => peer.grab("right")));
      put(spot(0));
      room.advance(700);
      releases.push(timeOf(() => peer.release("right")));
      room.advance(1_500);
    }
    take(peer, "tool");
    const recorder = peer.record(() => {});
    const frameMs = medianOf(301, (turn) => {
      put(spot(turn));
      return timeOf(() => room.advance(2 * FRAME_MS)) / 2;
    });
    recorder.stop();
    return [median(grabs), median(releases), frameMs];
  });
}

/** A frame, while a hand moves one end of a walkway of that many planks. */
async function holdingPlanks(open: typeof simulate, counts: number[]): Promise<number[]> {
  const room = await open({ scene: "yard" });
  const peer = room.join();
  const put = (hand: string, position: Vec3, orientation: Quat = UNTURNED): void =>
    peer.track({ ...peer.body, [hand]: { position, orientation } });
  const find = (id: string) => peer.view().entities.find((each) => each.id === id);
  const layPlank = (y: number, z: number): string => {
    const id = lay(peer, "plank", [10, y, z]);
    room.advance(300);
    return id;
  };
  const nail = (x: number, z: number): void => {
    hold(peer, "nail", [x, 0.125, z], DOWN);
    put("right", [x, 0.3, z + 0.06], DOWN);
    if (!peer.use("left").ok || !peer.use("right").ok) throw new Error("a nail did not go in");
    room.advance(150);
  };
  take(peer, "tool");
  while (find("tool")?.attachment !== "hammer") peer.changeAttachment("right");
  const first = layPlank(0.025, 10);
  const framesMs: number[] = [];
  for (let count = 3, z = 10.32; framesMs.length < counts.length; count += 2, z += 0.32) {
    layPlank(0.025, z);
    layPlank(0.065, z - 0.16);
    nail(10.4, z - 0.24);
    nail(9.6, z - 0.08);
    if (!counts.includes(count)) continue;
    const [x = 0, y = 0, end = 0] = find(first)?.grips[1] ?? [];
    put("left", [x, y, end]);
    peer.grab("left");
    const frame = (turn: number): void => {
      put("left", [x, y + 0.002 * (turn % 2), end]);
      room.advance(FRAME_MS);
      peer.view();
    };
    framesMs.push(medianOf(62, (turn) => timeOf(() => frame(turn + 1))));
    if (find(first)?.holders.length !== 1) throw new Error("the planks slipped");
    peer.release("left");
    room.advance(1_500);
  }
  return framesMs;
}

async function changesOnDrawingAPlank(): Promise<number> {
  const room = await simulate({ scene: "yard", network: "transatlantic" });
  const peer = room.join();
  const pile = Array.from({ length: 200 }, (_, index) => {
    const [layer, along] = [Math.floor(index / 4), 0.4 * ((index % 4) - 1.5)];
    const y = 0.03 + 0.04 * layer;
    const id =
      layer % 2 ? lay(peer, "plank", [10 + along, y, 10], yaw(Math.PI / 2)) : lay(peer, "plank", [10, y, 10 + along]);
    room.advance(300);
    return id;
  });
  room.join();
  room.advance(3_000);
  const top = () => peer.view().entities.find(({ id }) => id === pile.at(-1))?.pose.position ?? [0, 0, 0];
  const before = top();
  let changes = 0;
  peer.on("change", () => changes++);
  if (take(peer, pile[0] ?? "", 1) !== pile[0]) throw new Error("another plank was taken");
  peer.track({ ...peer.body, right: { position: [20, 1, 20], orientation: UNTURNED } });
  room.advance(10_000);
  if (before[1] < 1.9 || distance(before, top()) > 0.05) throw new Error("the pile did not stand");
  return changes;
}
