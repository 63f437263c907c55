import type { Peer } from "../../assembly/api.ts";
import { FRAME_MS } from "../../peer/host.ts";
import { linksOf } from "../simulation/network.ts";

/** As much of a simulated room as moves need. */
export interface Clock {
  readonly now: number;
  advance(ms: number): void;
}

interface Wait {
  what: string;
  untilMs: number;
  isOver(elapsedMs: number): boolean;
  resolve(): void;
  reject(error: unknown): void;
}

/** What a peer shows, for the error when a wait fails. */
export function sightOf(peer: Peer): string {
  const { entities, places, progress } = peer.view();
  const held = entities.filter(({ holders }) => holders.some((holder) => holder.peer === peer.id));
  const begun = places
    .filter(({ state }) => state === "seated" || state === "fixed")
    .map(({ id, state }) => `${id} ${state}`);
  return [
    `holds ${held.map(({ kind }) => kind).join(", ") || "nothing"}`,
    peer.scene
      ? `shows ${[`${progress.done} of ${progress.total} done`, ...begun].join(", ")}, with digest ${peer.digest()}`
      : "has no scene",
  ].join("; ");
}

/** Runs everything that is being waited for, a frame at a time, so that moves can overlap. A simulation runs only then. */
export class Waits {
  readonly #waits = new Set<Wait>();
  #isRunning = false;

  constructor(
    private readonly peers: Peer[],
    private readonly simulation: Clock | undefined,
  ) {}

  get #now(): number {
    return this.simulation?.now ?? performance.now();
  }

  until(what: string, isOver: Wait["isOver"], timeoutMs: number): Promise<void> {
    return new Promise((resolve, reject) => {
      if (!(timeoutMs >= 0)) throw new RangeError(`the timeout must be milliseconds, not ${timeoutMs}`);
      if (isOver(0)) return resolve();
      this.#waits.add({ what, untilMs: this.#now + timeoutMs, isOver, resolve, reject });
      if (!this.#isRunning) void this.#run();
    });
  }

  async #run(): Promise<void> {
    this.#isRunning = true;
    for (let lastMs = this.#now; this.#waits.size > 0; ) {
      // In a simulation too, so that whatever follows a finished move can begin.
      await (this.simulation ? undefined : new Promise((resolve) => setTimeout(resolve, FRAME_MS)));
      try {
        this.simulation?.advance(FRAME_MS);
      } catch (error) {
        for (const { reject } of this.#waits) reject(error);
        this.#waits.clear();
      }
      const elapsedMs = this.#now - lastMs;
      lastMs += elapsedMs;
      for (const wait of this.#waits) if (this.#settles(wait, elapsedMs)) this.#waits.delete(wait);
    }
    this.#isRunning = false;
  }

  #settles({ what, untilMs, isOver, resolve, reject }: Wait, elapsedMs: number): boolean {
    try {
      if (isOver(elapsedMs)) resolve();
      else if (this.#now < untilMs) return false;
      else
        reject(
          new Error([`gave up waiting for ${what}`, ...this.peers.map((peer) => this.#describe(peer))].join("\n")),
        );
    } catch (error) {
      reject(error);
    }
    return true;
  }

  #describe(peer: Peer): string {
    const name = this.peers.flatMap((other) => other.status().links).find((link) => link.peer === peer.id)?.name;
    return `  ${name ?? peer.id} ${linksOf(peer)}; ${sightOf(peer)}`;
  }
}
