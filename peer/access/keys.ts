import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, hexToBytes, randomBytes, utf8ToBytes } from "@noble/hashes/utils.js";
import { getPublicKey, getSharedSecret, hashes, sign, utils, verify } from "@noble/secp256k1";
import { fromBase64, toBase64 } from "lib0/buffer";
import * as v from "valibot";
import { digestOf } from "../digest.ts";
import { KEY } from "./key-file.ts";

// ECDSA and ECDH on secp256k1. One small library has both, and needs no hash but the SHA-256 that the core has already.
hashes.sha256 = sha256;
hashes.hmacSha256 = (key, message) => hmac(sha256, key, message);

/** The two operations that take milliseconds. A simulation of many peers gets the same results a quicker way. */
export interface Curve {
  verify(signature: Uint8Array, message: Uint8Array, publicKey: Uint8Array): boolean;
  getSharedSecret(secret: Uint8Array, publicKey: Uint8Array): Uint8Array;
}
export const CURVE: Curve = { verify, getSharedSecret };

/** A public key, in hex. */
export const publicKeySchema = v.pipe(v.string(), v.regex(/^0[23][0-9a-f]{64}$/));
/** The start of a SHA-256, in hex. A person is known by that of their public key. */
export const HASH = /^[0-9a-f]{32}$/;
export const hashOf = (text: string): string => digestOf(text).slice(0, 32);

export class KeyPair {
  readonly publicKey: string;
  readonly fingerprint: string;

  constructor(readonly secret: Uint8Array) {
    this.publicKey = bytesToHex(getPublicKey(secret));
    this.fingerprint = hashOf(this.publicKey);
  }

  sign(text: string): string {
    return toBase64(sign(utf8ToBytes(text), this.secret));
  }
}

export function isSigned(curve: Curve, text: string, signature: string, publicKey: string): boolean {
  try {
    return curve.verify(fromBase64(signature), utf8ToBytes(text), hexToBytes(publicKey));
  } catch {
    return false;
  }
}

export const newSecret = (): Uint8Array => randomBytes(32);

export function keyPairOf(key: string): KeyPair {
  if (typeof key !== "string" || !KEY.test(key) || !utils.isValidSecretKey(hexToBytes(key)))
    throw new RangeError("a key is 64 hexadecimal digits, as `newKey()` makes them");
  return new KeyPair(hexToBytes(key));
}
