import * as decoding from "lib0/decoding";
import * as encoding from "lib0/encoding";
import { insist, readInteger, readList, writeList } from "../../peer/wire/fields.ts";
import { type Key, readKey, type Track, widthOf } from "./tracks.ts";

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
  private tracks = new Map<string, { index: number; numbers: number[] }>();

  write(out: encoding.Encoder, atMs: number, updates: Update[], tracks: Track[]): void {
    const before = this.tracks;
    const come: string[] = [];
    const changes: [index: number, ...steps: number[]][] = [];
    this.tracks = new Map();
    for (const { key, numbers } of tracks) {
      const text = JSON.stringify(key);
      if (this.tracks.has(text)) continue;
      const last = before.get(text);
      before.delete(text);
      if (!last) come.push(text);
      const index = last?.index ?? this.begun++;
      this.tracks.set(text, { index, numbers });
      if (last && sameNumbers(numbers, last.numbers)) continue;
      changes.push([index, ...numbers.map((number, at) => number - (last?.numbers[at] ?? 0))]);
    }
    encoding.writeVarUint(out, atMs - this.atMs);
    this.atMs = atMs;
    writeList(out, updates, writeUpdate);
    writeList(out, [...before.values()], (_, { index }) => encoding.writeVarUint(out, index));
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
