import { sha256 } from "@noble/hashes/sha2.js";
import { concatBytes, createView, utf8ToBytes } from "@noble/hashes/utils.js";
import { startsWith } from "../../peer/bytes.ts";
import { limits } from "../../peer/limits.ts";

// A recording is the signature, one byte of format, and chunks. See docs/protocol.md.

/** Format 2 differs from 1 only in that a link's route may be `forwarded`. */
const RECORDING_FORMAT = 2;
const SIGNATURE = utf8ToBytes("JOINREC");
const CHECKSUM_BYTES = 8;
/** The length, the length with every bit flipped, and the checksum. */
export const HEADING_BYTES = 8 + CHECKSUM_BYTES;

export class RecordingError extends Error {}

/** Each covers the one before, so that a missing chunk is noticed. */
const checksumOf = (before: Uint8Array, content: Uint8Array): Uint8Array =>
  sha256.create().update(before).update(content).digest().subarray(0, CHECKSUM_BYTES);

export class ChunkWriter {
  private checksum: Uint8Array | undefined;

  /** What to append to the file. A chunk with no content ends it. */
  wrap(content: Uint8Array): Uint8Array {
    const opening = this.checksum ? [] : [SIGNATURE, Uint8Array.of(RECORDING_FORMAT)];
    this.checksum = checksumOf(this.checksum ?? SIGNATURE, content);
    const lengths = new Uint8Array(8);
    createView(lengths).setUint32(0, content.length, true);
    createView(lengths).setUint32(4, ~content.length, true);
    return concatBytes(...opening, lengths, this.checksum, content);
  }
}

export const isRecordingFile = (file: Uint8Array): boolean => startsWith(file, SIGNATURE);

/** For a file that has not been read yet. */
export function requireRecordingSize(bytes: number): void {
  if (bytes === 0) throw new RecordingError("the recording is empty");
  if (bytes > limits.recordingBytes) {
    throw new RecordingError(`the recording is too large: the limit is ${limits.recordingBytes / 2 ** 20} MB`);
  }
}

/** The content of every whole chunk. A crash may leave part of the last, or zeros in place of it. */
export function readChunks(file: Uint8Array): { chunks: Uint8Array[]; isCutShort: boolean } {
  requireRecordingSize(file.length);
  if (!isRecordingFile(file)) throw new RecordingError("this is not a Joinery recording, or its start is damaged");
  const format = file[SIGNATURE.length] ?? RECORDING_FORMAT;
  if (format > RECORDING_FORMAT) {
    throw new RecordingError(`the recording has format ${format}, which is newer than this Joinery: update to open it`);
  }
  const numbers = createView(file);
  const chunks: Uint8Array[] = [];
  let checksum: Uint8Array = SIGNATURE;
  for (let at = SIGNATURE.length + 1; at + HEADING_BYTES <= file.length; ) {
    const length = numbers.getUint32(at, true);
    const isLengthSound = ~length === numbers.getInt32(at + 4, true);
    const end = at + HEADING_BYTES + (isLengthSound ? length : 0);
    // A copy, since lib0 reads past the end of a view.
    const content = new Uint8Array(file.subarray(at + HEADING_BYTES, end));
    checksum = checksumOf(checksum, content);
    if (!isLengthSound || !startsWith(file.subarray(at + 8), checksum)) {
      if (file.subarray(end).every((byte) => byte === 0)) break;
      throw new RecordingError(`the recording is damaged: the checksum of the chunk at byte ${at} does not match`);
    }
    if (length === 0) return { chunks, isCutShort: false };
    chunks.push(content);
    at = end;
  }
  return { chunks, isCutShort: true };
}
