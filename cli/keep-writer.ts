import { setTimeout as pause } from "node:timers/promises";
import type { Peer } from "../assembly/api.ts";
import { mergeIntoKeptFile, reasonOf } from "./keep-file.ts";

/** Between writes, so that a busy room costs the disk two a second at most. */
const REST_MS = 500;
/** The team's time runs on while nothing changes. It is written this often, or less for a room that is large. */
const KEEP_TIME_MS = 5_000;
const KEEP_TIME_BYTES_PER_MS = 10;

/** Keeps a file in step with a peer's room, one write at a time, and tries again for as long as writing fails. */
export class KeepWriter {
  #isBehind = true;
  #isFinishing = false;
  #writing: Promise<void> | undefined;
  #failure: string | undefined;
  #reported = "";
  /** The file as last written, if it had nothing from another keeper. */
  #known: Uint8Array | undefined;
  #keptElapsedMs = 0;
  #untilTimeIsDueMs = KEEP_TIME_MS;

  constructor(
    private readonly peer: Peer,
    private readonly path: string,
  ) {
    peer.on("change", () => {
      this.#isBehind = true;
      this.#wake();
    });
    peer.on("frame", (elapsedMs) => {
      this.#untilTimeIsDueMs -= elapsedMs;
      if (this.#untilTimeIsDueMs > 0) return;
      this.#untilTimeIsDueMs = KEEP_TIME_MS;
      this.#noteTime();
      if (this.#isBehind) this.#wake();
    });
    this.#wake();
  }

  /** Writes what is still unwritten, and throws if that fails. */
  async finish(): Promise<void> {
    this.#isFinishing = true;
    await this.#writing;
    this.#noteTime();
    if (this.#isBehind && this.peer.scene) await this.#write();
    if (this.#failure) throw new Error(`The latest changes were not written to ${this.path} (${this.#failure}).`);
  }

  #noteTime(): void {
    this.#isBehind ||= this.peer.view().elapsedMs !== this.#keptElapsedMs;
  }

  #wake(): void {
    if (this.peer.scene && !this.#isFinishing) this.#writing ??= this.#catchUp();
  }

  async #catchUp(): Promise<void> {
    // A change is announced from inside the peer, which is left to finish first.
    await pause(0);
    while (this.#isBehind && !this.#isFinishing) {
      await this.#write();
      await pause(REST_MS);
    }
    this.#writing = undefined;
  }

  async #write(): Promise<void> {
    this.#isBehind = false;
    const { progress, elapsedMs } = this.peer.view();
    this.#keptElapsedMs = elapsedMs;
    const news = `Kept ${this.peer.scene?.title}, with ${progress.done} of ${progress.total} places built.`;
    try {
      const room = this.peer.save();
      this.#untilTimeIsDueMs = Math.max(KEEP_TIME_MS, room.length / KEEP_TIME_BYTES_PER_MS);
      this.#known = (await mergeIntoKeptFile(this.path, room, this.#known)) ? room : undefined;
    } catch (error) {
      this.#isBehind = true;
      if (!this.#failure) {
        console.error(
          `Cannot write ${this.path} (${reasonOf(error)}). The room stays available, and writing is retried.`,
        );
      }
      this.#failure = reasonOf(error);
      return;
    }
    if (this.#failure) console.log("Writing works again.");
    if (news !== this.#reported) console.log(news);
    this.#failure = undefined;
    this.#reported = news;
  }
}
