import { clamp } from "../../peer/math.ts";
import type { LinkView } from "../../peer/types.ts";
import type { View } from "../api.ts";
import { frozenScene } from "../read-only.ts";
import type { Scene } from "../scene/scene.ts";
import type { AssemblyState } from "../world/assembly-state.ts";
import { type World, worldDigest } from "../world/world.ts";
import { RecordingError, readChunks } from "./chunks.ts";
import { BEFORE_FIRST, frameAfter, type RecordedFrame } from "./frames.ts";
import { History } from "./history.ts";
import { replayedView } from "./replayed-view.ts";
import { linksIn } from "./tracks.ts";

/** A seek reads on from a frame that is at most this far before it. */
const LANDMARK_MS = 5_000;

/** A room as one participant saw it. Times are from the start, and one past either end gives that end. */
export interface Recording {
  readonly durationMs: number;
  /** It was never stopped, or the file has lost its end. */
  readonly isCutShort: boolean;
  readonly recorder: { id: string; name: string };
  /** Everyone who had an avatar, the recorder too, with when each was first and last shown. */
  readonly people: { id: string; name: string; fromMs: number; untilMs: number }[];
  /** The recorder's links to the others, about once a second. */
  readonly links: { atMs: number; links: LinkView[] }[];
  sceneAt(ms: number): Scene;
  /** The recorder is among the avatars. Going forward costs less than going back. */
  viewAt(ms: number): View;
  digestAt(ms: number): string;
}

/** Throws an error that names the cause if the file is damaged, foreign, too large or newer. */
export function readRecording(file: Uint8Array): Recording {
  return new Reel(file);
}

class Reel implements Recording {
  durationMs = 0;
  recorder = { id: "", name: "" };
  readonly isCutShort: boolean;
  readonly people: Recording["people"] = [];
  readonly links: Recording["links"] = [];
  private readonly chunks: Uint8Array[];
  private readonly history = new History();
  private readonly landmarks: RecordedFrame[] = [];
  private frame = BEFORE_FIRST;
  private next: RecordedFrame | undefined;

  constructor(file: Uint8Array) {
    ({ chunks: this.chunks, isCutShort: this.isCutShort } = readChunks(file));
    if (this.chunks.length === 0) throw new RecordingError("the recording ends before its first frame");
    try {
      this.survey();
    } catch (cause) {
      const seconds = Math.floor(this.durationMs / 1000);
      throw new RecordingError(`the recording is damaged: it cannot be read past ${seconds} s`, { cause });
    }
    this.sceneAt(0);
  }

  sceneAt(ms: number): Scene {
    return frozenScene(this.worldAt(ms).world.scene);
  }

  viewAt(ms: number): View {
    const { room, world, atMs } = this.worldAt(ms);
    const landmark = this.landmarks.findLast((frame) => frame.atMs <= atMs) ?? BEFORE_FIRST;
    if (this.frame === BEFORE_FIRST || this.frame.atMs > atMs || this.frame.atMs < landmark.atMs) this.goTo(landmark);
    while (this.next && this.next.atMs <= atMs) this.goTo(this.next);
    return replayedView(room, world, this.frame, this.next, atMs);
  }

  digestAt(ms: number): string {
    const { room, world } = this.worldAt(ms);
    return worldDigest(world, room.recordIndex);
  }

  private goTo(frame: RecordedFrame): void {
    this.frame = frame;
    this.next = frameAfter(frame, this.chunks);
  }

  private worldAt(ms: number): { room: AssemblyState; world: World; atMs: number } {
    if (typeof ms !== "number" || Number.isNaN(ms)) throw new RangeError(`a time is in milliseconds, not ${ms}`);
    const atMs = clamp(ms, 0, this.durationMs);
    const room = this.history.roomAt(atMs);
    if (room.world) return { room, world: room.world, atMs };
    throw new RecordingError(
      this.history.hasNewerScene
        ? "the recorded room is newer than this Joinery: update to open it"
        : "the recording holds no scene that this Joinery can read",
    );
  }

  /** Reads every frame once, so that no fault is left to be found while playing. */
  private survey(): void {
    const people = new Map<string, Recording["people"][number]>();
    for (let frame = frameAfter(BEFORE_FIRST, this.chunks); frame; frame = frameAfter(frame, this.chunks)) {
      const { atMs, updates, tracks, offset } = frame;
      for (const update of updates) this.history.add(atMs, update);
      if (atMs - (this.landmarks.at(-1)?.atMs ?? -LANDMARK_MS) >= LANDMARK_MS) this.landmarks.push(frame);
      if (offset === 0) this.links.push({ atMs, links: linksIn(tracks.values()) });
      for (const { key } of tracks.values()) {
        if (key[0] === "recorder") this.recorder = { id: key[1], name: key[2] };
        if (key[0] !== "person") continue;
        const [, id, name] = key;
        people.set(id, { id, name, fromMs: people.get(id)?.fromMs ?? atMs, untilMs: atMs });
      }
      this.durationMs = atMs;
    }
    for (const person of people.values()) this.people.push(person);
  }
}
