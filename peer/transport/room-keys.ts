import { gcm } from "@noble/ciphers/aes.js";
import { xchacha20poly1305 } from "@noble/ciphers/chacha.js";
import { bytesToUtf8, managedNonce } from "@noble/ciphers/utils.js";
import { hkdf } from "@noble/hashes/hkdf.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import { fromBase64, toBase64 } from "lib0/buffer";

/** Makes each guess at a code slow, for whoever has seen the topic. */
const ITERATIONS = 200_000;
const SALT = utf8ToBytes("joinery room");

interface Cipher {
  encrypt(plain: Uint8Array): Uint8Array;
  /** Throws on what was not encrypted with the same code. */
  decrypt(sealed: Uint8Array): Uint8Array;
}

/** What a room's code gives: a name that the server may see, and ciphers that it cannot read or forge. */
export interface RoomKeys {
  topic: string;
  seal(message: unknown): string;
  /** Throws on what was not sealed with the same code. */
  unseal(sealed: string): unknown;
  /** For one forwarded frame. `context` is not sent, and must be the same at both ends. */
  forwarding(context: Uint8Array): Cipher;
}

/** Only the stretching is asynchronous, since a simulation cannot wait for a promise. */
export async function deriveRoomKeys(code: string): Promise<RoomKeys> {
  const { subtle } = crypto;
  const stretched = await subtle.deriveBits(
    { name: "PBKDF2", hash: "SHA-256", salt: SALT, iterations: ITERATIONS },
    await subtle.importKey("raw", utf8ToBytes(code), "PBKDF2", false, ["deriveBits"]),
    256,
  );
  return roomKeysFrom(new Uint8Array(stretched));
}

export function roomKeysFrom(secret: Uint8Array): RoomKeys {
  const derive = (purpose: string, bytes: number) => hkdf(sha256, secret, SALT, utf8ToBytes(purpose), bytes);
  // Every release seals signals alike, so that peers of different releases can tell that they are.
  const signals = managedNonce(gcm)(derive("password", 32));
  const forwardingKey = derive("forwarding", 32);
  const forwarding = managedNonce(xchacha20poly1305);
  return {
    topic: bytesToHex(derive("topic", 16)),
    seal: (message) => toBase64(signals.encrypt(utf8ToBytes(JSON.stringify(message)))),
    unseal: (sealed) => JSON.parse(bytesToUtf8(signals.decrypt(fromBase64(sealed)))),
    forwarding: (context) => forwarding(forwardingKey, context),
  };
}
