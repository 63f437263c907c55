import { sum } from "simple-statistics";
import type { Peer } from "../../assembly/api.ts";
import { postureAt } from "../../lab/bench/motion.ts";
import { openSimulation, type Simulation } from "../../lab/simulate.ts";
import { isBroadcast, isDroppable } from "../../peer/transport/forwarded-frame.ts";
import { recordedCrowd } from "../crowd.ts";
import { lay, showsToolHeld, take } from "../handling.ts";
import { nth, type Section } from "../section.ts";

const PEERS = 64;
const PRESENT = 7;
const BLOCKS = 100;

/** Reliable messages. One that the server fans out counts once for each peer that it reaches. */
function messagesIn(room: Simulation, peers: Peer[], action: () => void): number {
  let fannedOut = 0;
  room.server.onFrame = (frame) => {
    if (typeof frame !== "string" && isBroadcast(frame) && !isDroppable(frame)) fannedOut += peers.length - 2;
  };
  const sent = (): number => sum(peers.map((peer) => room.traffic(peer).reliable.count));
  const before = sent();
  action();
  return sent() - before + fannedOut;
}

/** What a grab, a holder's crash and a newcomer cost the whole room. */
export const messages: Section = async ({ motions }) => {
  const room = await openSimulation({ scene: "archway", network: "transatlantic" });
  const peers = recordedCrowd(motions, PEERS, 6, 0).map((motion) => {
    const peer = room.join();
    peer.track(postureAt(motion, 0));
    return peer;
  });
  const [holder, others] = [nth(peers, 0), peers.slice(1)];
  room.advance(5_000);
  const grab = messagesIn(room, peers, () => {
    take(holder, "tool");
    room.advance(1_000);
  });
  if (!others.every(showsToolHeld)) throw new Error("the grab did not reach everyone");
  const crash = messagesIn(room, peers, () => {
    room.crash(holder);
    room.advance(8_000);
  });
  if (others.some(showsToolHeld)) throw new Error("the crashed peer still holds the tool");
  console.log(`Among ${PEERS}, a grab is ${grab} messages, and its holder's crash ${crash}.`);
  const { down, up } = await roomsMovedByAJoiner();
  return [
    { what: "messages for a grab", measured: grab / PEERS, most: 4, unit: "for each peer" },
    { what: "messages for a holder's crash", measured: crash / PEERS, most: 20, unit: "for each peer" },
    { what: "a joiner's download", measured: down, most: 1.3, unit: "rooms" },
    { what: "a joiner's upload", measured: up, most: 0.1, unit: "rooms" },
  ];
};

async function roomsMovedByAJoiner(): Promise<{ down: number; up: number }> {
  const room = await openSimulation({ scene: "yard", network: "transatlantic" });
  const present = Array.from({ length: PRESENT }, () => room.join());
  for (let index = 0; index < BLOCKS; index++) lay(nth(present, index), "block", [10 + index, 0.09, 10]);
  room.advance(5_000);
  const sent = (peers: Peer[]): number => sum(peers.map((peer) => room.traffic(peer).reliable.bytes));
  const before = sent(present);
  const joiner = room.join({ scene: null });
  room.advance(5_000);
  if (joiner.digest() !== nth(present, 0).digest()) throw new Error("the joiner did not get the room");
  const { length } = joiner.save();
  return { down: (sent(present) - before) / length, up: sent([joiner]) / length };
}
