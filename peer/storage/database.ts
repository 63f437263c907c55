// The lobby loads this file, so it knows rooms only as bytes.
import type { DBSchema } from "idb";
import { connectionTo } from "./connection.ts";

/** The layout's version. docs/protocol.md describes it, and tests/fixtures holds a sample. */
const STORAGE_FORMAT = 1;

/** What Joinery's lobby shows of a room. One that `joinRoom` keeps has none of it, and is not listed. */
export interface Listing {
  title: string;
  done: number;
  total: number;
}

export interface RoomSummary extends Partial<Listing> {
  code: string;
  /** What this person was called there. */
  name: string;
  /** Milliseconds since 1970. */
  storedAtMs: number;
}

export type ListedRoom = RoomSummary & Listing;

interface Layout extends DBSchema {
  rooms: { key: string; value: RoomSummary };
  updates: { key: number; value: { code: string; update: Uint8Array }; indexes: { code: string } };
}

const database = connectionTo<Layout>("joinery", STORAGE_FORMAT, (created) => {
  created.createObjectStore("rooms", { keyPath: "code" });
  created.createObjectStore("updates", { autoIncrement: true }).createIndex("code", "code");
});

async function beginWriting() {
  const transaction = (await database()).transaction(["rooms", "updates"], "readwrite");
  const { done } = transaction;
  // When a request fails first, nobody is left to wait for this.
  done.catch(() => {});
  return { transaction, done, rooms: transaction.objectStore("rooms"), updates: transaction.objectStore("updates") };
}

/** The latest first. */
export async function listRooms(): Promise<ListedRoom[]> {
  const rooms = await (await database()).getAll("rooms");
  return rooms
    .filter((room): room is ListedRoom => room.title !== undefined)
    .sort((a, b) => b.storedAtMs - a.storedAtMs);
}

export async function readUpdates(code: string): Promise<Uint8Array[]> {
  const rows = await (await database()).getAllFromIndex("updates", "code", code);
  return rows.map(({ update }) => update);
}

/** Resolves to whether the room was already there. */
export async function appendUpdates(summary: RoomSummary, batch: Uint8Array[]): Promise<boolean> {
  const { code } = summary;
  const { transaction, done, rooms, updates } = await beginWriting();
  const found = rooms.getKey(code);
  const requests = [found, rooms.put(summary), ...batch.map((update) => updates.add({ code, update }))];
  // Otherwise the browser would ask this page first, which may be closing.
  transaction.commit();
  await Promise.all([...requests, done]);
  return (await found) !== undefined;
}

/** Replaces a room's updates with one. It is a single transaction, so no other tab's update can fall between. */
export async function mergeUpdates(summary: RoomSummary, merge: (stored: Uint8Array[]) => Uint8Array): Promise<void> {
  const { code } = summary;
  const { done, rooms, updates } = await beginWriting();
  const [keys, rows] = await Promise.all([updates.index("code").getAllKeys(code), updates.index("code").getAll(code)]);
  const added = updates.add({ code, update: merge(rows.map(({ update }) => update)) });
  await Promise.all([added, ...keys.map((key) => updates.delete(key)), rooms.put(summary), done]);
}

export async function removeRoom(code: string): Promise<void> {
  const { done, rooms, updates } = await beginWriting();
  const keys = await updates.index("code").getAllKeys(code);
  await Promise.all([...keys.map((key) => updates.delete(key)), rooms.delete(code), done]);
}

/** Why storage failed, as the start of a sentence. */
export function whyNotStored(error: unknown): string {
  const { name, message } = error instanceof Error ? error : new Error(String(error));
  if (name === "QuotaExceededError") return "This browser's storage is full";
  if (name === "SecurityError" || /denied permission/.test(message)) return "This browser forbids storage";
  if (name === "VersionError") return "A newer Joinery has used this browser's storage (reload to update)";
  return `This browser's storage is not working (${message.replace(/\.$/, "")})`;
}
