import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import { etc, getPublicKey, Point } from "@noble/secp256k1";
import { CURVE, type Curve } from "../../peer/access/keys.ts";

/**
 * Seeded secrets for simulated peers, and the curve's own results without the work that a hundred devices would share
 * out: each signature is checked once, and a shared secret comes from both secret keys, which is ten times as quick.
 */
export class SimulatedKeys implements Curve {
  readonly #secrets = new Map<string, Uint8Array>();
  readonly #verdicts = new Map<string, boolean>();

  secretFrom(seed: string): Uint8Array {
    const secret = sha256(utf8ToBytes(seed));
    this.#secrets.set(bytesToHex(getPublicKey(secret)), secret);
    return secret;
  }

  verify(...given: Parameters<Curve["verify"]>): boolean {
    const question = given.map(bytesToHex).join();
    const verdict = this.#verdicts.get(question) ?? CURVE.verify(...given);
    this.#verdicts.set(question, verdict);
    return verdict;
  }

  getSharedSecret(secret: Uint8Array, publicKey: Uint8Array): Uint8Array {
    const theirs = this.#secrets.get(bytesToHex(publicKey));
    if (!theirs) return CURVE.getSharedSecret(secret, publicKey);
    const product = etc.mod(etc.bytesToNumberBE(secret) * etc.bytesToNumberBE(theirs), Point.CURVE().n);
    return getPublicKey(etc.numberToBytesBE(product));
  }
}
