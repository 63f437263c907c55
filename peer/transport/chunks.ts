import { limits } from "../limits.ts";

/** A data channel loses a message of over 256 kB without a word. Every implementation carries this much. */
export const CHUNK_BYTES = 16 * 1024;

// The first byte of each chunk.
const LAST = 0;
const MORE = 1;

export function splitIntoChunks(message: Uint8Array): Uint8Array[] {
  const chunks: Uint8Array[] = [];
  for (let start = 0; start < message.length; start += CHUNK_BYTES - 1) {
    const payload = message.subarray(start, start + CHUNK_BYTES - 1);
    const chunk = new Uint8Array(1 + payload.length);
    chunk[0] = start + payload.length < message.length ? MORE : LAST;
    chunk.set(payload, 1);
    chunks.push(chunk);
  }
  return chunks;
}

/** Returns a function to call with each chunk of an ordered channel. */
export function reassembler(
  onMessage: (message: Uint8Array) => void,
  dropped: (cause: string) => void,
): (chunk: Uint8Array) => void {
  let payloads: Uint8Array[] = [];
  let length = 0;

  return (chunk) => {
    if (chunk.length < 2 || (chunk[0] !== LAST && chunk[0] !== MORE)) return dropped("malformed chunk");
    length += chunk.length - 1;
    if (length <= limits.roomBytes) payloads.push(chunk.subarray(1));
    if (chunk[0] === MORE) return;

    const message = length <= limits.roomBytes ? concatenate(payloads, length) : undefined;
    payloads = [];
    length = 0;
    if (message) onMessage(message);
    else dropped("oversized document message");
  };
}

function concatenate(payloads: Uint8Array[], length: number): Uint8Array {
  const whole = new Uint8Array(length);
  let offset = 0;
  for (const payload of payloads) {
    whole.set(payload, offset);
    offset += payload.length;
  }
  return whole;
}
