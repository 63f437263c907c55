import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";

/** One self-contained .glb file. A scene names it by its hash, and may be known before it has arrived. */
export interface Model {
  readonly hash: string;
  readonly byteLength: number;
  receivedBytes: number;
  /** Undefined until all of it is here. */
  bytes?: Uint8Array;
}

export const MODEL_HASH = /^[0-9a-f]{32}$/;

export const hashOfModel = (bytes: Uint8Array): string => bytesToHex(sha256(bytes)).slice(0, 32);

export const modelOf = (bytes: Uint8Array): Model => ({
  hash: hashOfModel(bytes),
  byteLength: bytes.length,
  receivedBytes: bytes.length,
  bytes,
});
