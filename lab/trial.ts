import { setImmediate } from "node:timers/promises";
import { startBot } from "../peer/bots/bot.ts";
import { FRAME_MS } from "../peer/host.ts";
import { limits } from "../peer/limits.ts";
import { type ChallengeResult, ChallengeWatch } from "./challenge-watch.ts";
import { InvariantWatch } from "./invariants.ts";
import { openSimulation, type SimulateOptions } from "./simulate.ts";

/** Bots that build nothing for this long never will. */
const GIVE_UP_MS = 180_000;
const SETTLE_MS = 5_000;
const VIOLATIONS_KEPT = 20;

export interface TrialOptions extends SimulateOptions {
  peers: number;
  onProgress?(progress: { done: number; total: number; nowMs: number }): void;
}

export interface TrialResult {
  /** Every peer shows the whole plan done. */
  completed: boolean;
  /** Every peer has the same digest. */
  converged: boolean;
  /** Simulated time until the last peer showed the plan done, or until the bots gave up. */
  durationMs: number;
  progress: { done: number; total: number };
  /** The first few things that a peer showed and never should have. */
  violations: string[];
  digest: string;
  /** In a scene that is shared by force. */
  challenge?: ChallengeResult;
}

/** Has bots build a scene in simulation, checking the invariants on every peer in every frame. */
export async function runTrial({ peers: count, onProgress, ...options }: TrialOptions): Promise<TrialResult> {
  if (!Number.isInteger(count) || count < 1 || count > limits.peers) {
    throw new RangeError(`a trial takes from 1 to ${limits.peers} peers, not ${count}`);
  }
  const room = await openSimulation(options);
  const peers = Array.from({ length: count }, (_, index) => room.join({ name: `Bot ${index + 1}` }));
  const bots = peers.map(startBot);
  const watches = peers.map((peer) => new InvariantWatch(peer));
  const violations: string[] = [];
  const challenge = room.scene.challenge && new ChallengeWatch(peers, room.scene.challenge);
  const frame = (): void => {
    room.advance(FRAME_MS);
    challenge?.look();
    for (const watch of watches) if (violations.length < VIOLATIONS_KEPT) violations.push(...watch.check(room.now));
  };
  const leastDone = (): number => Math.min(...peers.map((peer) => peer.view().progress.done));

  const total = challenge ? 1 : room.scene.places.size;
  let done = 0;
  let builtAtMs = 0;
  onProgress?.({ done, total, nowMs: 0 });
  while (done < total && room.now - builtAtMs < GIVE_UP_MS) {
    for (let frames = 0; frames < 6; frames++) frame();
    if (leastDone() <= done) continue;
    done = leastDone();
    builtAtMs = room.now;
    onProgress?.({ done, total, nowMs: room.now });
    await setImmediate();
  }
  const durationMs = room.now;
  const settle = (): void => {
    for (const endMs = room.now + SETTLE_MS; room.now < endMs; ) frame();
  };
  // Time for the bots to put it down.
  if (challenge) settle();
  for (const bot of bots) bot.stop();
  settle();

  const digests = [...new Set(peers.map((peer) => peer.digest()))];
  const progress = { done: leastDone(), total };
  return {
    completed: progress.done === total,
    converged: digests.length === 1,
    durationMs,
    progress,
    violations,
    digest: digests.join(),
    challenge: challenge?.result(),
  };
}
