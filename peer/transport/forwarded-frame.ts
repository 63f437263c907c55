import { bytesToHex, concatBytes, hexToBytes } from "@noble/hashes/utils.js";
import * as decoding from "lib0/decoding";
import * as encoding from "lib0/encoding";
import { cipherOf } from "./room-keys.ts";

// R2: all that the server can read of a forwarded frame is a byte of flags and one peer's id. On the way to the server
// that is the addressee's. The server puts the sender's in its place. A broadcast is addressed to its own sender, and
// comes back from the server in a batch: a byte of flags, and then each frame with its length.

const DROPPABLE = 1;
const BROADCAST = 2;
const BATCH = 4;
export const HEADER_BYTES = 5;
/** However small a frame is, passing it on costs the server about as much as this many bytes do. */
const LEAST_COST_BYTES = 256;

export const isDroppable = (frame: Uint8Array): boolean => ((frame[0] ?? 0) & DROPPABLE) !== 0;
export const isBroadcast = (frame: Uint8Array): boolean => ((frame[0] ?? 0) & ~DROPPABLE) === BROADCAST;
export const isBatch = (frame: Uint8Array): boolean => ((frame[0] ?? 0) & BATCH) !== 0;
export const peerIn = (frame: Uint8Array): string => bytesToHex(frame.subarray(1, HEADER_BYTES));
export const costOf = (frame: Uint8Array): number => Math.max(LEAST_COST_BYTES, frame.length);

export const withPeer = (frame: Uint8Array, peer: string): Uint8Array<ArrayBuffer> =>
  concatBytes(frame.subarray(0, 1), hexToBytes(peer), frame.subarray(HEADER_BYTES));

/** The seal covers the flags and both ids, so a frame cannot be passed off as another's, or for another. */
const cipherFor = (key: Uint8Array, flags: Uint8Array, from: string, to: string) =>
  cipherOf(key, concatBytes(flags, hexToBytes(from + to)));

export function sealFrame(
  key: Uint8Array,
  { from, to, mayDrop }: { from: string; to: string; mayDrop: boolean },
  payload: Uint8Array,
): Uint8Array<ArrayBuffer> {
  const flags = Uint8Array.of((mayDrop ? DROPPABLE : 0) | (to === from ? BROADCAST : 0));
  return concatBytes(flags, hexToBytes(to), cipherFor(key, flags, from, to).encrypt(payload));
}

/** Undefined unless its sender sealed it for `self` or for everyone, with that key. */
export function unsealFrame(key: Uint8Array, self: string, frame: Uint8Array): Uint8Array | undefined {
  try {
    const from = peerIn(frame);
    const cipher = cipherFor(key, frame.subarray(0, 1), from, isBroadcast(frame) ? from : self);
    return cipher.decrypt(frame.subarray(HEADER_BYTES));
  } catch {
    return undefined;
  }
}

export const batchOf = (frames: Uint8Array[]): Uint8Array =>
  encoding.encode((out) => {
    encoding.writeUint8(out, BATCH | DROPPABLE);
    for (const frame of frames) encoding.writeVarUint8Array(out, frame);
  });

/** Undefined if it is cut short. */
export function framesIn(batch: Uint8Array): Uint8Array[] | undefined {
  const [input, frames]: [decoding.Decoder, Uint8Array[]] = [decoding.createDecoder(batch), []];
  try {
    for (input.pos = 1; input.pos < batch.length; ) frames.push(decoding.readVarUint8Array(input));
    return input.pos === batch.length ? frames : undefined;
  } catch {
    return undefined;
  }
}
