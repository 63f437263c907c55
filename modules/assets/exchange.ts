import type { ModuleContext } from "../../peer/module.ts";
import { Download } from "./download.ts";
import { MODELS_CHANNEL, type ModelMessage, REQUEST_NUMBERS, readModelMessage, writeModelMessage } from "./messages.ts";
import { hashOfModel, type Model } from "./model.ts";
import { RateController } from "./rate-controller.ts";
import type { ModelShelf } from "./shelf.ts";
import { Uploads } from "./uploads.ts";

/** A peer that sends nothing for this long is passed over. The next gets half as long again, as every route may be slow. */
const SILENCE_MS = 4_000;
const LONGEST_SILENCE_MS = 30_000;
/** After a peer has said that it lacks a model, before the next is asked. */
const PAUSE_MS = 100;

/** Fetches missing models from linked peers, a piece to a datagram, and gives pieces to those who ask. */
export class ModelExchange {
  /** The first is the one to ask. */
  private links: string[] = [];
  private download: Download | undefined;
  private source: { peer: string; controller: RateController; isForwarded?: boolean } | undefined;
  private requestNumber = 0;
  private heardAtMs = 0;
  private silenceMs = SILENCE_MS;
  private pausedUntilMs = 0;
  private readonly uploads: Uploads;
  private newestLink: string | undefined;

  private readonly sendBytes: (to: string, bytes: Uint8Array) => void;

  constructor(
    private readonly context: Pick<ModuleContext, "addBareChannel" | "session" | "on" | "localNow" | "dropped">,
    private readonly shelf: ModelShelf,
    needed: () => Iterable<Model>,
  ) {
    this.uploads = new Uploads(shelf, context.localNow, (to, message) => this.send(to, message));
    this.sendBytes = context.addBareChannel(MODELS_CHANNEL, {
      read: (from, bytes, isForwarded) => {
        const message = readModelMessage(bytes);
        if (message) this.receive(from, message, isForwarded);
        else context.dropped("malformed datagram");
      },
    });
    context.on("link", (peer) => {
      if (!this.links.includes(peer)) this.links.push(peer);
      this.newestLink = peer;
    });
    context.on("unlink", (peer) => {
      if (peer === this.links[0]) this.askAnother();
      this.links = this.links.filter((other) => other !== peer);
      if (peer === this.newestLink) this.newestLink = this.links.at(-1);
    });
    // Poses go to the peers in the order in which they came.
    context.on("sent", (to, bytes) => this.uploads.follow(bytes, to === this.newestLink));
    context.on("flush", () => this.frame(needed()));
  }

  private frame(needed: Iterable<Model>): void {
    const nowMs = this.context.localNow();
    this.uploads.frame();
    const model = [...needed].find(({ bytes }) => !bytes);
    if (model !== this.download?.model) {
      this.download = model && new Download(model);
      this.source?.controller.forgetPieces();
      this.heardAtMs = nowMs;
    }
    if (this.download) this.request(this.download, nowMs);
    else this.source = undefined;
  }

  private request(download: Download, nowMs: number): void {
    if (this.links.length === 0) this.heardAtMs = nowMs;
    if (nowMs - this.heardAtMs > this.silenceMs) {
      this.silenceMs = Math.min(1.5 * this.silenceMs, LONGEST_SILENCE_MS);
      this.askAnother();
    }
    // R5: through the server a model comes far more slowly, and it reaches every neighbour in the end.
    const { known } = this.context.session.peers;
    const nearest = this.links.findIndex((id) => !known.get(id)?.isDistant);
    if (nearest > 0) this.links.push(...this.links.splice(0, nearest));
    const [peer] = this.links;
    if (!peer || nowMs < this.pausedUntilMs) return;
    if (this.source?.peer !== peer) this.source = { peer, controller: new RateController(nowMs) };
    const { controller } = this.source;
    const count = controller.due(nowMs);
    if (count === undefined) return;
    const pieces = download.next(count, nowMs);
    if (count > 0 && pieces.length === 0) return;
    this.requestNumber = (this.requestNumber + 1) % REQUEST_NUMBERS;
    controller.sent(this.requestNumber, pieces, nowMs);
    this.send(peer, { type: "request", hash: download.model.hash, number: this.requestNumber, pieces });
  }

  private receive(from: string, message: ModelMessage, isForwarded: boolean): void {
    const { download, source } = this;
    const { hash, number } = message;
    const nowMs = this.context.localNow();
    if (message.type === "request") this.uploads.add(from, message);
    else if (from !== this.links[0] || from !== source?.peer || hash !== download?.model.hash) return;
    else if (message.type === "lack") {
      if (nowMs >= this.pausedUntilMs) this.askAnother();
    } else if (message.type === "receipt") {
      this.heardAtMs = nowMs;
      if (source.isForwarded && !isForwarded) source.controller.forgetRoute();
      source.isForwarded = isForwarded;
      source.controller.receiptArrived(message, nowMs, isForwarded);
    } else {
      this.heardAtMs = nowMs;
      source.controller.pieceArrived(number, nowMs);
      download.take(number, message.bytes);
      if (download.isWhole) this.finish(download);
    }
  }

  private finish({ model, bytes }: Download): void {
    this.download = undefined;
    if (hashOfModel(bytes) === model.hash) this.shelf.put(model.hash, bytes);
    else {
      this.context.dropped("damaged model");
      this.askAnother();
    }
  }

  private askAnother(): void {
    this.links.push(...this.links.splice(0, 1));
    this.heardAtMs = this.context.localNow();
    this.pausedUntilMs = this.context.localNow() + PAUSE_MS;
  }

  private send(to: string, message: ModelMessage): void {
    this.sendBytes(to, writeModelMessage(message));
  }
}
