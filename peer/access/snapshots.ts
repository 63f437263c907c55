import { limits } from "../limits.ts";
import type { Snapshot } from "../types.ts";

const INTERVAL_MS = 15_000;
/** Taking one stops the frame for a time that goes with its size, so a large room's are taken less often. */
const BYTES_PER_MS = 20;

/** Where a host keeps its snapshots between visits. */
export interface SnapshotStorage {
  /** Oldest first. */
  kept: Snapshot[];
  add(snapshot: Snapshot): void;
  delete(snapshot: Snapshot): void;
}

interface SnapshotsOptions {
  storage: SnapshotStorage | undefined;
  localNow(): number;
  date(): number;
  /** Goes up whenever the room's state changes. */
  version(): number;
  take(): Pick<Snapshot, "file" | "label">;
}

/** H4: earlier states of the room, which a host keeps as work goes on. */
export class Snapshots {
  all: readonly Snapshot[];
  #version: number | undefined;
  #dueMs = 0;

  constructor(private readonly options: SnapshotsOptions) {
    this.all = Object.freeze([...(options.storage?.kept ?? [])]);
  }

  frame(): void {
    const { localNow, version } = this.options;
    if (localNow() >= this.#dueMs && version() !== this.#version) this.take("work");
  }

  take(reason: Snapshot["reason"]): Snapshot {
    const { storage, localNow, date, version, take } = this.options;
    // Its time is also its key.
    const atMs = Math.max(Math.round(date()), (this.all.at(-1)?.atMs ?? -1) + 1);
    const snapshot = Object.freeze({ ...take(), atMs, reason });
    this.#version = version();
    this.#dueMs = localNow() + Math.max(INTERVAL_MS, snapshot.file.length / BYTES_PER_MS);
    storage?.add(snapshot);
    const all = [...this.all, snapshot];
    const bytes = (): number => all.reduce((sum, { file }) => sum + file.length, 0);
    while (all.length > limits.snapshots || (all.length > 2 && bytes() > limits.snapshotBytes))
      for (const dropped of all.splice(leastMissed(all, atMs), 1)) storage?.delete(dropped);
    this.all = Object.freeze(all);
    return snapshot;
  }
}

/** The one that leaves the smallest gap for its age, so that recent ones are close together and old ones far apart. */
function leastMissed(all: Snapshot[], nowMs: number): number {
  const losses = all.map(({ atMs, reason }, at) => {
    const [before, after] = [all[at - 1], all[at + 1]];
    const gap = before && after ? (after.atMs - before.atMs) / (nowMs - atMs) : Number.POSITIVE_INFINITY;
    return reason === "work" ? gap : gap + 1;
  });
  return losses.indexOf(Math.min(...losses));
}
