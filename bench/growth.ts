import type { Peer } from "../assembly/api.ts";
import { startBot } from "../assembly/bots/bot.ts";
import { readScene } from "../assembly/scene/scene.ts";
import { chanceFrom } from "../lab/faults/chance.ts";
import { builtInScene } from "../lab/scene-file.ts";
import { openSimulation, type Simulation } from "../lab/simulate.ts";
import { FRAME_MS } from "../peer/host.ts";
import { mix, UNTURNED, type Vec3 } from "../peer/math.ts";

// How a room's cost grows with time spent in it, and with what is built in it. Needs --expose-gc.

const HOUR_MS = 3_600_000;

const put = (peer: Peer, position: Vec3): void =>
  peer.track({ ...peer.body, right: { position, orientation: UNTURNED } });
const gripOf = (peer: Peer, id: string): Vec3 =>
  peer.view().entities.find((entity) => entity.id === id)?.grips[0] ?? [0, 0, 0];

function memoryMb(): number {
  if (!globalThis.gc) throw new Error("Run this with node --expose-gc, as `npm run bench:growth` does.");
  globalThis.gc();
  const { heapUsed, external } = process.memoryUsage();
  return (heapUsed + external) / 2 ** 20;
}

/** Three peers pass the tool and three parts from hand to hand, and drop one in three. */
async function soak(): Promise<boolean> {
  const room = await openSimulation({ scene: "gazebo", network: "transatlantic" });
  const chance = chanceFrom("soak");
  const first = room.join();
  const peers = [first, room.join(), room.join()];
  const things = ["tool"];
  for (const stack of ["plank-stack", "joiner-stack", "screw-stack"]) {
    put(first, gripOf(first, stack));
    const outcome = first.grab("right");
    if (outcome.ok) things.push(outcome.entity);
    first.release("right");
  }
  let passes = 0;
  const passUntil = (endMs: number): void => {
    while (room.now < endMs) {
      const peer = chance.pick(peers) ?? first;
      peer.release("right");
      const from = gripOf(peer, chance.pick(things) ?? "tool");
      const to: Vec3 = [chance.between(6, 9), 1.2, chance.between(6, 9)];
      put(peer, from);
      if (peer.grab("right").ok) passes++;
      for (let frame = 1; frame <= 60; frame++) {
        put(peer, mix(from, to, frame / 60));
        room.advance(FRAME_MS);
      }
      room.advance(200);
      if (chance.of(1 / 3)) peer.release("right");
      room.advance(1_500);
    }
  };

  console.log(
    "| After | Takes | Saved room (bytes) | Largest since the last row | Memory (MB) |\n| --- | --- | --- | --- | --- |",
  );
  const rows = [HOUR_MS / 6, ...Array.from({ length: 8 }, (_, hour) => (hour + 1) * HOUR_MS)].map((endMs) => {
    let largest = 0;
    while (room.now < endMs) {
      passUntil(Math.min(endMs, room.now + 60_000));
      largest = Math.max(largest, first.save().length);
    }
    const row = { bytes: first.save().length, largest, megabytes: memoryMb() };
    console.log(`| ${endMs / 60_000} min | ${passes} | ${row.bytes} | ${largest} | ${row.megabytes.toFixed(1)} |`);
    return row;
  });
  const growth = Math.max(...rows.map(({ largest }) => largest)) / (rows[0]?.bytes ?? 0);
  const creep = (rows.at(-1)?.megabytes ?? 0) / (rows[1]?.megabytes ?? 0);
  console.log(`\nThe room was at most ${growth.toFixed(2)} times its size at ten minutes (target 2).`);
  console.log(`Memory after eight hours was ${creep.toFixed(2)} times that after one (target 1.05).\n`);
  return growth <= 2 && creep <= 1.05;
}

/** The gazebo's plan, `copies` times over, on a ring round its stacks. */
function gazebos(copies: number) {
  const file = JSON.parse(builtInScene("gazebo").text);
  const plan = Array.from({ length: copies }, (_, copy) => {
    const angle = (2 * Math.PI * copy) / copies;
    const centre = [9 * Math.sin(angle), 0, 9 * Math.cos(angle)];
    const renamed = JSON.parse(JSON.stringify(file.plan).replaceAll("-{i", `-${copy}-{i`));
    return renamed.map((place: { position: Vec3; repeat: object }) => ({
      ...place,
      position: place.position.map((metres, axis) => metres + (centre[axis] ?? 0)),
      repeat: { ...place.repeat, centre },
    }));
  });
  return readScene({ ...file, plan: plan.flat() });
}

async function builtRoom(copies: number): Promise<{ room: Simulation; host: Peer }> {
  const room = await openSimulation({ scene: "gazebo" });
  const scene = gazebos(copies);
  const [host, ...helpers] = [room.join({ scene }), room.join({ scene }), room.join({ scene })];
  const bots = [host, ...helpers].map(startBot);
  while (host.view().progress.done < scene.places.size) {
    if (room.now > copies * HOUR_MS) throw new Error("The bots did not finish the room to be joined.");
    room.advance(5_000);
  }
  for (const bot of bots) bot.stop();
  for (const helper of helpers) helper.leave();
  room.advance(5_000);
  return { room, host };
}

/** The bytes sent to an invited peer, and the processor time at both ends until it shows the room: a median of 15. */
async function joinCost(copies: number): Promise<{ bytes: number; ms: number }> {
  const { room, host } = await builtRoom(copies);
  const costs = Array.from({ length: 15 }, () => {
    const sent = room.traffic(host).reliable.bytes;
    const started = process.cpuUsage();
    const joiner = room.join({ scene: null });
    while (joiner.view().entities.length < host.view().entities.length) room.advance(1);
    const { user, system } = process.cpuUsage(started);
    const bytes = room.traffic(host).reliable.bytes - sent;
    if (joiner.digest() !== host.digest()) throw new Error("The joiner does not have the same room.");
    joiner.leave();
    room.advance(100);
    memoryMb();
    return { bytes, ms: (user + system) / 1000 };
  });
  const median = costs.sort((a, b) => a.ms - b.ms)[7] ?? { bytes: 0, ms: 0 };
  console.log(`| ${copies} | ${host.view().entities.length} | ${median.bytes} | ${median.ms.toFixed(1)} |`);
  return median;
}

async function joining(): Promise<boolean> {
  console.log("| Gazebos | Entities | Bytes to join | Processor time (ms) |\n| --- | --- | --- | --- |");
  // The large room goes first, so that the small one is not flattered by paying for the compiler's warm-up.
  const [ten, one] = [await joinCost(10), await joinCost(1)];
  const [bytes, time] = [ten.bytes / one.bytes, ten.ms / one.ms];
  console.log(
    `\nTen times the parts cost ${bytes.toFixed(1)} times the bytes and ${time.toFixed(1)} times the time (target 12).`,
  );
  return bytes <= 12 && time <= 12;
}

const results = [await soak(), await joining()];
process.exitCode = results.every(Boolean) ? 0 : 1;
