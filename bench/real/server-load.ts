import { spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { setTimeout } from "node:timers/promises";
import { max, quantile, sum } from "simple-statistics";
import { WebSocket } from "ws";
import { peerIdOf } from "../../peer/peer-id.ts";
import { framesIn, HEADER_BYTES, peerIn, sealFrame } from "../../peer/transport/forwarded-frame.ts";
import { roomKeysFrom } from "../../peer/transport/room-keys.ts";
import { nth, printTable, type Section, type Target } from "../section.ts";
import { type Defer, scoped, startActor } from "./cast.ts";

/** As the slow stream of someone who keeps moving. */
const INTERVAL_MS = 250;
const PAYLOAD_BYTES = 130;
const WARM_UP_MS = 4_000;
const MEASURED_MS = 10_000;
const KEYS = roomKeysFrom("unused", new Uint8Array(32), new Uint8Array(32));

const SITES = [
  { servers: 1, rooms: 20, peers: 30 },
  { servers: 3, rooms: 1, peers: 100 },
];

/** What large rooms cost their servers. Each client is only a socket that sends a slow stream and takes the others'. */
export const serverLoad: Section = async () => {
  const rows = [["Servers", "Rooms", "Peers in each", "Busiest server, cores", "Out, MB/s", "Delivered", "p99, ms"]];
  const targets: Target[] = [];
  for (const site of SITES) {
    const { cores, megabytes, delivered, delayMs } = await scoped((defer) => runSite(defer, site));
    const figures = [cores.toFixed(2), megabytes.toFixed(1), `${(100 * delivered).toFixed(1)}%`, delayMs.toFixed(0)];
    rows.push([...Object.values(site).map(String), ...figures]);
    const name = `${site.rooms} × ${site.peers} on ${site.servers}`;
    targets.push(
      { what: `${name}, the busiest server`, measured: cores, most: 1, unit: "cores" },
      { what: `${name}, frames not delivered`, measured: Math.max(0, 100 - 100 * delivered), most: 2, unit: "%" },
    );
  }
  printTable(rows);
  return targets;
};

async function runSite(defer: Defer, { servers, rooms, peers }: (typeof SITES)[number]) {
  const redis = servers > 1 ? await startRedis(defer) : undefined;
  const actors = Array.from({ length: servers }, () => startActor(defer));
  const urls = await Promise.all(actors.map((actor) => actor("serve", "127.0.0.1", redis)));
  const tally: Tally = { sent: 0, received: 0, bytes: 0, delaysMs: [] };
  for (let index = 0; index < rooms * peers; index++)
    await startClient(defer, nth(urls, index), `room ${Math.floor(index / peers)}`, peerIdOf(index), tally);
  await setTimeout(WARM_UP_MS);

  const processorMs = () => Promise.all(actors.map((actor) => actor("processorMs")));
  const [before, startMs] = [await processorMs(), performance.now()];
  Object.assign(tally, { sent: 0, received: 0, bytes: 0, delaysMs: [] });
  await setTimeout(MEASURED_MS);
  const { sent, received, bytes, delaysMs } = tally;
  const overMs = performance.now() - startMs;
  return {
    cores: max((await processorMs()).map((ms, index) => ms - nth(before, index))) / overMs,
    megabytes: bytes / overMs / 1000,
    delivered: received / (sent * peers),
    delayMs: quantile(delaysMs, 0.99),
  };
}

interface Tally {
  sent: number;
  received: number;
  bytes: number;
  /** Until a client's own frame came back. */
  delaysMs: number[];
}

async function startClient(defer: Defer, url: string, topic: string, peer: string, tally: Tally): Promise<void> {
  const socket = new WebSocket(`${url.replace("http", "ws")}signalling`);
  defer(() => socket.terminate());
  await once(socket, "open");
  socket.send(JSON.stringify({ type: "subscribe", topics: [topic], peer }));
  await once(socket, "message");
  const frame = sealFrame(KEYS.broadcastKey, { from: peer, to: peer, mayDrop: true }, new Uint8Array(PAYLOAD_BYTES));
  // Only a peer would notice that the seal is spoilt.
  const timeIn = ({ buffer, byteOffset }: Uint8Array) => new DataView(buffer, byteOffset + HEADER_BYTES, 8);
  const timer = setInterval(() => {
    timeIn(frame).setFloat64(0, performance.now());
    socket.send(frame);
    tally.sent++;
  }, INTERVAL_MS);
  defer(() => clearInterval(timer));
  socket.on("message", (batch: Buffer, isBinary) => {
    const frames = isBinary ? (framesIn(batch) ?? []) : [];
    tally.received += frames.length;
    tally.bytes += sum(frames.map(({ length }) => length));
    const own = frames.find((each) => each[HEADER_BYTES - 1] === frame[HEADER_BYTES - 1] && peerIn(each) === peer);
    if (own) tally.delaysMs.push(performance.now() - timeIn(own).getFloat64(0));
  });
}

async function startRedis(defer: Defer): Promise<string> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  const redis = spawn("redis-server", ["--bind", "127.0.0.1", "--port", `${port}`, "--save", ""]);
  defer(() => redis.kill());
  for await (const text of redis.stdout.iterator({ destroyOnReturn: false }))
    if (`${text}`.includes("Ready to accept")) return `redis://127.0.0.1:${port}`;
  throw new Error("redis-server did not start");
}
