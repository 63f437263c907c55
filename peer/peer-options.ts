import type { Host } from "./host.ts";
import type { StreamTuning } from "./streams/traffic.ts";
import type { Transport } from "./transport/port.ts";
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
  /** Each change to the document, for storage that appends. `roomFileOf` makes a file of them again. */
  onUpdate?(update: Uint8Array): void;
  /** For measuring: each batch of records as it is enacted, and the time of each new sample on its sender's clock. */
  probe?: { enacted(batch: WorldRecord[]): void; sampled(peer: string, atMs: number): void };
}
