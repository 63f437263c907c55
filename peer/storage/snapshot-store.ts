import type { DBSchema } from "idb";
import type { SnapshotStorage } from "../access/snapshots.ts";
import type { Snapshot } from "../types.ts";
import { connectionTo } from "./connection.ts";

const SNAPSHOTS_FORMAT = 1;

interface Layout extends DBSchema {
  snapshots: { key: [code: string, atMs: number]; value: Snapshot & { code: string } };
}

const database = connectionTo<Layout>("joinery-snapshots", SNAPSHOTS_FORMAT, (created) => {
  created.createObjectStore("snapshots", { keyPath: ["code", "atMs"] });
});

const allOf = (code: string): IDBKeyRange => IDBKeyRange.bound([code, 0], [code, Number.POSITIVE_INFINITY]);

/** A host's snapshots of one room, in this browser. One that cannot be stored still lasts for the visit. */
export async function openSnapshots(code: string, onFailure: (error: unknown) => void): Promise<SnapshotStorage> {
  const stored = await database()
    .then((opened) => opened.getAll("snapshots", allOf(code)))
    .catch(() => []);
  return {
    kept: stored.map(({ atMs, reason, label, file }) => Object.freeze({ atMs, reason, label, file })),
    add: (snapshot) =>
      void database()
        .then((opened) => opened.put("snapshots", { ...snapshot, code }))
        .catch(onFailure),
    delete: ({ atMs }) =>
      void database()
        .then((opened) => opened.delete("snapshots", [code, atMs]))
        .catch(onFailure),
  };
}

export const removeSnapshots = async (code: string): Promise<void> =>
  (await database()).delete("snapshots", allOf(code));
