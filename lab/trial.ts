import { setImmediate } from "node:timers/promises";
import * as v from "valibot";
import type { Peer, View } from "../assembly/api.ts";
import { startBot } from "../assembly/bots/bot.ts";
import { FRAME_MS } from "../peer/host.ts";
import { InvariantWatch } from "./invariants.ts";
import { ChallengeWatch } from "./measures/challenge.ts";
import { Observer } from "./measures/observer.ts";
import { type Conditions, conditionsSchema } from "./study/conditions.ts";
import { RESULTS_FORMAT, type TrialResult } from "./trial-result.ts";
import { simulatedRoom, type TrialRoom, webRtcRoom } from "./trial-rooms.ts";

/** Bots that build nothing for this long never will. */
const GIVE_UP_MS = 180_000;
/** How long a scene with no task runs, unless the conditions say. */
const WANDER_MS = 30_000;
const SETTLE_MS = 5_000;
const MOST_SETTLINGS = 12;
const VIOLATIONS_KEPT = 20;

export interface TrialHooks {
  /** A signalling server's address, which `transport: "webrtc"` needs. */
  signalling?: string;
  onProgress?(progress: { done: number; total: number; nowMs: number }): void;
  /** Called with the peers before the bots start. What it returns is called when all is at rest. */
  onStart?(peers: Peer[]): () => void;
}

/** Has bots work at a scene, measuring what each peer shows and checking the invariants in every frame. */
export async function runTrial(
  given: v.InferInput<typeof conditionsSchema>,
  hooks: TrialHooks = {},
): Promise<TrialResult> {
  const conditions = v.parse(conditionsSchema, given);
  const room = await (conditions.transport === "webrtc"
    ? webRtcRoom(conditions, hooks.signalling ?? "")
    : simulatedRoom(conditions));
  const observer = new Observer(room.now);
  const peers = await room.fill(observer.create);
  try {
    return await new Trial(conditions, room, peers, observer, hooks).run();
  } finally {
    for (const peer of peers) peer.leave();
  }
}

class Trial {
  private readonly watches: InvariantWatch[];
  private readonly challenge: ChallengeWatch | undefined;
  private readonly violations: string[] = [];
  private readonly beganMs: number;

  constructor(
    private readonly conditions: Conditions,
    private readonly room: TrialRoom,
    private readonly peers: Peer[],
    private readonly observer: Observer,
    private readonly hooks: TrialHooks,
  ) {
    this.watches = peers.map((peer) => new InvariantWatch(peer));
    this.challenge = room.scene.challenge && new ChallengeWatch(peers, room.scene.challenge);
    this.beganMs = room.now();
    observer.start();
  }

  async run(): Promise<TrialResult> {
    const { peers, observer, challenge } = this;
    const onRest = this.hooks.onStart?.(peers);
    const bots = peers.map(startBot);
    await this.work();
    const durationMs = this.nowMs;
    observer.stop(this.views());
    // Time for the bots to put it down.
    if (challenge) await this.settle();
    for (const bot of bots) bot.stop();
    await this.awaitBacklog();
    onRest?.();

    const digests = [...new Set(peers.map((peer) => peer.digest()))];
    const progress = progressOf(this.views());
    const { links, ...plain } = this.conditions;
    return {
      format: RESULTS_FORMAT,
      conditions: {
        ...plain,
        ...(challenge && { timing: this.room.scene.challenge?.timing }),
        ...(links.length > 0 && { links: JSON.stringify(links) }),
      },
      completed: progress.done === progress.total,
      converged: digests.length === 1,
      durationMs,
      progress,
      violations: this.violations,
      digest: digests.join(),
      ...observer.result(),
      challenge: challenge?.result(),
    };
  }

  private get nowMs(): number {
    return this.room.now() - this.beganMs;
  }

  private views(): View[] {
    return this.peers.map((peer) => peer.view());
  }

  private async work(): Promise<void> {
    const { total } = progressOf(this.views());
    const { seconds } = this.conditions;
    const endMs = seconds ? 1000 * seconds : total === 0 ? WANDER_MS : Number.POSITIVE_INFINITY;
    let best = { done: 0, atMs: 0 };
    this.hooks.onProgress?.({ done: 0, total, nowMs: 0 });
    while (this.nowMs < endMs && (total === 0 || (best.done < total && this.nowMs - best.atMs < GIVE_UP_MS))) {
      const views = await this.frame();
      this.observer.look(views);
      this.challenge?.look();
      const { done } = progressOf(views);
      if (views.every(({ challenge }) => challenge?.ending?.succeeded === false)) return;
      if (done <= best.done) continue;
      best = { done, atMs: this.nowMs };
      this.hooks.onProgress?.({ done, total, nowMs: this.nowMs });
      await setImmediate();
    }
  }

  /** An event counts as lost once none has come for as long as the slowest have taken. */
  private async awaitBacklog(): Promise<void> {
    const { events } = this.observer;
    for (let round = 0, quietMs = 0; round < MOST_SETTLINGS; round++) {
      const { delivered } = events;
      await this.settle();
      quietMs = events.delivered > delivered ? 0 : quietMs + SETTLE_MS;
      const { lostEvents, eventDelayMs } = events.result();
      if (lostEvents === 0 || quietMs > (eventDelayMs.p99 ?? 0)) return;
    }
  }

  private async settle(): Promise<void> {
    for (const endMs = this.nowMs + SETTLE_MS; this.nowMs < endMs; ) await this.frame();
  }

  private async frame(): Promise<View[]> {
    await this.room.advance(FRAME_MS);
    const views = this.views();
    for (const [index, watch] of this.watches.entries()) {
      if (this.violations.length < VIOLATIONS_KEPT) this.violations.push(...watch.check(this.nowMs, views[index]));
    }
    return views;
  }
}

const progressOf = (views: View[]): View["progress"] => ({
  done: Math.min(...views.map(({ progress }) => progress.done)),
  total: views[0]?.progress.total ?? 0,
});
