import type { SnapshotStorage } from "../access/snapshots.ts";
import type { RoomStore } from "../storage/room-store.ts";
import type { WebRtcOptions } from "../transport/webrtc.ts";

/** What differs between a browser and Node. `#platform` in package.json picks `browser.ts` or `node.ts`. */
export interface Platform {
  /** The page's, where there is a page. */
  origin(): string | undefined;
  /** How to reach the server whose address this is. */
  sockets(server: string, certificate?: string): Promise<Pick<WebRtcOptions, "signalling" | "openSocket" | "wrtc">>;
  openStore?(code: string, name: string): RoomStore;
  openSnapshots?(code: string): Promise<SnapshotStorage>;
  /** The person's: a browser's own if it may use storage, or in Node, the one in a file. */
  keys(from: { storage: boolean; keyFile: string | undefined }): Promise<string[]>;
  /** Calls `listener` when the page is closed or left, until the returned function is called. */
  onExit?(listener: () => void): () => void;
}
