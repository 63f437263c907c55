import { gcm } from "@noble/ciphers/aes.js";
import { xchacha20poly1305 } from "@noble/ciphers/chacha.js";
import { bytesToUtf8, managedNonce } from "@noble/ciphers/utils.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import { fromBase64, toBase64 } from "lib0/buffer";

/** Makes each guess at a code slow, for whoever has seen the topic. */
const ITERATIONS = 200_000;
const SALT = utf8ToBytes("joinery room");

interface Cipher {
  encrypt(plain: Uint8Array): Uint8Array;
  /** Throws on what was not encrypted with the same key. */
  decrypt(sealed: Uint8Array): Uint8Array;
}

/** What a room's code gives: a name that the server may see, and ciphers that it cannot read or forge. */
export interface RoomKeys {
  topic: string;
  seal(message: unknown): string;
  /** Throws on what was not sealed with the same code. */
  unseal(sealed: string): unknown;
  /** For broadcasts in a room with no host. */
  broadcastKey: Uint8Array;
}

/** For one frame or message. `context` is not sent, and must be the same at both ends. */
export const cipherOf = (key: Uint8Array, context: Uint8Array): Cipher => managedNonce(xchacha20poly1305)(key, context);

/** Only this is asynchronous, since a simulation cannot wait for a promise. */
export async function deriveRoomKeys(code: string): Promise<RoomKeys> {
  const { subtle } = crypto;
  const stretched = await subtle.deriveBits(
    { name: "PBKDF2", hash: "SHA-256", salt: SALT, iterations: ITERATIONS },
    await subtle.importKey("raw", utf8ToBytes(code), "PBKDF2", false, ["deriveBits"]),
    256,
  );
  const root = await subtle.importKey("raw", stretched, "HKDF", false, ["deriveBits"]);
  const derive = async (purpose: string, bits: number) => {
    const branch = { name: "HKDF", hash: "SHA-256", salt: SALT, info: utf8ToBytes(purpose) };
    return new Uint8Array(await subtle.deriveBits(branch, root, bits));
  };
  const topic = bytesToHex(await derive("topic", 128));
  return roomKeysFrom(topic, await derive("password", 256), await derive("forwarding", 256));
}

export function roomKeysFrom(topic: string, signallingKey: Uint8Array, broadcastKey: Uint8Array): RoomKeys {
  // Every release seals signals alike, so that peers of different releases can tell that they are.
  const signals = managedNonce(gcm)(signallingKey);
  return {
    topic,
    seal: (message) => toBase64(signals.encrypt(utf8ToBytes(JSON.stringify(message)))),
    unseal: (sealed) => JSON.parse(bytesToUtf8(signals.decrypt(fromBase64(sealed)))),
    broadcastKey,
  };
}
