import * as decoding from "lib0/decoding";
import { messageYjsSyncStep1, messageYjsSyncStep2, messageYjsUpdate } from "y-protocols/sync";
import * as Y from "yjs";

/** y-webrtc's number for a Yjs sync message. Its other kinds serve awareness and BroadcastChannel. */
const SYNC_MESSAGE = 0;

/** Returns a function that hands each sound sync message to `apply`, and reports the rest. */
export function documentReader(
  apply: (message: Uint8Array) => void,
  dropped: (cause: string) => void,
): (message: Uint8Array) => void {
  return (message) => (isSyncMessage(message) ? apply(message) : dropped("malformed document message"));
}

/** Decodes the whole message, because Yjs would throw halfway through applying a damaged one. */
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

/** Some updates decode and still cannot be applied: those with an empty range, or an item that rests on a later one. */
function isSoundUpdate(update: Uint8Array): boolean {
  const { structs, ds } = Y.decodeUpdate(update);
  const deletions = [...ds.clients.values()].flat();
  return deletions.every(({ len }) => len > 0) && structs.every((each) => each.length > 0 && !refersAhead(each));
}

function refersAhead(struct: Y.AbstractStruct): boolean {
  if (!(struct instanceof Y.Item)) return false;
  const { client, clock } = struct.id;
  return [struct.origin, struct.rightOrigin, struct.parent].some(
    (other) => other instanceof Y.ID && other.client === client && other.clock >= clock,
  );
}
