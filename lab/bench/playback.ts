import type { Peer, View } from "../../assembly/api.ts";
import { PACKET_OVERHEAD_BYTES } from "../../peer/pose/traffic.ts";
import type { Simulation } from "../simulate.ts";
import { type Motion, type Posture, postureOf } from "./motion.ts";

/** A headset's usual rate. */
export const DRAW_MS = 1000 / 72;
/** For links to open and clocks to agree, before anything is measured. */
export const WARM_UP_MS = 2_000;

export interface Player {
  peer: Peer;
  motion: Motion;
  /** Each pose is given this much after its instant, as by a late callback, and with its age unless `hidesAge`. */
  lateness?: { nextMs(): number; hidesAge?: boolean };
}

/** The instants at which a display draws. `phase`, from 0 to 1, keeps it out of step with the sender. */
export const drawTimes = (lengthMs: number, phase: number, frameMs = DRAW_MS): number[] =>
  Array.from({ length: Math.floor(lengthMs / frameMs) }, (_, frame) => (frame + phase) * frameMs);

/** Has each peer track its motion at the motion's own instants, and calls `draw` at each of `drawsMs`. */
export function play(room: Simulation, players: Player[], drawsMs: number[], draw: (atMs: number) => void): void {
  const endMs = drawsMs.at(-1) ?? 0;
  const steps = [
    ...players.flatMap(({ peer, motion, lateness }) =>
      motion.postures.map((posture) => {
        const lateMs = lateness?.nextMs() ?? 0;
        return { atMs: posture.atMs + lateMs, run: () => peer.track(posture, lateness?.hidesAge ? 0 : lateMs) };
      }),
    ),
    ...drawsMs.map((atMs) => ({ atMs, run: () => draw(atMs) })),
  ];
  const startMs = room.now;
  for (const { atMs, run } of steps.filter((step) => step.atMs <= endMs).sort((a, b) => a.atMs - b.atMs)) {
    room.advance(Math.max(0, startMs + atMs - room.now));
    run();
  }
}

export function shownIn(view: View, peerId: string, atMs: number): Posture {
  const avatar = view.avatars.find(({ id }) => id === peerId);
  return postureOf(atMs, (part) => {
    const pose = avatar?.[part];
    if (!pose) throw new Error(`the sender's ${part} was not being shown, ${Math.round(atMs)} ms into the motion`);
    return structuredClone(pose);
  });
}

/** Starts counting all that a peer puts on the wire, reliable messages included. */
export function meterOn(room: Simulation, peer: Peer): () => { packets: number; bytes: number; overMs: number } {
  const read = () => {
    const { datagrams, reliable } = room.traffic(peer);
    const packets = datagrams.count + reliable.count;
    return { packets, bytes: datagrams.bytes + reliable.bytes + PACKET_OVERHEAD_BYTES * packets, atMs: room.now };
  };
  const start = read();
  return () => {
    const end = read();
    return { packets: end.packets - start.packets, bytes: end.bytes - start.bytes, overMs: end.atMs - start.atMs };
  };
}
