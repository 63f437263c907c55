import { sha256 } from "@noble/hashes/sha2.js";
import { concatBytes, utf8ToBytes } from "@noble/hashes/utils.js";
import * as Y from "yjs";
import { startsWith } from "../bytes.ts";
import { limits } from "../limits.ts";
import { isValidYjsUpdate } from "../yjs-update.ts";
import { laterTime, NO_TIME, splitTime, timeAsUpdate } from "./saved-time.ts";

// A room file is the signature, one byte of format, the SHA-256 of the rest, and the document as one Yjs update.

/** Format 2 added the scene graph's records and the deletion of others' entries, so format 1 is read as it is. */
const ROOM_FORMAT = 2;
const SIGNATURE = utf8ToBytes("JOINERY");
const CHECKSUM_AT = SIGNATURE.length + 1;
const UPDATE_AT = CHECKSUM_AT + 32;

export class RoomFileError extends Error {}

/** One file of all that the updates say, without what has since been trimmed. */
export function roomFileOf(updates: Uint8Array[]): Uint8Array {
  const doc = new Y.Doc();
  let latest = NO_TIME;
  try {
    doc.transact(() => {
      for (const { time, rest } of updates.map(splitTime)) {
        latest = laterTime(latest, time);
        Y.applyUpdate(doc, rest);
      }
    });
  } catch (cause) {
    throw new RoomFileError("the stored room is damaged: its document cannot be read", { cause });
  }
  return writeRoomFile(doc, [timeAsUpdate(latest)]);
}

export function writeRoomFile(doc: Y.Doc, attachments: (Uint8Array | undefined)[]): Uint8Array {
  const update = Y.mergeUpdates([Y.encodeStateAsUpdate(doc), ...attachments].filter((each) => each !== undefined));
  return concatBytes(SIGNATURE, Uint8Array.of(ROOM_FORMAT), sha256(update), update);
}

/** Attachments are kept with the document and are never synced. They are updates by authors past every peer's id. */
export const FIRST_ATTACHMENT_AUTHOR = 2 ** 32;

export function splitAttachments(update: Uint8Array): { document: Uint8Array; attachments: Uint8Array | undefined } {
  const authors = [...Y.parseUpdateMeta(update).to];
  if (authors.every(([author]) => author < FIRST_ATTACHMENT_AUTHOR))
    return { document: update, attachments: undefined };
  const without = (isAttachment: boolean): Uint8Array => {
    const skipped = authors.filter(([author]) => author >= FIRST_ATTACHMENT_AUTHOR === isAttachment);
    return Y.diffUpdate(update, Y.encodeStateVector(new Map(skipped)));
  };
  return { document: without(true), attachments: without(false) };
}

/** Returns the file's document as an update, or throws a `RoomFileError` before anything is opened. */
export function readRoomFile(file: Uint8Array): Uint8Array {
  if (!ArrayBuffer.isView(file)) throw new RoomFileError("a room file is given as its bytes, in a Uint8Array");
  if (file.length === 0) throw new RoomFileError("the room file is empty");
  if (file.length > limits.roomBytes + UPDATE_AT) {
    throw new RoomFileError(`the room file is too large: the limit is ${limits.roomBytes / 2 ** 20} MB`);
  }
  if (!startsWith(file, SIGNATURE)) throw new RoomFileError("this is not a Joinery room file, or its start is damaged");
  const format = file[SIGNATURE.length] ?? 0;
  if (format > ROOM_FORMAT) {
    throw new RoomFileError(`the room file has format ${format}, which is newer than this Joinery: update to open it`);
  }
  const update = new Uint8Array(file.subarray(UPDATE_AT));
  if (format < 1 || !startsWith(file.subarray(CHECKSUM_AT), sha256(update))) {
    throw new RoomFileError("the room file is damaged or cut short: its checksum does not match");
  }
  if (!isValidYjsUpdate(update)) throw new RoomFileError("the room file is damaged: its document cannot be read");
  return update;
}
