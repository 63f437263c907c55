import type { DBSchema } from "idb";
import { toBase64 } from "lib0/buffer";
import type { Piece } from "../../assembly/experiment/protocol.ts";
import { connectionTo } from "../../peer/storage/connection.ts";

/** The layout's version. docs/protocol.md describes it. */
const OUTBOX_FORMAT = 1;
/** In base64 it fits one message. */
const PIECE_BYTES = 24 * 1024;

interface Layout extends DBSchema {
  pieces: { key: [code: string, file: string, offset: number]; value: Piece };
}

const database = connectionTo<Layout>("joinery-experiments", OUTBOX_FORMAT, (created) =>
  created.createObjectStore("pieces"),
);

/** What the experimenter has yet to store. It outlasts a reload or a crash, unless the browser forbids storage. */
export class Outbox {
  /** Each file's are in order. */
  pieces: Piece[] = [];
  readonly #lengths = new Map<string, number>();

  constructor(private readonly code: string) {}

  get #all(): IDBKeyRange {
    return IDBKeyRange.bound([this.code], [this.code, []]);
  }

  async load(): Promise<void> {
    this.pieces = (await this.#store((opened) => opened.getAll("pieces", this.#all))) ?? [];
  }

  append(file: string, bytes: Uint8Array): void {
    const length = this.#lengths.get(file) ?? 0;
    this.#lengths.set(file, length + bytes.length);
    for (let at = 0; at < bytes.length; at += PIECE_BYTES) {
      const piece = { file, offset: length + at, bytes: toBase64(bytes.slice(at, at + PIECE_BYTES)) };
      this.pieces.push(piece);
      void this.#store((opened) => {
        const transaction = opened.transaction("pieces", "readwrite");
        void transaction.store.put(piece, [this.code, file, piece.offset]).catch(() => {});
        // Otherwise the browser would ask this page first, which may be closing.
        transaction.commit();
        return transaction.done;
      });
    }
  }

  remove({ file, offset }: Omit<Piece, "bytes">): void {
    this.pieces = this.pieces.filter((piece) => piece.file !== file || piece.offset !== offset);
    void this.#store((opened) => opened.delete("pieces", [this.code, file, offset]));
  }

  clear(): void {
    this.pieces = [];
    void this.#store((opened) => opened.delete("pieces", this.#all));
  }

  /** The room's own store says when storage fails. The pieces are then sent from memory. */
  #store<Result>(use: (opened: Awaited<ReturnType<typeof database>>) => Promise<Result>): Promise<Result | undefined> {
    return database()
      .then(use)
      .catch(() => undefined);
  }
}
