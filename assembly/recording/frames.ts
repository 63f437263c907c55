import * as decoding from "lib0/decoding";
import * as encoding from "lib0/encoding";
import { insist, readInteger, readList, writeList } from "../../peer/wire/fields.ts";
import { type Key, readKey, type SparseTracks, type Track, widthOf } from "./tracks.ts";

// A frame is the time since the last, the document's updates, and the tracks that have gone, come or changed.

export interface Update {
  bytes: Uint8Array;
  /** It was applied as it came, and never entered the document. */
  isUngated: boolean;
}

function writeUpdate(out: encoding.Encoder, { bytes, isUngated }: Update): void {
  encoding.writeVarUint(out, Number(isUngated));
  encoding.writeVarUint8Array(out, bytes);
}

const sameNumbers = (a: number[], b: number[]): boolean => a.every((number, at) => number === b[at]);

export class FrameWriter {
  private atMs = 0;
  private begun = 0;
  /** By key, as text. */
  private readonly tracks = new Map<string, { index: number; numbers: number[] }>();
  private listed = new Set<string>();

  /** A track that was in the last frame's `tracks` ends unless it is in this one's. */
  write(out: encoding.Encoder, atMs: number, updates: Update[], tracks: Track[], sparse: SparseTracks): void {
    const unlisted = this.listed;
    const come: string[] = [];
    const changes: [index: number, ...steps: number[]][] = [];
    this.listed = new Set();
    for (const [at, { key, numbers }] of [...tracks, ...sparse.changed].entries()) {
      const text = JSON.stringify(key);
      if (this.listed.has(text)) continue;
      if (at < tracks.length) this.listed.add(text);
      unlisted.delete(text);
      const last = this.tracks.get(text);
      if (!last) come.push(text);
      const index = last?.index ?? this.begun++;
      this.tracks.set(text, { index, numbers });
      if (last && sameNumbers(numbers, last.numbers)) continue;
      changes.push([index, ...numbers.map((number, at) => number - (last?.numbers[at] ?? 0))]);
    }
    const goneKeys = [...unlisted, ...sparse.gone.map((key) => JSON.stringify(key))];
    const gone = goneKeys.flatMap((text) => this.tracks.get(text)?.index ?? []);
    for (const text of goneKeys) this.tracks.delete(text);
    encoding.writeVarUint(out, atMs - this.atMs);
    this.atMs = atMs;
    writeList(out, updates, writeUpdate);
    writeList(out, gone, encoding.writeVarUint);
    writeList(out, come, encoding.writeVarString);
    writeList(out, changes, (_, [index, ...steps]) => {
      encoding.writeVarUint(out, index);
      for (const step of steps) encoding.writeVarInt(out, step);
    });
  }
}

/** One frame, and where the next begins. It is never changed, so any frame is a place to read on from. */
export interface RecordedFrame {
  atMs: number;
  updates: Update[];
  /** By index, in order. A track that has not changed is the same object as in the frame before. */
  tracks: ReadonlyMap<number, Track>;
  begun: number;
  chunk: number;
  offset: number;
}

export const BEFORE_FIRST: RecordedFrame = { atMs: 0, updates: [], tracks: new Map(), begun: 0, chunk: 0, offset: 0 };

const newTrack = (key: Key): Track => ({ key, numbers: new Array(widthOf(key)).fill(0) });

/** Undefined after the last. Throws if the bytes are not a frame. */
export function frameAfter(last: RecordedFrame, chunks: Uint8Array[]): RecordedFrame | undefined {
  const content = chunks[last.chunk];
  if (!content) return undefined;
  const input = decoding.createDecoder(content);
  input.pos = last.offset;
  const list = <T>(read: () => T): T[] => readList(input, content.length, read);
  const tracks = new Map(last.tracks);
  let { begun } = last;

  const atMs = last.atMs + readInteger(input);
  const updates = list(() => ({ isUngated: readInteger(input, 1) > 0, bytes: decoding.readVarUint8Array(input) }));
  list(() => insist(tracks.delete(readInteger(input))));
  list(() => tracks.set(begun++, newTrack(readKey(decoding.readVarString(input)))));
  list(() => {
    const index = readInteger(input);
    const { key, numbers } = insist(tracks.get(index));
    tracks.set(index, { key, numbers: numbers.map((number) => number + decoding.readVarInt(input)) });
  });
  const [chunk, offset] = input.pos < content.length ? [last.chunk, input.pos] : [last.chunk + 1, 0];
  return { atMs, updates, tracks, begun, chunk, offset };
}
