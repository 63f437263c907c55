// The lobby loads this file, so it knows recordings only as bytes.
import type { DBSchema } from "idb";
import { connectionTo } from "../../peer/storage/connection.ts";

/** The layout's version. docs/protocol.md describes it. */
const RECORDINGS_FORMAT = 1;

export interface RecordingSummary {
  id: string;
  /** These two are the scene's. */
  name: string;
  title: string;
  /** Milliseconds since 1970. */
  startedAtMs: number;
  durationMs: number;
  bytes: number;
}

interface Layout extends DBSchema {
  recordings: { key: string; value: RecordingSummary };
  pieces: { key: [id: string, index: number]; value: Uint8Array<ArrayBuffer> };
}

// Apart from the rooms' database, which an older Joinery in another tab may be using.
const database = connectionTo<Layout>("joinery-recordings", RECORDINGS_FORMAT, (created) => {
  created.createObjectStore("recordings", { keyPath: "id" });
  created.createObjectStore("pieces");
});

const piecesOf = (id: string): IDBKeyRange => IDBKeyRange.bound([id, 0], [id, Number.POSITIVE_INFINITY]);
const beginWriting = async () => (await database()).transaction(["recordings", "pieces"], "readwrite");

/** The latest first. */
export async function listRecordings(): Promise<RecordingSummary[]> {
  const recordings = await (await database()).getAll("recordings");
  return recordings.sort((a, b) => b.startedAtMs - a.startedAtMs);
}

export async function appendPiece(summary: RecordingSummary, index: number, piece: Uint8Array): Promise<void> {
  const transaction = await beginWriting();
  const requests = [
    transaction.objectStore("recordings").put(summary),
    transaction.objectStore("pieces").put(new Uint8Array(piece), [summary.id, index]),
  ];
  // Otherwise the browser would ask this page first, which may be closing.
  transaction.commit();
  await Promise.all([...requests, transaction.done]);
}

/** The file, up to the first piece that was not stored. */
export async function readStoredRecording(id: string): Promise<Uint8Array> {
  const { store } = (await database()).transaction("pieces");
  const [keys, pieces] = await Promise.all([store.getAllKeys(piecesOf(id)), store.getAll(piecesOf(id))]);
  return new Uint8Array(await new Blob(pieces.filter((_, index) => keys[index]?.[1] === index)).arrayBuffer());
}

export async function removeRecording(id: string): Promise<void> {
  const transaction = await beginWriting();
  await Promise.all([
    transaction.objectStore("recordings").delete(id),
    transaction.objectStore("pieces").delete(piecesOf(id)),
    transaction.done,
  ]);
}
