import { RoomFileError, readRoomFile, roomFileOf } from "../log/room-file.ts";
import { appendUpdates, type Listing, mergeUpdates, type RoomSummary, readUpdates, whyNotStored } from "./database.ts";
import {
  canLeaveUnconfirmed,
  forgetUnconfirmed,
  leaveUnconfirmed,
  readUnconfirmed,
  unconfirmedKeys,
} from "./unconfirmed.ts";

const RETRY_MS = 3_000;

/** A tab merges the stored updates into one each time that it has added this many, and one more for each kilobyte of assets. */
const UPDATES_BETWEEN_MERGES = 100;

/** The live copy of a room. */
export interface RoomSource {
  id: string;
  save(): Uint8Array;
  /** Undefined while there is nothing worth storing. */
  describe(): Partial<Listing> | undefined;
  /** A merge rewrites these too, so a room with many is merged less often. */
  assetBytes?(): number;
}

/** One visit's writing of its room to this browser. It only ever adds to what is there, so tabs can share a room. */
export class RoomStore {
  /** Why the room is not being stored, while it is not. */
  problem: string | undefined;
  readonly isSafeAtClosing = canLeaveUnconfirmed();
  /** An update is of use only after all those before it, so `new` and `failing` call for the whole room. */
  #state: "new" | "appending" | "failing" | "off" = "new";
  #source: RoomSource | undefined;
  #waiting: Uint8Array[] = [];
  readonly #unconfirmed = new Map<Promise<void>, Uint8Array[]>();
  #inherited: string[] = [];
  #hasRows = false;
  #sinceMerge = 0;
  #retry: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly code: string,
    private readonly name: string,
    /** How the person can remove a stored room, as the end of a sentence. */
    private readonly removal: string,
    private readonly onProblem?: (problem: string) => void,
  ) {}

  /** The stored room as a file, if there is one and it can be read. */
  async load(): Promise<Uint8Array | undefined> {
    try {
      const keys = unconfirmedKeys(this.code);
      const leftBehind = readUnconfirmed(keys);
      const stored = await readUpdates(this.code);
      this.#inherited = keys;
      this.#hasRows = stored.length > 0;
      return stored.length + leftBehind.length > 0 ? roomFileOf([...stored, ...leftBehind]) : undefined;
    } catch (error) {
      if (error instanceof RoomFileError) this.leaveAlone(error);
      else this.#report(error);
      return undefined;
    }
  }

  /** What cannot be read is not written over either: a newer Joinery may make sense of it. */
  leaveAlone({ message }: RoomFileError): void {
    if (!this.#hasRows) return;
    this.#state = "off";
    this.#setProblem(`This browser's copy was not opened: ${message}. Nothing is stored until you ${this.removal}.`);
  }

  follow(source: RoomSource): void {
    this.#source = source;
    this.#flush();
  }

  add(update: Uint8Array): void {
    // The peer is in the middle of a change, and may make several more before it is done.
    if (this.#waiting.push(update) === 1) queueMicrotask(() => this.#flush());
  }

  /** Does all that it can before it returns, as the page may be closing. */
  close(): void {
    this.#flush();
    const source = this.#source;
    if (source && this.#state === "failing") void this.#merge(source);
    this.#state = "off";
    clearTimeout(this.#retry);
    const updates = [...this.#unconfirmed.values()].flat();
    const key = source && updates.length > 0 && leaveUnconfirmed(this.code, source.id, updates);
    if (!key) return;
    void Promise.all(this.#unconfirmed.keys()).then(() => this.problem || forgetUnconfirmed([key]));
  }

  #flush(): void {
    const source = this.#source;
    const waiting = this.#waiting.splice(0);
    const isFirst = this.#state === "new";
    if (!(isFirst || (this.#state === "appending" && waiting.length > 0)) || !source?.describe()) return;
    this.#state = "appending";
    try {
      this.#append(source, isFirst ? [readRoomFile(source.save())] : waiting, isFirst);
    } catch (error) {
      this.#fail(source, error);
    }
  }

  #append(source: RoomSource, batch: Uint8Array[], isFirst: boolean): void {
    const writing: Promise<void> = appendUpdates(this.#summaryOf(source), batch)
      .then((wasThere) => {
        this.#sinceMerge += batch.length;
        const mergeAt = UPDATES_BETWEEN_MERGES + (source.assetBytes?.() ?? 0) / 1_000;
        // A room that was not there has been removed in another tab, with all that these updates build on.
        if (isFirst || !wasThere || this.#sinceMerge >= mergeAt) return this.#merge(source);
      })
      .catch((error: unknown) => this.#fail(source, error))
      .finally(() => this.#unconfirmed.delete(writing));
    this.#unconfirmed.set(writing, batch);
  }

  async #merge(source: RoomSource): Promise<void> {
    this.#sinceMerge = 0;
    try {
      await mergeUpdates(this.#summaryOf(source), (stored) => {
        // From this moment on, what the peer does is no longer part of this merge.
        if (this.#state === "failing") this.#state = "appending";
        return readRoomFile(roomFileOf([...stored, readRoomFile(source.save())]));
      });
      forgetUnconfirmed(this.#inherited.splice(0));
      if (this.#state !== "failing") this.problem = undefined;
    } catch (error) {
      this.#fail(source, error);
    }
  }

  #fail(source: RoomSource, error: unknown): void {
    this.#report(error);
    if (this.#state === "off") return;
    this.#state = "failing";
    clearTimeout(this.#retry);
    this.#retry = setTimeout(() => this.#merge(source), RETRY_MS);
  }

  #report(error: unknown): void {
    this.#setProblem(
      `${whyNotStored(error)}, so this room is not being kept here. Save it to a file before you leave.`,
    );
  }

  #setProblem(problem: string): void {
    if (problem !== this.problem) this.onProblem?.(problem);
    this.problem = problem;
  }

  #summaryOf(source: RoomSource): RoomSummary {
    const { code, name } = this;
    return { code, name, ...source.describe(), storedAtMs: Date.now() };
  }
}
