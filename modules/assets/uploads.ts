import { FRAME_MS } from "../../peer/host.ts";
import { limits } from "../../peer/limits.ts";
import { PACKET_OVERHEAD_BYTES } from "../../peer/pose/traffic.ts";
import { RateMeter } from "../../peer/wire/meter.ts";
import { type ModelMessage, PIECE_BYTES, type PieceRequest } from "./messages.ts";
import type { ModelShelf } from "./shelf.ts";

/** A peer counts as being served for this long after its last request. */
const CLIENT_MS = 1_500;
/** How long a request waits for a pose to follow. */
const HOLD_MS = 2 * FRAME_MS;
/** Datagrams that come closer together than poses do would bunch the answers into a queue. */
const SPACING_MS = 10;

/**
 * Answers requests for pieces. An answer sets out just behind a pose if it can, for then it is through a narrow link
 * before the next pose comes.
 */
export class Uploads {
  /** When each last asked for a model that is here. */
  private readonly clients = new Map<string, number>();
  private readonly waiting: { to: string; request: PieceRequest; model: Uint8Array; sinceMs: number }[] = [];
  /** How many more pieces may be given. */
  private allowance = 0;
  private answeredAtMs = Number.NEGATIVE_INFINITY;
  private readonly others = new RateMeter();

  constructor(
    private readonly shelf: ModelShelf,
    private readonly now: () => number,
    private readonly send: (to: string, message: ModelMessage) => void,
  ) {}

  add(to: string, request: PieceRequest): void {
    const { hash, number } = request;
    const model = this.shelf.get(hash);
    if (!model) {
      this.send(to, { type: "lack", hash, number });
      return;
    }
    this.clients.set(to, this.now());
    if (this.waiting.push({ to, request, model, sinceMs: this.now() }) > limits.peers) this.answerNext();
  }

  frame(): void {
    const nowMs = this.now();
    // Jitter brings two requests in one frame and none in the next.
    this.allowance = Math.min(this.allowance + limits.piecesPerFrame, 2 * limits.piecesPerFrame);
    if (this.clients.size === 0) return;
    for (const [peer, atMs] of this.clients) if (nowMs - atMs > CLIENT_MS) this.clients.delete(peer);
    while (nowMs - (this.waiting[0]?.sinceMs ?? nowMs) >= HOLD_MS) this.answerNext();
  }

  /** Told of each datagram that is not about a model. `isLast` says that no other peer's is about to follow it. */
  follow(bytes: Uint8Array, isLast: boolean): void {
    if (this.clients.size === 0) return;
    this.others.add(bytes.length + PACKET_OVERHEAD_BYTES, this.now());
    if (isLast && this.now() - this.answeredAtMs >= SPACING_MS / this.clients.size) this.answerNext();
  }

  private answerNext(): void {
    const next = this.waiting.shift();
    if (!next) return;
    const { to, request, model, sinceMs } = next;
    this.answeredAtMs = this.now();
    const { hash, number } = request;
    const load = this.others.at(this.now()) / (PIECE_BYTES + PACKET_OVERHEAD_BYTES);
    this.send(to, { type: "receipt", hash, number, clients: this.clients.size, heldMs: this.now() - sinceMs, load });
    for (const index of request.pieces.slice(0, Math.min(limits.piecesPerRequest, this.allowance))) {
      this.allowance--;
      const bytes = model.subarray(index * PIECE_BYTES, (index + 1) * PIECE_BYTES);
      this.send(to, { type: "piece", hash, number: index, bytes });
    }
  }
}
