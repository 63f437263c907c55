import { bytesToHex, concatBytes, hexToBytes } from "@noble/hashes/utils.js";

// A datagram about a model is the mark, its type, the model's hash, the number of a piece, and perhaps that piece.

export const PIECE_BYTES = 1_024;
/** Every other datagram starts with the protocol's version, which is never 0. */
const MARK = [0, 0x4d];
const TYPES = ["ask", "piece", "lack"] as const;
const HASH_AT = 3;
const INDEX_AT = 19;
const PIECE_AT = 21;

export interface ModelMessage {
  type: (typeof TYPES)[number];
  hash: string;
  index: number;
  piece?: Uint8Array;
}

export const writeModelMessage = ({ type, hash, index, piece = new Uint8Array() }: ModelMessage): Uint8Array =>
  concatBytes(Uint8Array.of(...MARK, TYPES.indexOf(type), ...hexToBytes(hash), index >> 8, index & 0xff), piece);

/** Undefined for any other datagram. */
export function readModelMessage(bytes: Uint8Array): ModelMessage | undefined {
  const type = bytes.length >= PIECE_AT && MARK.every((byte, at) => bytes[at] === byte) && TYPES[bytes[2] ?? -1];
  if (!type) return undefined;
  return {
    type,
    hash: bytesToHex(bytes.subarray(HASH_AT, INDEX_AT)),
    index: ((bytes[INDEX_AT] ?? 0) << 8) | (bytes[INDEX_AT + 1] ?? 0),
    piece: bytes.subarray(PIECE_AT),
  };
}
