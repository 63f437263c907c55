import { setTimeout as pause } from "node:timers/promises";
import type { Peer } from "../peer/api.ts";
import { reasonOf, writeKeptFile } from "./keep-file.ts";

/** Between writes, so that a busy room costs the disk two a second at most. */
const REST_MS = 500;

/** Keeps a file in step with a peer's room, one write at a time, and tries again for as long as writing fails. */
export class KeepWriter {
  #isBehind = true;
  #isFinishing = false;
  #writing: Promise<void> | undefined;
  #failure: string | undefined;
  #reported = "";

  constructor(
    private readonly peer: Peer,
    private readonly path: string,
  ) {
    peer.on("change", () => {
      this.#isBehind = true;
      this.#wake();
    });
    this.#wake();
  }

  /** Writes what is still unwritten, and throws if that fails. */
  async finish(): Promise<void> {
    this.#isFinishing = true;
    await this.#writing;
    if (this.#isBehind && this.peer.scene) await this.#write();
    if (this.#failure) throw new Error(`The latest changes were not written to ${this.path} (${this.#failure}).`);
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
    const { done, total } = this.peer.view().progress;
    const news = `Kept ${this.peer.scene?.title}, with ${done} of ${total} places built.`;
    try {
      await writeKeptFile(this.path, this.peer.save());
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
