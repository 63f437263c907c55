import { type Budget, Inbox } from "../network/inbox.ts";
import type { ConnectionSettings, Wrtc } from "./connection.ts";
import type { Impairment } from "./detour.ts";
import { requireRoomCode } from "./link.ts";
import { FORGET_TICKS, Mesh } from "./mesh.ts";
import type { Transport } from "./port.ts";
import { RealTimeline } from "./real-timeline.ts";
import { deriveRoomKeys } from "./room-keys.ts";
import { SignallingClient, type Socket } from "./signalling.ts";

import type { Problem, TransportStatus } from "./status.ts";
import type { VoiceListener } from "./voice-line.ts";

const TICK_MS = 1_000;
const ANNOUNCE_TICKS = 3;

export interface WebRtcOptions {
  code: string;
  /** WebSocket addresses. Two peers meet if they have one server in common. */
  signalling: string[];
  /** Besides those that the signalling server names. With neither, peers need a direct route to each other. */
  iceServers?: RTCIceServer[];
  /** Needed in Node. */
  wrtc?: Wrtc;
  /** Needed in Node 20, which has no WebSocket of its own. */
  openSocket?: (url: string) => Socket;
  /** Applies to the document and datagrams, and not to voice. */
  impairment?: Impairment;
  /** Slows the taking in of what impaired links deliver. */
  budget?: Budget;
}

export interface WebRtcTransport extends Transport {
  status(): TransportStatus;
  /** Calls `listener` on each change, until the returned function is called. */
  onStatus(listener: (status: TransportStatus) => void): () => void;
  /** Links made from now on, to peers that have called this too, carry audio. */
  carryVoice(listener: VoiceListener): void;
}

/** The document over y-webrtc and datagrams over simple-peer, between everyone who has the code. */
export function createWebRtcTransport(options: WebRtcOptions): WebRtcTransport {
  const code = requireRoomCode(options.code);
  checkEnvironment(options);
  const {
    signalling,
    iceServers = [],
    impairment = () => undefined,
    wrtc,
    openSocket = (url) => new WebSocket(url),
  } = options;
  const listeners = new Set<(status: TransportStatus) => void>();
  const servers: SignallingClient[] = [];
  let mesh: Mesh | undefined;
  let voiceListener: VoiceListener | undefined;
  let timer: ReturnType<typeof setInterval> | undefined;
  let closed = false;
  let ticks = 0;
  let announceAtTick = ANNOUNCE_TICKS;
  let newerHeardAtTick = Number.NEGATIVE_INFINITY;
  let reported = "";

  function settings(): ConnectionSettings {
    const learnt = servers.flatMap(({ ice }) => [ice?.stun, ice?.turn]).filter((server) => server !== undefined);
    return { wrtc, iceServers: [...iceServers, ...learnt], relayOnly: servers.some(({ ice }) => ice?.relayOnly) };
  }

  function problem(): Problem | undefined {
    if (ticks - newerHeardAtTick <= FORGET_TICKS) return "newer version";
    const isKeptOut = !mesh?.hasLinkUp && servers.every(({ state, refusal }) => refusal || state !== "reachable");
    return isKeptOut ? servers.find(({ refusal }) => refusal)?.refusal : undefined;
  }

  function status(): TransportStatus {
    const states = servers.map(({ state }) => state);
    const allFailed = states.length > 0 && states.every((state) => state === "unreachable");
    return {
      server: states.includes("reachable") ? "reachable" : allFailed ? "unreachable" : "connecting",
      turnOffered: settings().iceServers.some(({ urls }) => [urls].flat().some((url) => url.startsWith("turn"))),
      problem: problem(),
      links: mesh?.links ?? [],
    };
  }

  function onChange(): void {
    const current = JSON.stringify(status());
    if (current === reported) return;
    reported = current;
    for (const listener of listeners) listener(status());
  }

  return {
    status,

    onStatus(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },

    carryVoice(listener) {
      voiceListener = listener;
    },

    open(id, doc, events) {
      if (mesh || closed) throw new Error("A transport can be opened only once.");
      const onLinkLost = (): void => {
        announceAtTick = ticks;
      };
      mesh = new Mesh({
        id,
        doc,
        settings,
        events,
        impairment,
        inbox: options.budget && new Inbox(new RealTimeline(), options.budget),
        voiceListener: () => voiceListener,
        onChange,
        onLinkLost,
      });

      void deriveRoomKeys(code).then((keys) => {
        if (closed) return;
        for (const url of new Set(signalling)) {
          const server: SignallingClient = new SignallingClient({
            keys,
            onChange,
            openSocket: () => openSocket(url),
            onMessage: (message) => mesh?.receive(message, server),
            onAdmitted(returned) {
              if (returned) mesh?.abandonOpeningLinks();
              mesh?.announce(server, { returned });
            },
            dropped(cause) {
              events.dropped(cause);
              if (cause !== "newer version") return;
              newerHeardAtTick = ticks;
              onChange();
            },
          });
          servers.push(server);
        }
      });

      timer = setInterval(() => {
        ticks++;
        mesh?.tick();
        for (const server of servers) server.tick();
        if (ticks >= announceAtTick) {
          announceAtTick = ticks + ANNOUNCE_TICKS;
          for (const server of servers) mesh?.announce(server);
        }
        onChange();
      }, TICK_MS);
    },

    send: (to, bytes) => mesh?.linkTo(to)?.sendDatagram(bytes),
    sendInOrder: (to, bytes) => mesh?.linkTo(to)?.sendInOrder(bytes),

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
  if (globalThis.location?.protocol === "https:" && signalling.some(isInsecureAndRemote)) {
    throw new Error("A page on HTTPS needs a signalling address that starts with wss://.");
  }
  if (!crypto.subtle) throw new Error("This page must be opened over HTTPS, or on localhost.");
  if (!wrtc && typeof RTCPeerConnection === "undefined") throw new Error("WebRTC is missing or turned off here.");
  if (!openSocket && typeof WebSocket === "undefined") throw new Error("There is no WebSocket here: pass openSocket.");
}

function isInsecureAndRemote(url: string): boolean {
  return url.startsWith("ws:") && !["localhost", "127.0.0.1", "[::1]"].includes(new URL(url).hostname);
}
