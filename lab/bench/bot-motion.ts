import type { Peer } from "../../assembly/api.ts";
import { startBot } from "../../assembly/bots/bot.ts";
import { openSimulation, type Simulation } from "../simulate.ts";
import { type Motion, type Posture, postureOf } from "./motion.ts";

const BUILDING_MS = 30_000;

/** Makes bots of the peers, and records what each does. */
export function recordBots(room: Simulation, peers: Peer[], ms: number): Motion[] {
  const startMs = room.now;
  const motions = peers.map((peer, index) => {
    const postures: Posture[] = [];
    startBot(peer);
    peer.on("frame", () => {
      const { body } = peer;
      postures.push(postureOf(room.now - startMs, (part) => structuredClone(body[part] ?? body.head)));
    });
    return { name: `bot-${index + 1}`, postures };
  });
  room.advance(ms);
  return motions;
}

/** Two bots building the archway. They move more smoothly than people, and so are easier to predict. */
export async function botMotion(): Promise<Motion[]> {
  const room = await openSimulation({ scene: "archway" });
  return recordBots(room, [room.join(), room.join()], BUILDING_MS);
}
