import { type PeerTable, SILENCE_MS } from "../session/peer-table.ts";
import { waitForTurn } from "./turns.ts";

/** O5: another's hold lasts while they are heard. One that has only just been learnt of gets the full time too. */
export class Leases<Hold extends { author: string }> {
  /** With the listening time at which each was first seen. */
  #watched = new Map<Hold, number>();

  constructor(private readonly peers: PeerTable) {}

  /** All the holds that are in force. */
  watch(holds: Hold[]): void {
    const { self, listenedMs } = this.peers;
    const others = holds.filter(({ author }) => author !== self);
    this.#watched = new Map(others.map((hold) => [hold, this.#watched.get(hold) ?? listenedMs]));
  }

  forEachExpired(expire: (hold: Hold) => void): void {
    const { peers } = this;
    for (const [hold, seenMs] of this.#watched) {
      // A viewer cannot let go, however well they are heard.
      const silenceMs = peers.known.get(hold.author)?.isViewer
        ? Number.POSITIVE_INFINITY
        : peers.silenceOf(hold.author);
      const overdueMs = Math.min(peers.listenedMs - seenMs, silenceMs) - SILENCE_MS;
      if (overdueMs < 0) continue;
      if (!peers.canJudge(hold.author)) this.#watched.set(hold, peers.listenedMs);
      else if (overdueMs >= waitForTurn(peers)) expire(hold);
    }
  }
}

/** Whether this peer should now store what another was streaming, who has sent none of it for that long. */
export const mayStoreFor = (peers: PeerTable, author: string, silenceMs: number): boolean =>
  silenceMs >= SILENCE_MS && silenceMs >= SILENCE_MS + waitForTurn(peers) && peers.canJudge(author);
