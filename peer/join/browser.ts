import { ownKeys } from "../storage/keyring.ts";
import { RoomStore } from "../storage/room-store.ts";
import { openSnapshots } from "../storage/snapshot-store.ts";
import { parseLink } from "../transport/link.ts";
import type { Platform } from "./platform.ts";

export const platform: Platform = {
  origin: () => (/^https?:$/.test(location.protocol) ? location.origin : undefined),
  sockets: async (server) => ({ signalling: [parseLink(server).signalling] }),
  openStore: (code, name) =>
    new RoomStore(code, name, "clear this site's data", (problem) => console.warn(`Joinery: ${problem}`)),
  openSnapshots: (code) => openSnapshots(code, (error) => console.warn(`Joinery: a snapshot was not stored: ${error}`)),
  keys: async ({ storage }) => (storage ? ownKeys().map(({ key }) => key) : []),
  onExit(listener) {
    addEventListener("pagehide", listener);
    return () => removeEventListener("pagehide", listener);
  },
};
