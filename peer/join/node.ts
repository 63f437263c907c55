import { keyAt } from "../node/key-file.ts";
import { reachSignalling } from "../node/signalling-socket.ts";
import { loadWrtc } from "../node/wrtc.ts";
import type { Platform } from "./platform.ts";

export const platform: Platform = {
  origin: () => undefined,
  keys: async ({ keyFile }) => (keyFile === undefined ? [] : [await keyAt(keyFile)]),
  async sockets(server, certificate) {
    const { url, openSocket } = await reachSignalling(server, certificate);
    return { signalling: [url], openSocket, wrtc: await loadWrtc() };
  },
};
