import * as decoding from "lib0/decoding";
import { messageYjsSyncStep1, messageYjsSyncStep2, messageYjsUpdate } from "y-protocols/sync";
import * as Y from "yjs";
import { isSoundUpdate } from "../sound-update.ts";

/** y-webrtc's number for a Yjs sync message. Its other kinds serve awareness and BroadcastChannel. */
const SYNC_MESSAGE = 0;

/** Returns a function that hands each sound sync message to `apply`, and reports the rest. */
export function documentReader(
  apply: (message: Uint8Array) => void,
  dropped: (cause: string) => void,
): (message: Uint8Array) => void {
  return (message) => (isSyncMessage(message) ? apply(message) : dropped("malformed document message"));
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
