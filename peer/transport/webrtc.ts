import type { Wrtc } from "./connection.ts";
import { isUrl, requireRoomCode } from "./link.ts";
import { Mesh, type MeshOptions } from "./mesh.ts";
import { PeerLink } from "./peer-link.ts";
import { realHost } from "./real-host.ts";
import { deriveRoomKeys } from "./room-keys.ts";
import type { DirectLinkOptions, Socket } from "./sockets.ts";
import type { VoiceListener } from "./voice-line.ts";

export interface WebRtcOptions extends Pick<MeshOptions, "signalling" | "siteKey" | "iceServers" | "conditionersFor"> {
  code: string;
  /** Needed in Node. */
  wrtc?: Wrtc;
  /** Needed in Node 20, which has no WebSocket of its own. */
  openSocket?: (url: string) => Socket;
}

export type WebRtcTransport = Mesh & {
  /** Links made from now on, to peers that have called this too, carry audio. */
  carryVoice(listener: VoiceListener): void;
};

/** The mesh on real sockets, between everyone who has the code. */
export function createWebRtcTransport(options: WebRtcOptions): WebRtcTransport {
  const code = requireRoomCode(options.code);
  checkEnvironment(options);
  const { signalling, siteKey, iceServers, conditionersFor, wrtc, openSocket = (url) => new WebSocket(url) } = options;
  let voiceListener: VoiceListener | undefined;

  function openLink(link: DirectLinkOptions): PeerLink | undefined {
    // R1: with WebRTC turned off, everything goes through the server.
    return wrtc || globalThis.RTCPeerConnection ? new PeerLink(link, wrtc, voiceListener) : undefined;
  }

  const mesh = new Mesh({
    signalling,
    siteKey,
    iceServers,
    host: realHost(),
    sockets: { openSocket, openLink },
    keys: deriveRoomKeys(code),
    hasVoice: () => voiceListener !== undefined,
    conditionersFor,
  });
  return Object.assign(mesh, {
    carryVoice(listener: VoiceListener): void {
      voiceListener = listener;
    },
  });
}

function checkEnvironment({ signalling, openSocket }: WebRtcOptions): void {
  if (signalling.length === 0) throw new Error("A room needs the address of a signalling server.");
  for (const url of signalling) {
    if (!/^wss?:\/\//.test(url) || !isUrl(url)) {
      throw new Error(`"${url}" is not a signalling address, which starts with ws:// or wss://.`);
    }
  }
  if (globalThis.location?.protocol === "https:" && signalling.some(isInsecureAndRemote)) {
    throw new Error("A page on HTTPS needs a signalling address that starts with wss://.");
  }
  if (!crypto.subtle) throw new Error("This page must be opened over HTTPS, or on localhost.");
  if (!openSocket && typeof WebSocket === "undefined") throw new Error("There is no WebSocket here: pass openSocket.");
}

function isInsecureAndRemote(url: string): boolean {
  return url.startsWith("ws:") && !["localhost", "127.0.0.1", "[::1]"].includes(new URL(url).hostname);
}
