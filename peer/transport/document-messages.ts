import * as decoding from "lib0/decoding";
import { messageYjsSyncStep1, messageYjsSyncStep2, messageYjsUpdate } from "y-protocols/sync";
import * as Y from "yjs";
import { isSoundUpdate } from "../sound-update.ts";

/** y-webrtc's number for a Yjs sync message. Its other kinds serve awareness and BroadcastChannel. */
const SYNC_MESSAGE = 0;
/** Ours, for a datagram that is sent in order. */
const DATAGRAM_MESSAGE = 100;

export const asDocumentMessage = (datagram: Uint8Array): Uint8Array => Uint8Array.of(DATAGRAM_MESSAGE, ...datagram);

/** Returns a function that hands each sound sync message to `apply`, and reports the rest. */
export function documentReader(
  apply: (message: Uint8Array) => void,
  dropped: (cause: string) => void,
  onDatagram: (bytes: Uint8Array) => void,
): (message: Uint8Array) => void {
  return (message) => {
    if (message[0] === DATAGRAM_MESSAGE) onDatagram(message.slice(1));
    else if (isSyncMessage(message)) apply(message);
    else dropped("malformed document message");
  };
}

function isSyncMessage(message: Uint8Array): boolean {
  try {
    const decoder = decoding.createDecoder(message);
    if (decoding.readVarUint(decoder) !== SYNC_MESSAGE) return false;
    const step = decoding.readVarUint(decoder);
    const payload = decoding.readVarUint8Array(decoder);
    if (step === messageYjsSyncStep2 || step === messageYjsUpdate) return isSoundUpdate(payload);
    Y.decodeStateVector(payload);
    return step === messageYjsSyncStep1;
  } catch {
    return false;
  }
}
