import * as decoding from "lib0/decoding";
import * as encoding from "lib0/encoding";
import { messageYjsSyncStep1, messageYjsSyncStep2, messageYjsUpdate } from "y-protocols/sync";
import * as Y from "yjs";
import { isSafeAlone, isValidYjsUpdate } from "../yjs-update.ts";
import type { TransportEvents } from "./port.ts";

// The first byte of a message on the reliable channel.
/** y-webrtc's number for a Yjs sync message. */
const SYNC = 0;
const ORDERED_DATAGRAM = 100;
/** Asks the receiver to start a sync, because what was sent to it may have been lost. */
const ASK_ME = 101;

type Send = (message: Uint8Array) => void;

/** Keeps the document in step with each peer that has a reliable channel, whichever route that takes. */
export class DocumentSync {
  /** Whether any peer has yet sent all that it had. */
  hasSynced = false;
  readonly #channels = new Map<string, Send>();

  constructor(
    private readonly doc: Y.Doc,
    private readonly events: TransportEvents,
  ) {
    doc.on("update", this.#spread);
  }

  add(peer: string, send: Send): void {
    this.#channels.set(peer, send);
    this.#ask(peer);
  }

  remove(peer: string): void {
    this.#channels.delete(peer);
  }

  /** R3: makes up for whatever a route lost, in either direction. */
  repair(peer: string): void {
    this.#ask(peer);
    this.#send(peer, Uint8Array.of(ASK_ME));
  }

  sendDatagram(peer: string, bytes: Uint8Array): void {
    this.#channels.get(peer)?.(Uint8Array.of(ORDERED_DATAGRAM, ...bytes));
  }

  receive(peer: string, message: Uint8Array, isForwarded = false): void {
    if (message[0] === ORDERED_DATAGRAM) this.events.datagram(peer, message.slice(1), isForwarded);
    else if (message[0] === ASK_ME) this.#ask(peer);
    else this.#sync(peer, readSyncMessage(message));
  }

  close(): void {
    this.doc.off("update", this.#spread);
  }

  #sync(peer: string, message: SyncMessage | undefined): void {
    const { doc } = this;
    if (!message) this.events.dropped("malformed document message");
    else if (message.step === messageYjsSyncStep1) {
      this.#send(peer, syncMessage(messageYjsSyncStep2, Y.encodeStateAsUpdate(doc, message.payload)));
    } else if (message.step === messageYjsUpdate && !isSafeAlone(doc, message.payload)) {
      // The answer brings the same deletions, with whatever superseded what they delete.
      this.#ask(peer);
    } else {
      // An update that fills a gap frees others, which its sender may lack. Then it goes back to the sender too.
      const hasGap = doc.store.pendingStructs !== null || doc.store.pendingDs !== null;
      Y.applyUpdate(doc, message.payload, hasGap ? null : peer);
      this.hasSynced ||= message.step === messageYjsSyncStep2;
    }
  }

  /** Others' updates are sent on as well, which carries state round a link that has failed. */
  readonly #spread = (update: Uint8Array, origin: unknown): void => {
    const message = syncMessage(messageYjsUpdate, update);
    for (const peer of this.#channels.keys()) if (peer !== origin) this.#send(peer, message);
  };

  #ask(peer: string): void {
    this.#send(peer, syncMessage(messageYjsSyncStep1, Y.encodeStateVector(this.doc)));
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
