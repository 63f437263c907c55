import { fromBase64, toBase64, toHexString } from "lib0/buffer";

/** Makes each guess at a code slow, for whoever has seen the topic. */
const ITERATIONS = 200_000;
const IV_BYTES = 12;

/** What a room's code gives: a name that the signalling server may see, and a cipher that it cannot read. */
export interface RoomKeys {
  topic: string;
  seal(message: unknown): Promise<string>;
  /** Rejects what was not sealed with the same code. */
  unseal(sealed: string): Promise<unknown>;
}

export async function deriveRoomKeys(code: string): Promise<RoomKeys> {
  const { subtle } = crypto;
  const utf8 = (text: string) => new TextEncoder().encode(text);
  const salt = utf8("joinery room");
  const stretched = await subtle.deriveBits(
    { name: "PBKDF2", hash: "SHA-256", salt, iterations: ITERATIONS },
    await subtle.importKey("raw", utf8(code), "PBKDF2", false, ["deriveBits"]),
    256,
  );
  const root = await subtle.importKey("raw", stretched, "HKDF", false, ["deriveBits", "deriveKey"]);
  const branch = (purpose: string) => ({ name: "HKDF", hash: "SHA-256", salt, info: utf8(purpose) });
  const topic = await subtle.deriveBits(branch("topic"), root, 128);
  const password = await subtle.deriveKey(branch("password"), root, { name: "AES-GCM", length: 256 }, false, [
    "encrypt",
    "decrypt",
  ]);

  return {
    topic: toHexString(new Uint8Array(topic)),
    async seal(message) {
      const iv = crypto.getRandomValues(new Uint8Array(IV_BYTES));
      const cipher = await subtle.encrypt({ name: "AES-GCM", iv }, password, utf8(JSON.stringify(message)));
      return toBase64(Uint8Array.of(...iv, ...new Uint8Array(cipher)));
    },
    async unseal(sealed) {
      const bytes = new Uint8Array(fromBase64(sealed));
      const iv = bytes.subarray(0, IV_BYTES);
      const plain = await subtle.decrypt({ name: "AES-GCM", iv }, password, bytes.subarray(IV_BYTES));
      return JSON.parse(new TextDecoder().decode(plain));
    },
  };
}
