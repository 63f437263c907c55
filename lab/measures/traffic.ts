import { decodeInputPacket, SIMULATION_CHANNEL } from "../../modules/simulation/input-packet.ts";
import { PACKET_OVERHEAD_BYTES } from "../../peer/pose/traffic.ts";
import type { Transport } from "../../peer/transport/port.ts";
import { channelNumber } from "../../peer/wire/channel.ts";
import { decodeBare, decodeDatagram } from "../../peer/wire/datagram.ts";
import { TRAFFIC_KINDS, type TrafficKind, type TrialResult } from "../trial-result.ts";

type Tally = TrialResult["traffic"];

const SIMULATION = channelNumber(SIMULATION_CHANNEL);

const blank = (): Tally => Object.fromEntries(TRAFFIC_KINDS.map((kind) => [kind, { messages: 0, bytes: 0 }])) as Tally;

/** Counts what peers send, as it would be on the wire. */
export class TrafficMeter {
  total = blank();
  private recent = blank();

  /** The same transport, counted. `isMoving` says whether its participant is. */
  tap(transport: Transport, isMoving: () => boolean): Transport {
    const links = new Set<string>();
    const counted =
      (send: Transport["send"]): Transport["send"] =>
      (to, bytes) => {
        if (links.has(to)) this.count(kindOf(bytes, isMoving()), bytes.length);
        send(to, bytes);
      };
    return {
      open: (id, doc, events) => {
        transport.open(id, doc, {
          ...events,
          documentSent: (bytes) => this.count("document", bytes),
          linked: (peer) => {
            links.add(peer);
            events.linked(peer);
          },
          unlinked: (peer) => {
            links.delete(peer);
            events.unlinked(peer);
          },
        });
      },
      send: counted((to, bytes) => transport.send(to, bytes)),
      sendInOrder: counted((to, bytes) => transport.sendInOrder(to, bytes)),
      pull: (from) => transport.pull(from),
      fanOut: transport.fanOut,
      close: () => transport.close(),
    };
  }

  clear(): void {
    this.total = blank();
    this.recent = blank();
  }

  /** What has been sent since this was last asked. */
  takeRecent(): Tally {
    const { recent } = this;
    this.recent = blank();
    return recent;
  }

  private count(kind: TrafficKind, payloadBytes: number): void {
    for (const tally of [this.total[kind], this.recent[kind]]) {
      tally.messages++;
      tally.bytes += payloadBytes + PACKET_OVERHEAD_BYTES;
    }
  }
}

function kindOf(bytes: Uint8Array, isMoving: boolean): TrafficKind {
  if (decodeBare(bytes)) return "document";
  const { updates, sections } = decodeDatagram(bytes);
  if (updates.length > 0) return "events";
  const packet = sections.find(({ channel }) => channel === SIMULATION);
  if (packet && decodeInputPacket(packet.bytes)?.inputs.length) return "inputs";
  return isMoving ? "poses" : "upkeep";
}
