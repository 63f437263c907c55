import type { Peer } from "../../peer/api.ts";
import { startBot } from "../../peer/bots/bot.ts";
import { openSimulation, type Simulation } from "../simulate.ts";
import { type Moment, momentOf, type Recording } from "./recording.ts";

const BUILDING_MS = 30_000;

/** Makes bots of the peers, and records what each does. */
export function recordBots(room: Simulation, peers: Peer[], ms: number): Recording[] {
  const startMs = room.now;
  const recordings = peers.map((peer, index) => {
    const moments: Moment[] = [];
    startBot(peer);
    peer.on("frame", () => {
      const { body } = peer;
      moments.push(momentOf(room.now - startMs, (part) => structuredClone(body[part] ?? body.head)));
    });
    return { name: `bot-${index + 1}`, moments };
  });
  room.advance(ms);
  return recordings;
}

/** Two bots building the archway. They move more smoothly than people, and so are easier to predict. */
export async function botMotion(): Promise<Recording[]> {
  const room = await openSimulation({ scene: "archway" });
  return recordBots(room, [room.join(), room.join()], BUILDING_MS);
}
