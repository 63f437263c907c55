import type { Host } from "../peer/host.ts";
import { limits } from "../peer/limits.ts";
import type { StreamTuning } from "../peer/pose/traffic.ts";
import type { Transport } from "../peer/transport/port.ts";
import type { Physics } from "./world/physics.ts";
import type { WorldRecord } from "./world/records.ts";
import type { Scene } from "./world/scene.ts";

export interface PeerOptions {
  host: Host;
  transport: Transport;
  /** Until a promise resolves, what this peer drops is left for it or another peer to let fall. */
  physics: Physics | Promise<Physics>;
  name: string;
  /** Stays the same across reloads, so that the new peer replaces the old avatar. */
  person?: string;
  /** Starts the room. Left out for an invitation. */
  scene?: Scene;
  /** A file from `save()`. */
  saved?: Uint8Array;
  /** Has no avatar, as a keeper. */
  invisible?: boolean;
  tuning?: Partial<StreamTuning>;
  /**
   * For storage that appends: each change to the document, and the team's time, every few seconds while it runs and on
   * leaving. `roomFileOf` makes a file of them again.
   */
  onUpdate?(update: Uint8Array): void;
  /** For measuring: each batch of records as it is enacted, and the time of each new sample on its sender's clock. */
  probe?: { enacted(batch: WorldRecord[]): void; sampled(peer: string, atMs: number): void };
}

function requireText(what: string, text: unknown, longest: number): void {
  if (typeof text !== "string") throw new TypeError(`the ${what} must be a string`);
  if ([...text].length > longest) throw new RangeError(`the ${what} is too long: the limit is ${longest} characters`);
}

/** Throws if a datagram could not say who this is. */
export function requireIdentity({ name, person }: PeerOptions): void {
  requireText("name", name, limits.nameLength);
  if (person !== undefined) requireText("person id", person, limits.idLength);
}
