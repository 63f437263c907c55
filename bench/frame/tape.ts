import type { Peer } from "../../assembly/api.ts";
import { createPeer, type PeerOptions } from "../../assembly/peer.ts";
import { RedundantSender } from "../../peer/log/redundant-sender.ts";
import type { Body } from "../../peer/types.ts";

export type Input =
  | { type: "frame" }
  | { type: "linked"; peer: string }
  | { type: "datagram"; from: string; bytes: Uint8Array; isForwarded: boolean | undefined }
  | { type: "update"; bytes: Uint8Array }
  /** A frame of the display: `track`, then `view`. */
  | { type: "draw"; body: Body };

/** All that one peer was given. A peer has no other source of change, so the tape makes it do the same again. */
export interface Tape {
  name: string;
  saved: Uint8Array | undefined;
  startMs: number;
  randoms: number[];
  inputs: (Input & { atMs: number })[];
  /** What it sent, by which to check a replay. */
  sentBytes: number;
}

export class TapeRecorder {
  readonly tape: Tape = { name: "", saved: undefined, startMs: 0, randoms: [], inputs: [], sentBytes: 0 };
  private now = (): number => 0;

  note(input: Input): void {
    this.tape.inputs.push({ ...input, atMs: this.now() });
  }

  /** As `createPeer`, for a peer that opens a saved room. */
  readonly create = (options: PeerOptions): Peer => {
    const { host, transport, name, saved } = options;
    const { tape } = this;
    this.now = host.now;
    Object.assign(tape, { name, saved, startMs: host.now() });
    return createPeer({
      ...options,
      host: {
        now: host.now,
        random: () => {
          const value = host.random();
          tape.randoms.push(value);
          return value;
        },
        loop: (frame) =>
          host.loop(() => {
            this.note({ type: "frame" });
            frame();
          }),
      },
      transport: {
        open: (id, doc, events) => {
          doc.on("update", (bytes: Uint8Array, origin: unknown, _doc, { local }) => {
            if (!local && !(origin instanceof RedundantSender)) this.note({ type: "update", bytes });
          });
          transport.open(id, doc, {
            ...events,
            linked: (peer) => {
              this.note({ type: "linked", peer });
              events.linked(peer);
            },
            datagram: (from, bytes, isForwarded) => {
              this.note({ type: "datagram", from, bytes, isForwarded });
              events.datagram(from, bytes, isForwarded);
            },
          });
        },
        send: (to, bytes) => {
          tape.sentBytes += bytes.length;
          transport.send(to, bytes);
        },
        sendInOrder: (to, bytes) => transport.sendInOrder(to, bytes),
        close: () => transport.close(),
      },
    });
  };
}
