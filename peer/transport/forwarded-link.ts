import * as decoding from "lib0/decoding";
import * as encoding from "lib0/encoding";
import { reassembler, splitIntoChunks } from "./chunks.ts";

// A payload starts with its kind. All but datagrams go on with an epoch and a chunk's number.
const DATAGRAM = 0;
/** A datagram from a peer that is not hearing the direct link, and wants answers to come this way too. */
const FALLBACK_DATAGRAM = 1;
const CHUNK = 2;
const ACK = 3;
/** A chunk came after a gap, or to a peer that has forgotten those before it. */
const GAP = 4;

/** Unacknowledged bytes. It bounds what one sender can add to the server's backlog. */
const WINDOW_BYTES = 64 * 1024;
const LEAST_PATIENCE_MS = 2_000;
const MOST_BACKOFF = 16;

export interface ForwardedLinkOptions {
  now(): number;
  /** Higher on each call, for the life of this peer. */
  nextEpoch(): number;
  /** Whether the socket can take another chunk now. */
  isReady(): boolean;
  send(payload: Uint8Array, mayDrop: boolean): void;
  onDatagram(bytes: Uint8Array, isFallback: boolean): void;
  onMessage(message: Uint8Array): void;
  /** Messages were lost. Those sent from now on start a new epoch. */
  onLoss(): void;
  dropped(cause: string): void;
}

/**
 * Datagrams and ordered messages to one peer, through the server. The server loses frames when a socket is replaced,
 * a limit is passed or Redis is away. Nothing is sent twice: a loss is only noticed, and a sync makes up for it.
 */
export class ForwardedLink {
  /** From a chunk until its acknowledgement. */
  roundTripMs = 0;
  readonly #options: ForwardedLinkOptions;
  #epoch: number;
  #acknowledged = 0;
  #waiting: Uint8Array[] = [];
  #inFlight: { bytes: number; sentMs: number }[] = [];
  #inFlightBytes = 0;
  #progressMs = 0;
  #backoff = 1;
  #inbound: { epoch: number; received: number; take(chunk: Uint8Array): void } | undefined;

  constructor(options: ForwardedLinkOptions) {
    this.#options = options;
    this.#epoch = options.nextEpoch();
  }

  get hasUnsent(): boolean {
    return this.#waiting.length > 0;
  }

  sendDatagram(bytes: Uint8Array, isFallback: boolean): void {
    const payload = new Uint8Array(1 + bytes.length);
    payload[0] = isFallback ? FALLBACK_DATAGRAM : DATAGRAM;
    payload.set(bytes, 1);
    this.#options.send(payload, true);
  }

  sendMessage(message: Uint8Array): void {
    this.#waiting.push(...splitIntoChunks(message));
    this.#drain();
  }

  receive(payload: Uint8Array): void {
    const [kind] = payload;
    if (kind === DATAGRAM || kind === FALLBACK_DATAGRAM) {
      this.#options.onDatagram(payload.slice(1), kind === FALLBACK_DATAGRAM);
      return;
    }
    const segment = readSegment(payload);
    if (!segment) this.#options.dropped("malformed forwarded frame");
    else if (kind === CHUNK) this.#takeChunk(segment);
    else if (segment.epoch !== this.#epoch) return;
    else if (kind === ACK) this.#acknowledge(segment.number);
    else this.#lose();
  }

  tick(): void {
    const patienceMs = (LEAST_PATIENCE_MS + 4 * this.roundTripMs) * this.#backoff;
    if (this.#inFlight.length > 0 && this.#options.now() - this.#progressMs > patienceMs) {
      this.#backoff = Math.min(2 * this.#backoff, MOST_BACKOFF);
      this.#lose();
    }
    this.#drain();
  }

  /** Gives up all that has not been acknowledged. */
  restart(): void {
    this.#epoch = this.#options.nextEpoch();
    this.#acknowledged = 0;
    this.#waiting = [];
    this.#inFlight = [];
    this.#inFlightBytes = 0;
  }

  /** For a peer that is leaving, and will hear no acknowledgement. */
  flush(): void {
    for (const chunk of this.#waiting.splice(0)) this.#sendChunk(chunk);
  }

  #drain(): void {
    while (this.hasUnsent && this.#inFlightBytes < WINDOW_BYTES && this.#options.isReady()) {
      const chunk = this.#waiting.shift();
      if (chunk) this.#sendChunk(chunk);
    }
  }

  #sendChunk(chunk: Uint8Array): void {
    const sentMs = this.#options.now();
    if (this.#inFlight.length === 0) this.#progressMs = sentMs;
    this.#inFlightBytes += chunk.length;
    const number = this.#acknowledged + this.#inFlight.push({ bytes: chunk.length, sentMs });
    this.#sendSegment(CHUNK, { epoch: this.#epoch, number, chunk });
  }

  #takeChunk({ epoch, number, chunk }: Segment): void {
    const { onMessage, dropped } = this.#options;
    if (epoch < (this.#inbound?.epoch ?? 0)) return;
    if (epoch !== this.#inbound?.epoch) this.#inbound = { epoch, received: 0, take: reassembler(onMessage, dropped) };
    const inbound = this.#inbound;
    if (number <= inbound.received) return;
    const isNext = number === inbound.received + 1;
    this.#sendSegment(isNext ? ACK : GAP, { epoch, number, chunk: new Uint8Array() });
    if (!isNext) return;
    inbound.received = number;
    inbound.take(chunk);
  }

  #acknowledge(number: number): void {
    for (const { bytes, sentMs } of this.#inFlight.splice(0, number - this.#acknowledged)) {
      this.#acknowledged++;
      this.#inFlightBytes -= bytes;
      this.#progressMs = this.#options.now();
      this.roundTripMs = this.#progressMs - sentMs;
      this.#backoff = 1;
    }
    this.#drain();
  }

  #lose(): void {
    this.restart();
    this.#options.onLoss();
  }

  #sendSegment(kind: number, { epoch, number, chunk }: Segment): void {
    const payload = encoding.encode((out) => {
      for (const field of [kind, epoch, number]) encoding.writeVarUint(out, field);
      encoding.writeUint8Array(out, chunk);
    });
    this.#options.send(payload, false);
  }
}

interface Segment {
  epoch: number;
  /** From 1 in each epoch. */
  number: number;
  chunk: Uint8Array;
}

function readSegment(payload: Uint8Array): Segment | undefined {
  try {
    const input = decoding.createDecoder(payload);
    if (decoding.readVarUint(input) > GAP) return undefined;
    const [epoch, number] = [decoding.readVarUint(input), decoding.readVarUint(input)];
    return { epoch, number, chunk: payload.subarray(input.pos) };
  } catch {
    return undefined;
  }
}
