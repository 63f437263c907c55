import * as Y from "yjs";
import { FIRST_ATTACHMENT_AUTHOR } from "../../peer/log/room-file.ts";
import { hashOfModel, type Model } from "./model.ts";

// Models stay out of the shared document, where records would wait behind them. For keeping, each is written as a Yjs
// update by an author of its own, and so goes wherever a room's updates go: files, storage and recordings.

function asUpdate(hash: string, bytes: Uint8Array): Uint8Array {
  const doc = new Y.Doc();
  doc.clientID = FIRST_ATTACHMENT_AUTHOR + Number.parseInt(hash.slice(0, 12), 16);
  doc.getMap("models").set(hash, bytes);
  return Y.encodeStateAsUpdate(doc);
}

/** The models that a room has. It fills in its scenes' models as they come. */
export class ModelShelf {
  private readonly held = new Map<string, Uint8Array>();
  private awaited: Model[] = [];
  /** Told of each new model, as an update to keep. */
  onNew: ((update: Uint8Array) => void) | undefined;

  get(hash: string): Uint8Array | undefined {
    return this.held.get(hash);
  }

  /** Keeps those that have their bytes, and waits for the rest. */
  adopt(models: Iterable<Model>): void {
    for (const model of models) {
      if (model.bytes) this.put(model.hash, model.bytes);
      else this.awaited.push(model);
    }
    this.fillAwaited();
  }

  put(hash: string, bytes: Uint8Array): void {
    if (this.held.has(hash)) return;
    this.held.set(hash, bytes);
    this.fillAwaited();
    this.onNew?.(asUpdate(hash, bytes));
  }

  asUpdates(): Uint8Array[] {
    return [...this.held].map(([hash, bytes]) => asUpdate(hash, bytes));
  }

  /** Takes the models out of a sound update that was kept, and returns the rest of it. */
  takeFrom(update: Uint8Array): Uint8Array {
    const authors = new Map([...Y.parseUpdateMeta(update).to].filter(([author]) => author >= FIRST_ATTACHMENT_AUTHOR));
    if (authors.size === 0) return update;
    for (const struct of Y.decodeUpdate(update).structs) {
      const [bytes] = struct instanceof Y.Item && authors.has(struct.id.client) ? struct.content.getContent() : [];
      if (bytes instanceof Uint8Array) this.put(hashOfModel(bytes), new Uint8Array(bytes));
    }
    return Y.diffUpdate(update, Y.encodeStateVector(authors));
  }

  private fillAwaited(): void {
    for (const model of this.awaited) {
      model.bytes = this.held.get(model.hash);
      if (model.bytes) model.receivedBytes = model.byteLength;
    }
    this.awaited = this.awaited.filter(({ bytes }) => !bytes);
  }
}
