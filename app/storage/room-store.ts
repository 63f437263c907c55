import type { Peer } from "../../assembly/api.ts";
import { RoomFileError, readRoomFile, roomFileOf } from "../../peer/log/room-file.ts";
import { appendUpdates, mergeUpdates, type RoomSummary, readUpdates, whyNotStored } from "./database.ts";
import {
  canLeaveUnconfirmed,
  forgetUnconfirmed,
  leaveUnconfirmed,
  readUnconfirmed,
  unconfirmedKeys,
} from "./unconfirmed.ts";

const RETRY_MS = 3_000;

/** A tab merges the stored updates into one each time that it has added this many. A merge rewrites the models too. */
const updatesBetweenMerges = ({ scene }: Peer): number =>
  [...(scene?.models.values() ?? [])].reduce((sum, { byteLength }) => sum + byteLength / 1_000, 100);

/** One visit's writing of its room to this browser. It only ever adds to what is there, so tabs can share a room. */
export class RoomStore {
  /** Why the room is not being stored, while it is not. */
  problem: string | undefined;
  readonly isSafeAtClosing = canLeaveUnconfirmed();
  /** An update is of use only after all those before it, so `new` and `failing` call for the whole room. */
  #state: "new" | "appending" | "failing" | "off" = "new";
  #peer: Peer | undefined;
  #waiting: Uint8Array[] = [];
  readonly #unconfirmed = new Map<Promise<void>, Uint8Array[]>();
  #inherited: string[] = [];
  #hasRows = false;
  #sinceMerge = 0;
  #retry: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly code: string,
    private readonly name: string,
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
    this.problem = `This browser's copy was not opened: ${message}. Nothing is stored until you remove it in the lobby.`;
  }

  follow(peer: Peer): void {
    this.#peer = peer;
    this.#flush();
  }

  add(update: Uint8Array): void {
    // The peer is in the middle of a change, and may make several more before it is done.
    if (this.#waiting.push(update) === 1) queueMicrotask(() => this.#flush());
  }

  /** Does all that it can before it returns, as the page may be closing. */
  close(): void {
    this.#flush();
    const peer = this.#peer;
    if (peer && this.#state === "failing") void this.#merge(peer);
    this.#state = "off";
    clearTimeout(this.#retry);
    const updates = [...this.#unconfirmed.values()].flat();
    const key = peer && updates.length > 0 && leaveUnconfirmed(this.code, peer.id, updates);
    if (!key) return;
    void Promise.all(this.#unconfirmed.keys()).then(() => this.problem || forgetUnconfirmed([key]));
  }

  #flush(): void {
    const peer = this.#peer;
    const waiting = this.#waiting.splice(0);
    const isFirst = this.#state === "new";
    if (!peer?.scene || !(isFirst || (this.#state === "appending" && waiting.length > 0))) return;
    this.#state = "appending";
    try {
      this.#append(peer, isFirst ? [readRoomFile(peer.save())] : waiting, isFirst);
    } catch (error) {
      this.#fail(peer, error);
    }
  }

  #append(peer: Peer, batch: Uint8Array[], isFirst: boolean): void {
    const writing: Promise<void> = appendUpdates(this.#summaryOf(peer), batch)
      .then((wasThere) => {
        this.#sinceMerge += batch.length;
        // A room that was not there has been removed in another tab, with all that these updates build on.
        if (isFirst || !wasThere || this.#sinceMerge >= updatesBetweenMerges(peer)) return this.#merge(peer);
      })
      .catch((error: unknown) => this.#fail(peer, error))
      .finally(() => this.#unconfirmed.delete(writing));
    this.#unconfirmed.set(writing, batch);
  }

  async #merge(peer: Peer): Promise<void> {
    this.#sinceMerge = 0;
    try {
      await mergeUpdates(this.#summaryOf(peer), (stored) => {
        // From this moment on, what the peer does is no longer part of this merge.
        if (this.#state === "failing") this.#state = "appending";
        return readRoomFile(roomFileOf([...stored, readRoomFile(peer.save())]));
      });
      forgetUnconfirmed(this.#inherited.splice(0));
      if (this.#state !== "failing") this.problem = undefined;
    } catch (error) {
      this.#fail(peer, error);
    }
  }

  #fail(peer: Peer, error: unknown): void {
    this.#report(error);
    if (this.#state === "off") return;
    this.#state = "failing";
    clearTimeout(this.#retry);
    this.#retry = setTimeout(() => this.#merge(peer), RETRY_MS);
  }

  #report(error: unknown): void {
    this.problem = `${whyNotStored(error)}, so this room is not being kept here. Save it to a file before you leave.`;
  }

  #summaryOf(peer: Peer): RoomSummary {
    const { code, name } = this;
    return { code, name, title: peer.scene?.title ?? "", ...peer.view().progress, storedAtMs: Date.now() };
  }
}
