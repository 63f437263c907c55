import type SimplePeer from "simple-peer";
import type { IceSettings } from "./sockets.ts";

/** A WebRTC implementation: in Node, the `@roamhq/wrtc` module. */
export type Wrtc = NonNullable<SimplePeer.Options["wrtc"]>;

export interface ConnectionSettings extends IceSettings {
  wrtc: Wrtc | undefined;
}

export interface ConnectionOptions {
  settings: ConnectionSettings;
  offers: boolean;
  onSignal(signal: SimplePeer.SignalData): void;
  onData(bytes: Uint8Array): void;
  dropped(cause: string): void;
}

export function simplePeerOptions(settings: ConnectionSettings, channel: RTCDataChannelInit): SimplePeer.Options {
  return {
    // Always given, because simple-peer's default names public STUN servers.
    config: {
      iceServers: settings.iceServers,
      iceTransportPolicy: settings.relayOnly ? "relay" : "all",
      // Audio shares the channel's addresses, and so gathers none of its own.
      bundlePolicy: "max-bundle",
    },
    wrtc: settings.wrtc,
    // Negotiated, so that a channel added later cannot replace this one.
    channelConfig: { ...channel, negotiated: true, id: 0 },
    // Keeps messages apart, and text (our goodbye) distinct from bytes.
    objectMode: true,
    // Unused when candidates trickle, but simple-peer never clears this timer, and it would keep Node running.
    iceCompleteTimeout: 1,
  };
}

/** It travels as text, and everything else as bytes. */
export const GOODBYE = "bye";

/** One of the two connections of a link. */
export interface Connection {
  readonly peer: SimplePeer.Instance;
  send(message: Uint8Array | string): void;
}

/** A channel throws once it has begun to close, which can be before the event that says so. */
export function sendOrHangUp(peer: SimplePeer.Instance, message: Uint8Array | string): void {
  try {
    peer.send(message);
  } catch {
    peer.destroy();
  }
}
