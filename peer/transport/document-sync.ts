import * as decoding from "lib0/decoding";
import * as encoding from "lib0/encoding";
import { messageYjsSyncStep1, messageYjsSyncStep2, messageYjsUpdate } from "y-protocols/sync";
import * as Y from "yjs";
import { limits } from "../limits.ts";
import { isSafeAlone, isValidYjsUpdate } from "../yjs-update.ts";
import type { TransportEvents } from "./port.ts";

// The first byte of a message on the reliable channel.
/** y-webrtc's number for a Yjs sync message. */
const SYNC = 0;
const ORDERED_DATAGRAM = 100;
/** Asks the receiver to start a sync, because what was sent to it may have been lost. */
const ASK_ME = 101;
/** An answer is next that is worth waiting for. The second byte is its length, as a power of two. */
const LARGE_ANSWER = 102;

const LARGE_BYTES = 8 * 1024;
const ANSWER_MS = 1_500;
/** In bytes a millisecond. If a large answer comes more slowly than this, another peer is asked as well. */
const SLOWEST_ANSWER = 10;

type Send = (message: Uint8Array) => void;

interface SyncOptions {
  now(): number;
  /** Whether a peer is sent updates as they are written. */
  isEager(peer: string): boolean;
  /** A peer that is silent is asked all the same, but holds up no other. */
  isAnswering(peer: string): boolean;
  /** H3: nothing is taken from a viewer. */
  mayWrite(peer: string): boolean;
  /** Each update that is written here, as a message for `receive`. */
  onWritten?(message: Uint8Array): void;
}

const OVER_PERFECT_LINKS: SyncOptions = {
  now: () => 0,
  isEager: () => true,
  isAnswering: () => true,
  mayWrite: () => true,
};

/**
 * Keeps the document in step with each peer that has a reliable channel, whichever route that takes. Only its author
 * sends an update unasked. One peer is asked at a time, so that nothing comes twice.
 */
export class DocumentSync {
  /** Whether any peer has yet sent all that it had. */
  hasSynced = false;
  readonly #channels = new Map<string, Send>();
  #toAsk = new Set<string>();
  #awaited: { peer: string; untilMs: number } | undefined;

