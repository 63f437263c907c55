import { FRAME_MS } from "../../peer/host.ts";
import { limits } from "../../peer/limits.ts";
import { clamp } from "../../peer/math.ts";
import { DispersionEstimator } from "./dispersion.ts";
import type { Receipt } from "./messages.ts";
import { QueueDetector } from "./queue-detector.ts";

// Rates are in pieces a millisecond.
const FIRST_RATE = 16 / 1000;
const LEAST_RATE = 1 / 1000;
const MOST_RATE = limits.piecesPerRequest / FRAME_MS;
/** The most that a download takes of the narrowest part of its route. */
const MOST_SHARE = 0.65;
/** Of that, what is left however busy the source is, for the narrowest part may not be the source's. */
const LEAST_FREE = 0.3;
/** How long a pose may wait behind pieces, on average. This decides the rate below about 1 Mbit/s. */
const POSE_WAIT_MS = 3;
/** The ceiling doubles with each clear round. After a cut its growth starts from nothing, and rises by this each round. */
const GROWTH_STEP = 0.002;
const MOST_GROWTH = 2;
const BACKOFF = 0.5;
/** The source has stalled if a receipt is this much later than expected. */
const STALL_MS = 500;
/** Between empty requests, which only measure. */
const PROBE_MS = { least: 30, most: 250 };
/** How many more receipts than last pieces may have come lately. Loss by chance takes as many of each. */
const MOST_TAIL_DROPS = 8;
const TAIL_DROP_DECAY = 0.97;
/** Over half a minute of them. */
const REMEMBERED_REQUESTS = 2_048;

interface Request {
  sentAtMs: number;
  /** 0 if they are not timed. */
  pieces: number;
  receiptAtMs?: number;
  lastPieceAtMs?: number;
}

/**
 * How fast to ask one peer for pieces. It measures the route's capacity and stays well under it, so that poses find no
 * queue. A ceiling guards against capacity that others use, or that only shows under load. Loss by chance slows nothing.
 */
export class RateController {
  private dispersion = new DispersionEstimator();
  private readonly queue = new QueueDetector();
  private readonly requests = new Map<number, Request>();
  private readonly byLastPiece = new Map<number, Request>();
  /** For all the source's clients together. */
  private ceiling = FIRST_RATE;
  private growth = MOST_GROWTH;
  private highestPiece = -1;
  private clients = 1;
  private load = 0;
  private credit = 1;
  private tailDrops = 0;
  private creditedAtMs: number;
  private sentAtMs = Number.NEGATIVE_INFINITY;
  private receiptAtMs: number;

  constructor(nowMs: number) {
    this.creditedAtMs = nowMs;
    this.receiptAtMs = nowMs;
  }

  /** How many pieces to ask for now: 0 for an empty request, and undefined for none. */
  due(nowMs: number): number | undefined {
    const { rate } = this;
    const elapsedMs = nowMs - this.creditedAtMs;
    this.creditedAtMs = nowMs;
    if (this.queue.isPaused || nowMs - this.receiptAtMs > STALL_MS + 2 / rate)
      return nowMs - this.sentAtMs >= clamp(1 / rate, PROBE_MS.least, PROBE_MS.most) ? 0 : undefined;
    // A late frame is made up for only in part, as a longer burst would hold up poses.
    this.credit = Math.min(this.credit + rate * elapsedMs, 1 + rate * FRAME_MS);
    return Math.min(Math.floor(this.credit), limits.piecesPerRequest) || undefined;
  }

  sent(number: number, pieces: number[], nowMs: number): void {
    const lastPiece = pieces.at(-1) ?? -1;
    // There is no telling which request a piece answers, if there were two.
    const isTimed = lastPiece > this.highestPiece;
    const request: Request = { sentAtMs: nowMs, pieces: isTimed ? pieces.length : 0 };
    this.credit -= pieces.length;
    this.sentAtMs = nowMs;
    this.requests.set(number, request);
    for (const piece of pieces) {
      const earlier = this.byLastPiece.get(piece);
      if (earlier) earlier.pieces = 0;
      this.byLastPiece.delete(piece);
    }
    if (isTimed) this.byLastPiece.set(lastPiece, request);
    this.highestPiece = Math.max(this.highestPiece, ...pieces);
    if (this.requests.size <= REMEMBERED_REQUESTS) return;
    const [oldest = number] = this.requests.keys();
    this.requests.delete(oldest);
  }

  /** Pieces are numbered afresh in each model. */
  forgetPieces(): void {
    this.byLastPiece.clear();
    this.highestPiece = -1;
  }

  /** What held the rate down on the last route says nothing of this one. */
  forgetRoute(): void {
    this.dispersion = new DispersionEstimator();
    this.ceiling = Math.max(this.ceiling, FIRST_RATE);
    this.growth = MOST_GROWTH;
    this.tailDrops = 0;
  }

  receiptArrived({ number, clients, heldMs, load }: Receipt, nowMs: number, isForwarded: boolean): void {
    const request = this.requests.get(number);
    if (!request) return;
    this.requests.delete(number);
    request.receiptAtMs = nowMs;
    this.receiptAtMs = nowMs;
    this.clients = Math.min(clients, limits.peers);
    this.load = load / 1000;
    this.measure(request);
    if (request.pieces > 0) this.tailDrops = this.tailDrops * TAIL_DROP_DECAY + 1;

    const verdict = this.queue.add(request.sentAtMs + heldMs, nowMs, isForwarded);
    if (verdict === "congested" || this.tailDrops > MOST_TAIL_DROPS) this.backOff();
    else if (verdict === "clear" && this.ceiling / this.clients <= this.rate) this.grow();
  }

  pieceArrived(index: number, nowMs: number): void {
    const request = this.byLastPiece.get(index);
    if (!request) return;
    this.byLastPiece.delete(index);
    request.lastPieceAtMs = nowMs;
    this.tailDrops--;
    this.measure(request);
  }

  private get rate(): number {
    const { pieceMs } = this.dispersion;
    // A pose finds a piece in its way for `share` of the time, and then waits for half of it.
    const share = Math.min(MOST_SHARE, (2 * POSE_WAIT_MS) / pieceMs);
    // The narrowest part may be the source's uplink, which carries its other clients' pieces and everyone's poses.
    const free = Math.max(LEAST_FREE, 1 - (this.load * pieceMs) / MOST_SHARE);
    const allRate = Math.min((share * free) / pieceMs, limits.piecesPerFrame / FRAME_MS, this.ceiling);
    return clamp(allRate / this.clients, LEAST_RATE, MOST_RATE);
  }

  private measure({ receiptAtMs, lastPieceAtMs, pieces }: Request): void {
    if (receiptAtMs !== undefined && lastPieceAtMs !== undefined)
      this.dispersion.add(lastPieceAtMs - receiptAtMs, pieces);
  }

  private grow(): void {
    this.growth = Math.min(this.growth + GROWTH_STEP, MOST_GROWTH);
    this.ceiling *= this.growth;
  }

  private backOff(): void {
    this.ceiling = Math.max(LEAST_RATE, this.rate * this.clients * BACKOFF);
    this.growth = 1;
    this.tailDrops = 0;
  }
}
