import { bytesToHex, concatBytes, createView, hexToBytes } from "@noble/hashes/utils.js";

// A datagram about a model is its type, the model's hash, a number, and what that type carries.

export const PIECE_BYTES = 1_024;
/** A request's number wraps round here. */
export const REQUEST_NUMBERS = 2 ** 16;
export const MODELS_CHANNEL = "models";
const TYPES = ["request", "piece", "lack", "receipt"] as const;
const HASH_AT = 1;
const NUMBER_AT = 17;
const BODY_AT = 19;

interface Heading {
  hash: string;
  /** A piece's, or else the request's. */
  number: number;
}

export type PieceRequest = Heading & { type: "request"; pieces: number[] };
/** It goes just ahead of a request's pieces. */
export interface Receipt extends Heading {
  type: "receipt";
  /** How many peers its sender is serving. */
  clients: number;
  /** How long the request waited there. */
  heldMs: number;
  /** All its sender's other datagrams, in pieces a second. */
  load: number;
}
export type ModelMessage =
  PieceRequest | Receipt | (Heading & ({ type: "piece"; bytes: Uint8Array } | { type: "lack" }));

const bytesOf = (number: number): number[] => [number >> 8, number & 0xff];

function bodyOf(message: ModelMessage): Uint8Array {
  if (message.type === "piece") return message.bytes;
  if (message.type === "request") return Uint8Array.from(message.pieces.flatMap(bytesOf));
  if (message.type === "lack") return new Uint8Array();
  return Uint8Array.from([message.clients, message.heldMs, message.load], (each) => Math.min(Math.round(each), 0xff));
}

export function writeModelMessage(message: ModelMessage): Uint8Array {
  const { type, hash, number } = message;
  return concatBytes(Uint8Array.of(TYPES.indexOf(type), ...hexToBytes(hash), ...bytesOf(number)), bodyOf(message));
}

/** Undefined if it is malformed. */
export function readModelMessage(bytes: Uint8Array): ModelMessage | undefined {
  const type = bytes.length >= BODY_AT && TYPES[bytes[0] ?? -1];
  if (!type) return undefined;
  const view = createView(bytes);
  const [hash, number] = [bytesToHex(bytes.subarray(HASH_AT, NUMBER_AT)), view.getUint16(NUMBER_AT)];
  const body = bytes.subarray(BODY_AT);
  if (type === "piece") return { type, hash, number, bytes: body };
  if (type === "receipt")
    return { type, hash, number, clients: body[0] || 1, heldMs: body[1] ?? 0, load: body[2] ?? 0 };
  if (type === "lack") return { type, hash, number };
  const pieces = Array.from({ length: body.length >> 1 }, (_, index) => view.getUint16(BODY_AT + 2 * index));
  return { type, hash, number, pieces };
}