  constructor(
    private readonly doc: Y.Doc,
    private readonly events: Omit<TransportEvents, "gatekeeper">,
    private readonly options = OVER_PERFECT_LINKS,
  ) {
    doc.on("update", this.#spread);
  }

  add(peer: string, send: Send): void {
    this.#channels.set(peer, send);
    this.ask(peer);
  }

  remove(peer: string): void {
    this.#channels.delete(peer);
    this.#toAsk.delete(peer);
    this.#stopAwaiting(peer);
  }

  /** R3: makes up for whatever a route lost, in either direction. */
  repair(peer: string): void {
    this.ask(peer);
    if (this.options.isEager(peer)) this.#send(peer, Uint8Array.of(ASK_ME));
  }

  /** Unless it is distant, when there would be too many to ask. */
  ask(peer: string): void {
    if (this.options.isEager(peer)) this.#askInTurn(peer);
  }

  /** As soon as no other peer's answer is awaited. */
  #askInTurn(peer: string): void {
    if (!this.#channels.has(peer) || !this.options.mayWrite(peer)) return;
    const isAnswering = this.options.isAnswering(peer);
    if (isAnswering && this.#awaited && this.#awaited.peer !== peer) {
      this.#toAsk.add(peer);
      return;
    }
    this.#toAsk.delete(peer);
    if (isAnswering) this.#awaited = { peer, untilMs: this.options.now() + ANSWER_MS };
    this.#send(peer, syncMessage(messageYjsSyncStep1, Y.encodeStateVector(this.doc)));
  }

  /** For a peer that is known to have something new, which goes ahead of those that only might. */
  pull(peer: string): void {
    if (this.#awaited) this.#toAsk = new Set([peer, ...this.#toAsk]);
    else this.#askInTurn(peer);
  }

  tick(): void {
    if (!this.#awaited) return;
    const { peer, untilMs } = this.#awaited;
    if (this.options.now() > untilMs || !this.options.isAnswering(peer)) this.#stopAwaiting(peer);
  }

  sendDatagram(peer: string, bytes: Uint8Array): void {
    this.#channels.get(peer)?.(Uint8Array.of(ORDERED_DATAGRAM, ...bytes));
  }

  receive(peer: string, message: Uint8Array, isForwarded = false): void {
    if (message[0] === ORDERED_DATAGRAM) this.events.datagram(peer, message.slice(1), isForwarded);
    else if (message[0] === ASK_ME) this.ask(peer);
    else if (message[0] === LARGE_ANSWER) this.#expect(peer, message);
    else this.#sync(peer, readSyncMessage(message));
  }

  close(): void {
    this.doc.off("update", this.#spread);
  }

  #sync(peer: string, message: SyncMessage | undefined): void {
    const { doc } = this;
    if (!message) this.events.dropped("malformed document message");
    else if (message.step === messageYjsSyncStep1) {
      const answer = syncMessage(messageYjsSyncStep2, Y.encodeStateAsUpdate(doc, message.payload));
      if (answer.length > LARGE_BYTES)
        this.#send(peer, Uint8Array.of(LARGE_ANSWER, Math.ceil(Math.log2(answer.length))));
      this.#send(peer, answer);
    } else if (!this.options.mayWrite(peer)) this.#stopAwaiting(peer);
    else if (message.step === messageYjsUpdate && !isSafeAlone(doc, message.payload)) {
      // The answer brings the same deletions, with whatever superseded what they delete.
      this.ask(peer);
    } else {
      Y.applyUpdate(doc, message.payload, peer);
      if (message.step !== messageYjsSyncStep2) return;
      this.hasSynced = true;
      this.#stopAwaiting(peer);
    }
  }

  readonly #spread = (update: Uint8Array, _origin: unknown, _doc: Y.Doc, { local }: Y.Transaction): void => {
    if (!local) return;
    const message = syncMessage(messageYjsUpdate, update);
    for (const peer of this.#channels.keys())
      if (this.options.isEager(peer) && !this.events.isSentInDatagrams?.(peer, update)) this.#send(peer, message);
    this.options.onWritten?.(message);
  };

  #expect(peer: string, [, power = 0]: Uint8Array): void {
    if (this.#awaited?.peer !== peer) return;
    this.#awaited.untilMs = this.options.now() + ANSWER_MS + Math.min(2 ** power, limits.roomBytes) / SLOWEST_ANSWER;
  }

  #stopAwaiting(peer: string): void {
    if (this.#awaited?.peer !== peer) return;
    this.#awaited = undefined;
    for (const next of this.#toAsk) {
      if (this.#awaited) return;
      this.#toAsk.delete(next);
      this.#askInTurn(next);
    }
  }

  #send(peer: string, message: Uint8Array): void {
    const send = this.#channels.get(peer);
    if (!send) return;
    this.events.documentSent?.(message.length);
    send(message);
  }
}

interface SyncMessage {
  step: number;
  payload: Uint8Array;
}

const syncMessage = (step: number, payload: Uint8Array): Uint8Array =>
  encoding.encode((out) => {
    encoding.writeVarUint(out, SYNC);
    encoding.writeVarUint(out, step);
    encoding.writeVarUint8Array(out, payload);
  });

/** Undefined unless Yjs can use all of it. */
function readSyncMessage(message: Uint8Array): SyncMessage | undefined {
  try {
    const input = decoding.createDecoder(message);
    if (decoding.readVarUint(input) !== SYNC) return undefined;
    const step = decoding.readVarUint(input);
    const payload = decoding.readVarUint8Array(input);
    const isUpdate = step === messageYjsSyncStep2 || step === messageYjsUpdate;
    const isValid = isUpdate ? isValidYjsUpdate(payload) : step === messageYjsSyncStep1 && Y.decodeStateVector(payload);
    return isValid ? { step, payload } : undefined;
  } catch {
    return undefined;
  }
}
