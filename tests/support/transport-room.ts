import { expect } from "vitest";
import { WebSocket } from "ws";
import * as Y from "yjs";
import { type ServerOptions, startServer } from "../../cli/server.ts";
import { loadWrtc } from "../../peer/node/wrtc.ts";
import { newRoomCode, parseLink } from "../../peer/transport/link.ts";
import { createWebRtcTransport, type WebRtcOptions } from "../../peer/transport/webrtc.ts";
import { openDoor } from "./open-door.ts";
import { THIS_TEST, until } from "./waiting.ts";

const wrtc = await loadWrtc();

/** Waits for a value to meet an expectation. */
export const eventually = <T>(read: () => T) => expect.poll(read, { timeout: 60_000, interval: 20 });

export type Member = ReturnType<Awaited<ReturnType<typeof transportRoom>>["join"]>;

/** A server, and bare documents on real transports, all closed when the test ends. */
export async function transportRoom(serverOptions?: ServerOptions, { onTestFinished } = THIS_TEST) {
  const server = await startServer(serverOptions);
  onTestFinished(() => server.close());
  const code = newRoomCode();
  const { signalling } = parseLink(server.url);
  let joined = 0;

  function join(options: Partial<WebRtcOptions> & { id?: string; doc?: Y.Doc } = {}) {
    const { id = String(++joined).padStart(8, "0"), doc = new Y.Doc() } = options;
    const wire = tappedWrtc();
    const linked = new Set<string>();
    const history: string[] = [];
    const datagrams: { from: string; bytes: number[] }[] = [];
    const dropped: string[] = [];
    const transport = createWebRtcTransport({
      code,
      signalling: [signalling],
      wrtc: wire.wrtc,
      openSocket: (url) => new WebSocket(url),
      ...options,
    });
    transport.open(id, doc, {
      gatekeeper: openDoor(),
      linked(peer) {
        linked.add(peer);
        history.push(`linked ${peer}`);
      },
      unlinked(peer) {
        linked.delete(peer);
        history.push(`unlinked ${peer}`);
      },
      datagram: (from, bytes) => datagrams.push({ from, bytes: [...bytes] }),
      dropped: (cause) => dropped.push(cause),
    });
    onTestFinished(() => transport.close());
    return { id, doc, log: doc.getArray("log"), transport, wire, linked, history, datagrams, dropped };
  }

  return { server, code, signalling, join };
}

export const statesOf = ({ transport }: Member) => transport.status().links.map(({ state }) => state);

/** Waits until each has a direct link to every other. */
export async function allLinked(...members: Member[]): Promise<void> {
  await until(() => expect(members.map(statesOf)).toEqual(members.map(() => members.slice(1).map(() => "direct"))));
}

/** Real WebRTC, with a record of what it was asked to do, and switches that make it fail. */
function tappedWrtc() {
  const wire = {
    configurations: [] as RTCConfiguration[],
    channels: [] as { init: RTCDataChannelInit; channel: RTCDataChannel; sent: (Uint8Array | string)[] }[],
    offers: [] as string[],
    /** While set, nothing that this peer sends arrives. */
    mute: false,
    /** An offer for which this returns true is never answered. */
    ignores: (_offer: string) => false,
    wrtc: { ...wrtc, RTCPeerConnection },
  };

  function RTCPeerConnection(configuration: RTCConfiguration) {
    wire.configurations.push(configuration);
    const connection = new wrtc.RTCPeerConnection(configuration);
    const { createDataChannel, createOffer, setRemoteDescription } = connection;
    return Object.assign(connection, {
      createDataChannel(label: string, init: RTCDataChannelInit) {
        const channel = createDataChannel.call(connection, label, init);
        const sent: (Uint8Array | string)[] = [];
        const send = channel.send.bind(channel);
        channel.send = (message: Uint8Array | string) => {
          sent.push(message);
          if (!wire.mute) send(message);
        };
        wire.channels.push({ init, channel, sent });
        return channel;
      },
      async createOffer() {
        const offer = await createOffer.call(connection);
        wire.offers.push(sessionOf(offer.sdp));
        return offer;
      },
      setRemoteDescription: (description: RTCSessionDescriptionInit) =>
        wire.ignores(sessionOf(description.sdp))
          ? new Promise(() => {})
          : setRemoteDescription.call(connection, description),
    });
  }

  return wire;
}

const sessionOf = (sdp = "") => /a=ice-pwd:(\S+)/.exec(sdp)?.[1] ?? "";
