import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { Motion } from "../../lab/bench/motion.ts";
import { fidelityTable } from "../../lab/bench/table.ts";
import { networks } from "../../modules/emulation/networks.ts";
import { newRoomCode } from "../../peer/transport/link.ts";
import type { TestHost } from "../../tests/support/namespaces.ts";
import { nth, printTable, type Section } from "../section.ts";
import { type Defer, scoped, startActor } from "./cast.ts";
import { sharedNowMs } from "./clock.ts";
import { hostsApart } from "./slow-link.ts";
import { handError } from "./webrtc.ts";

const MEASURED_MS = 15_000;

/** The server's route over real sockets: its accuracy, and what it costs the server. */
export const realForwarding: Section = async ({ motions }) => {
  const fidelity = await scoped((defer) => handError(defer, networks.transatlantic, motions, allowOnlyServer));
  console.log(`\n${fidelityTable("Through the server", [["transatlantic", fidelity]])}\n`);
  const rows = [["Peers", "Frames/s from each", "kB/s from each", "Share of a core for each", "µs a frame"]];
  for (const count of [2, 4, 8]) rows.push(await scoped((defer) => serverCost(defer, count, motions)));
  printTable(rows);
  return [];
};

async function allowOnlyServer(host: TestHost, url: string): Promise<void> {
  const { port } = new URL(url);
  const rules = `add table inet only; add chain inet only input { type filter hook input priority 0; policy drop; };
    add rule inet only input tcp dport ${port} accept; add rule inet only input tcp sport ${port} accept`;
  await promisify(execFile)(...host.run("nft", [rules]));
}

/** Everyone stands together and keeps moving, so each sends to every other at the full rate. */
async function serverCost(defer: Defer, count: number, motions: Motion[]): Promise<string[]> {
  const { near } = await hostsApart(defer, networks.lan);
  const [server, crowd] = [startActor(defer, near), startActor(defer, near)];
  const url = await server("serve", near.address);
  await allowOnlyServer(near, url);
  const room = `${url}?scene=plaza#${newRoomCode()}`;
  for (let joined = 0; joined < count; joined++) await crowd("join", room);
  const read = async () => ({
    ...(await server("forwarded", url)),
    ms: await server("processorMs"),
    atMs: sharedNowMs(),
  });
  const played = Array.from({ length: count }, (_, index) => nth(motions, index));
  const play = () => crowd("perform", played, sharedNowMs(), MEASURED_MS);
  // Once first, so that the server's code has been compiled.
  await play();
  const before = await read();
  await play();
  const after = await read();
  const since = (what: keyof typeof after): number => after[what] - before[what];
  if ((await crowd("links")).flat().some(({ route }) => route !== "forwarded"))
    throw new Error("some peers found another way than through the server");
  const peerMs = count * since("atMs");
  return [
    `${count}`,
    ((1000 * since("frames")) / peerMs).toFixed(0),
    (since("bytes") / peerMs).toFixed(1),
    `${((100 * since("ms")) / peerMs).toFixed(2)}%`,
    ((1000 * since("ms")) / since("frames")).toFixed(0),
  ];
}
