import type { Peer } from "../../assembly/api.ts";
import { createPeer, type PeerOptions } from "../../assembly/peer.ts";
import { newSecret } from "../../peer/access/keys.ts";
import { RedundantSender } from "../../peer/log/redundant-sender.ts";
import type { Body } from "../../peer/types.ts";

export type Input =
  | { type: "frame" }
  | { type: "linked"; peer: string }
  | { type: "certificate"; peer: string; text: string }
  | { type: "datagram"; from: string; bytes: Uint8Array; isForwarded: boolean | undefined }
  | { type: "broadcast"; from: string; bytes: Uint8Array }
  | { type: "update"; bytes: Uint8Array }
  /** A frame of the display: `track`, then `view`. */
  | { type: "draw"; body: Body };

/** All that one peer was given. A peer has no other source of change, so the tape makes it do the same again. */
export interface Tape {
  name: string;
  saved: Uint8Array | undefined;
  startMs: number;
  randoms: number[];
  secrets: Uint8Array[];
  /** To each question that it asked of its transport, in order. */
  answers: (boolean | undefined)[];
  inputs: (Input & { atMs: number })[];
  /** What it sent, by which to check a replay. */
  sentBytes: number;
}

export class TapeRecorder {
  readonly tape: Tape = {
    name: "",
    saved: undefined,
    startMs: 0,
    randoms: [],
    secrets: [],
    answers: [],
    inputs: [],
    sentBytes: 0,
  };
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
    const taped = <Answer extends boolean | undefined>(answer: Answer): Answer => {
      tape.answers.push(answer);
      return answer;
    };
    const { fanOut } = transport;
    return createPeer({
      ...options,
      host: {
        now: host.now,
        random: () => {
          const value = host.random();
          tape.randoms.push(value);
          return value;
        },
        secret: () => {
          const secret = host.secret?.() ?? newSecret();
          tape.secrets.push(secret);
          return secret;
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
          const { gatekeeper } = events;
          const identify = gatekeeper.identify.bind(gatekeeper);
          gatekeeper.identify = (peer, text) => {
            this.note({ type: "certificate", peer, text });
            return identify(peer, text);
          };
          transport.open(id, doc, {
            ...events,
            linked: (peer) => {
              this.note({ type: "linked", peer });
              events.linked(peer);
            },
            broadcast: (from, bytes) => {
              this.note({ type: "broadcast", from, bytes });
              events.broadcast?.(from, bytes);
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
        pull: (from) => transport.pull(from),
        fanOut: fanOut && {
          ...fanOut,
          get isBounded() {
            return taped(fanOut.isBounded);
          },
          isDistant: (peer) => taped(fanOut.isDistant(peer)),
        },
        close: () => transport.close(),
      },
    });
  };
}
