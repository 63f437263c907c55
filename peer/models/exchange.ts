import type { Transport } from "../transport/port.ts";
import { Download } from "./download.ts";
import { type ModelMessage, PIECE_BYTES, readModelMessage, writeModelMessage } from "./messages.ts";
import { hashOfModel, type Model } from "./model.ts";
import { Pace } from "./pace.ts";
import type { ModelShelf } from "./shelf.ts";

/** To all who ask, in one frame: about 6 Mbit/s. The rest ask again. */
const MOST_ANSWERS = 12;
/** A peer that sends nothing for this long is passed over. */
const SILENCE_MS = 4_000;
/** After a peer has said that it lacks a model, before the next is asked. */
const PAUSE_MS = 100;

/** Fetches missing models from linked peers, a piece to a datagram, and gives pieces to those who ask. */
export class ModelExchange {
  /** The first is the one to ask. */
  private links: string[] = [];
  private download: Download | undefined;
  private pace = new Pace();
  private heardAtMs = 0;
  private pausedUntilMs = 0;
  private answers = 0;

  constructor(
    private readonly network: Transport,
    private readonly shelf: ModelShelf,
    private readonly now: () => number,
    private readonly dropped: (cause: string) => void,
  ) {}

  /** The network for the rest of the peer, which never sees a datagram about a model. */
  readonly transport: Transport = {
    open: (id, doc, events) =>
      this.network.open(id, doc, {
        ...events,
        linked: (peer, ...rest) => {
          if (!this.links.includes(peer)) this.links.push(peer);
          events.linked(peer, ...rest);
        },
        unlinked: (peer, ...rest) => {
          if (peer === this.links[0]) this.askAnother();
          this.links = this.links.filter((other) => other !== peer);
          events.unlinked(peer, ...rest);
        },
        datagram: (from, bytes, ...rest) => {
          const message = readModelMessage(bytes);
          if (message) this.receive(from, message);
          else events.datagram(from, bytes, ...rest);
        },
      }),
    send: (...all) => this.network.send(...all),
    sendInOrder: (...all) => this.network.sendInOrder(...all),
    close: () => this.network.close(),
  };

  frame(needed: Iterable<Model>): void {
    this.answers = 0;
    const model = [...needed].find(({ bytes }) => !bytes);
    if (model !== this.download?.model) {
      this.download = model && new Download(model);
      this.heardAtMs = this.now();
    }
    if (!this.download) return;
    if (this.now() - this.heardAtMs > SILENCE_MS) this.askAnother();
    const [source] = this.links;
    if (!source || this.now() < this.pausedUntilMs) return;
    const { hash } = this.download.model;
    for (const index of this.download.next(this.now(), this.pace)) this.send(source, { type: "ask", hash, index });
  }

  private receive(from: string, { type, hash, index, piece }: ModelMessage): void {
    const { download } = this;
    if (type === "ask") this.answer(from, hash, index);
    else if (from !== this.links[0] || hash !== download?.model.hash) return;
    else if (type === "lack") {
      if (this.now() >= this.pausedUntilMs) this.askAnother();
    } else if (piece && download.take(index, piece, this.now(), this.pace)) {
      this.heardAtMs = this.now();
      if (download.isWhole) this.finish(download);
    }
  }

  private answer(to: string, hash: string, index: number): void {
    if (++this.answers > MOST_ANSWERS) return;
    const piece = this.shelf.get(hash)?.subarray(index * PIECE_BYTES, (index + 1) * PIECE_BYTES);
    this.send(to, { type: piece ? "piece" : "lack", hash, index, piece });
  }

  private finish({ model, bytes }: Download): void {
    this.download = undefined;
    if (hashOfModel(bytes) === model.hash) this.shelf.put(model.hash, bytes);
    else {
      this.dropped("damaged model");
      this.askAnother();
    }
  }

  private askAnother(): void {
    this.links.push(...this.links.splice(0, 1));
    this.pace = new Pace();
    this.download?.forgetAsking();
    this.heardAtMs = this.now();
    this.pausedUntilMs = this.now() + PAUSE_MS;
  }

  private send(to: string, message: ModelMessage): void {
    this.network.send(to, writeModelMessage(message));
  }
}
