import type { Wrtc } from "./connection.ts";
import { requireRoomCode } from "./link.ts";
import { Mesh } from "./mesh.ts";
import type { Transport } from "./port.ts";
import { deriveRoomKeys } from "./room-keys.ts";
import { SignallingClient, type Socket } from "./signalling.ts";

import type { TransportStatus } from "./status.ts";

export type { LinkState, Problem, ServerState, TransportStatus } from "./status.ts";

const TICK_MS = 1_000;
const ANNOUNCE_TICKS = 3;

export interface WebRtcOptions {
  code: string;
  /** WebSocket addresses. Two peers meet if they have one server in common. */
  signalling: string[];
  /** None by default, which is enough on one network. */
  iceServers?: RTCIceServer[];
  /** Needed in Node. */
  wrtc?: Wrtc;
  /** Needed in Node 20, which has no WebSocket of its own. */
  openSocket?: (url: string) => Socket;
}

export interface WebRtcTransport extends Transport {
  status(): TransportStatus;
  /** Calls `listener` on each change, until the returned function is called. */
  onStatus(listener: (status: TransportStatus) => void): () => void;
}

/** The document over y-webrtc and datagrams over simple-peer, between everyone who has the code. */
export function createWebRtcTransport(options: WebRtcOptions): WebRtcTransport {
  const code = requireRoomCode(options.code);
  checkEnvironment(options);
  const { signalling, iceServers = [], wrtc, openSocket = (url) => new WebSocket(url) } = options;
  const listeners = new Set<(status: TransportStatus) => void>();
  const servers: SignallingClient[] = [];
  let mesh: Mesh | undefined;
  let timer: ReturnType<typeof setInterval> | undefined;
  let closed = false;

  function status(): TransportStatus {
    const states = servers.map(({ state }) => state);
    const allFailed = states.length > 0 && states.every((state) => state === "unreachable");
    const server = states.includes("reachable") ? "reachable" : allFailed ? "unreachable" : "connecting";
    return { server, turnOffered: false, problem: undefined, links: mesh?.links ?? [] };
  }

  function onChange(): void {
    for (const listener of listeners) listener(status());
  }

  return {
    status,

    onStatus(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },

    open(id, doc, events) {
      if (mesh || closed) throw new Error("A transport can be opened only once.");
      mesh = new Mesh({ id, doc, settings: { iceServers, wrtc }, events, onChange });
      const announce = (server: SignallingClient) => server.publish({ type: "announce", from: id });

      void deriveRoomKeys(code).then((keys) => {
        if (closed) return;
        for (const url of new Set(signalling)) {
          const server: SignallingClient = new SignallingClient({
            keys,
            openSocket: () => openSocket(url),
            dropped: (cause) => events.dropped(cause),
            onMessage: (message) => mesh?.receive(message, (reply) => server.publish(reply)),
            onState: (state) => {
              if (state === "reachable") announce(server);
              onChange();
            },
          });
          servers.push(server);
        }
      });

      let ticks = 0;
      timer = setInterval(() => {
        mesh?.tick();
        for (const server of servers) server.tick();
        if (++ticks % ANNOUNCE_TICKS === 0) servers.forEach(announce);
      }, TICK_MS);
    },

    send: (to, bytes) => mesh?.sendDatagram(to, bytes),

    close() {
      closed = true;
      clearInterval(timer);
      listeners.clear();
      for (const server of servers.splice(0)) server.close();
      mesh?.leave();
    },
  };
}

function checkEnvironment({ signalling, wrtc, openSocket }: WebRtcOptions): void {
  if (signalling.length === 0) throw new Error("A room needs the address of a signalling server.");
  for (const url of signalling) {
    if (!/^wss?:\/\//.test(url) || !URL.canParse(url)) {
      throw new Error(`"${url}" is not a signalling address, which starts with ws:// or wss://.`);
    }
  }
  if (!crypto.subtle) throw new Error("This page must be opened over HTTPS, or on localhost.");
  if (!wrtc && typeof RTCPeerConnection === "undefined") throw new Error("WebRTC is missing or turned off here.");
  if (!openSocket && typeof WebSocket === "undefined") throw new Error("There is no WebSocket here: pass openSocket.");
}
