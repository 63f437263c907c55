import type { PeerTable } from "../session/peer-table.ts";

/** Besides a round trip: two peers may last have heard a third a heartbeat apart. */
const TURN_MS = 400;
const LONGEST_POSTPONEMENT_MS = 5_000;

type Peers = Pick<PeerTable, "self" | "known" | "listenedMs" | "isHeard">;

/**
 * How long this peer leaves it to others to write a record that all can see the need for. Turns go by id, and each is
 * for twice as many peers as the last, so a few who cannot write hold up no room for long.
 */
export function waitForTurn(peers: Peers, turnsBefore = 0): number {
  let [others, ahead, slowestMs] = [0, 0, 0];
  for (const peer of peers.known.values()) {
    if (!peers.isHeard(peer)) continue;
    others++;
    if (peer.id < peers.self && !peer.isViewer) ahead++;
    slowestMs = Math.max(slowestMs, peer.clock.quickestRoundTripMs);
  }
  return others === 0 ? 0 : (turnsBefore + Math.ceil(Math.log2(ahead + 1))) * (TURN_MS + slowestMs);
}

/** Jobs that one peer should do. They are due at once for the peer that caused them, and for the others in turn. */
export class Turns<Job> {
  /** In listening time. */
  readonly #dueMs = new Map<Job, number>();
  #addedMs = 0;

  constructor(private readonly peers: Peers) {}

  get size(): number {
    return this.#dueMs.size;
  }

  add(jobs: Job[], isOwn: boolean): void {
    if (jobs.length === 0) return;
    const dueMs = isOwn ? this.peers.listenedMs : this.#nextTurnMs();
    for (const job of jobs) if (!this.#dueMs.has(job)) this.#dueMs.set(job, dueMs);
    this.#addedMs = this.peers.listenedMs;
  }

  /** Starts each wait again, but for no longer than `LONGEST_POSTPONEMENT_MS` after the latest job came. */
  postpone(): void {
    if (this.size === 0 || this.peers.listenedMs - this.#addedMs > LONGEST_POSTPONEMENT_MS) return;
    const nextMs = this.#nextTurnMs();
    for (const [job, dueMs] of this.#dueMs) if (dueMs > this.peers.listenedMs) this.#dueMs.set(job, nextMs);
  }

  *due(): Iterable<Job> {
    for (const [job, dueMs] of this.#dueMs) if (dueMs <= this.peers.listenedMs) yield job;
  }

  delete(job: Job): void {
    this.#dueMs.delete(job);
  }

  clear(): void {
    this.#dueMs.clear();
  }

  #nextTurnMs(): number {
    return this.peers.listenedMs + waitForTurn(this.peers, 1);
  }
}
