import { mean, median } from "simple-statistics";
import type { Peer, View } from "../../assembly/api.ts";
import { createPeer, type PeerOptions } from "../../assembly/peer.ts";
import { distance } from "../../peer/math.ts";
import { type Body, HANDS } from "../../peer/types.ts";
import type { TrialResult } from "../trial-result.ts";
import { DriftMeter } from "./drift.ts";
import { EventMeter } from "./events.ts";
import { HandMeter } from "./hands.ts";
import { SharingMeter } from "./sharing.ts";
import { TrafficMeter } from "./traffic.ts";

const INTERVAL_MS = 2_000;
/** Things are compared less often than hands, since there are many and most lie still. */
const THINGS_MS = 48;

interface Subject {
  peer: Peer;
  /** The zero of its own clock, on the trial's. */
  bornMs: number;
  /** By sender: when the newest sample that it has was taken, on the sender's clock. */
  samples: Map<string, number>;
  /** As of the last look. */
  body?: Body;
  isMoving: boolean;
}

export type Observations = Omit<
  TrialResult,
  | "format"
  | "conditions"
  | "completed"
  | "converged"
  | "durationMs"
  | "progress"
  | "violations"
  | "digest"
  | "challenge"
  | "processorMsPerSecond"
>;

/** Stands outside a room, where it knows what really happens, and compares each peer's view with that. */
export class Observer {
  readonly events = new EventMeter();
  private readonly subjects = new Map<string, Subject>();
  private readonly drift = new DriftMeter();
  private readonly hands = new HandMeter();
  private readonly sharing = new SharingMeter();
  private readonly traffic = new TrafficMeter();
  private readonly timeline: TrialResult["timeline"] = [];
  private sent: TrialResult["traffic"] | undefined;
  private beganMs = 0;
  private lookedMs = { hands: 0, things: 0 };
  /** How many ages and gaps the timeline has had. */
  private told = { ages: 0, gaps: 0 };

  constructor(private readonly now: () => number) {}

  /** Stands in for `createPeer`. */
  readonly create = (options: PeerOptions): Peer => {
    const samples = new Map<string, number>();
    const bornMs = this.now();
    let subject: Subject | undefined;
    const peer = createPeer({
      ...options,
      transport: this.traffic.tap(options.transport, () => subject?.isMoving ?? false),
      probe: {
        applied: (batch) => subject && this.events.applied(subject.peer.id, batch, this.now()),
        sampled: (sender, atMs) => samples.set(sender, atMs),
      },
    });
    subject = { peer, bornMs, samples, isMoving: false };
    this.subjects.set(peer.id, subject);
    this.events.admit(peer.id);
    return peer;
  };

  /** The timeline counts from now. */
  start(): void {
    this.beganMs = this.now();
    this.lookedMs = { hands: this.beganMs, things: this.beganMs };
    this.traffic.clear();
  }

  /** Once a frame, with each peer's view in the order in which they were made. */
  look(views: View[]): void {
    const nowMs = this.now();
    const subjects = [...this.subjects.values()];
    for (const [index, subject] of subjects.entries()) {
      subject.isMoving = subject.body !== subject.peer.body;
      subject.body = subject.peer.body;
      for (const avatar of views[index]?.avatars ?? []) this.compare(subject, avatar, nowMs - this.lookedMs.hands);
    }
    this.lookedMs.hands = nowMs;
    const [first, view] = [subjects[0]?.peer, views[0]];
    const sinceMs = nowMs - this.lookedMs.things;
    if (sinceMs < THINGS_MS || !first || !view) return;
    this.lookedMs.things = nowMs;
    this.drift.look(
      views.map(({ entities }) => entities),
      sinceMs,
    );
    this.sharing.look(view, sinceMs, { id: first.id, ...first.body });
    if (nowMs - this.beganMs >= (this.timeline.length + 1) * INTERVAL_MS) this.endInterval(views);
  }

  /** Events are still followed after this, since one that is under way is not lost. */
  stop(views: View[]): void {
    if (this.now() - this.beganMs > (this.timeline.at(-1)?.atMs ?? 0)) this.endInterval(views);
    this.sent = structuredClone(this.traffic.total);
  }

  result(): Observations {
    const peers = [...this.subjects.values()].map(({ peer }) => peer);
    return {
      sharing: this.sharing.result,
      ...this.events.result(),
      ...this.hands.result(),
      ...this.drift.result(peers.map((peer) => peer.view().entities)),
      rollbacks: peers.reduce((sum, peer) => sum + (peer.status().run?.rollbacks ?? 0), this.events.lostRaces),
      traffic: this.sent ?? this.traffic.total,
      timeline: this.timeline,
    };
  }

  private compare(viewer: Subject, avatar: View["avatars"][number], elapsedMs: number): void {
    const owner = this.subjects.get(avatar.id);
    if (!owner) return;
    const { body } = owner.peer;
    const ageMs = this.now() - owner.bornMs - (viewer.samples.get(avatar.id) ?? 0);
    const range = distance(body.head.position, viewer.peer.body.head.position);
    for (const hand of HANDS) {
      const [real, shown] = [body[hand]?.position, avatar[hand]?.position];
      if (real && shown)
        this.hands.see({ key: viewer.peer.id + avatar.id + hand, real, shown, range, ageMs }, elapsedMs);
    }
  }

  private endInterval(views: View[]): void {
    const [ages, gaps] = [this.hands.agesMs.slice(this.told.ages), this.drift.gaps.slice(this.told.gaps)];
    this.told = { ages: this.hands.agesMs.length, gaps: this.drift.gaps.length };
    this.timeline.push({
      atMs: this.now() - this.beganMs,
      done: Math.min(...views.map(({ progress }) => progress.done)),
      poseAgeMs: ages.length > 0 ? median(ages) : null,
      driftMetres: gaps.length > 0 ? mean(gaps) : 0,
      traffic: this.traffic.takeRecent(),
    });
  }
}
