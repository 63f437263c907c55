import * as encoding from "lib0/encoding";
import { limits } from "../../peer/limits.ts";
import { readRoomFile } from "../../peer/log/room-file.ts";
import type { ModuleContext } from "../../peer/module.ts";
import { readInteger } from "../../peer/wire/fields.ts";
import { StateChannel } from "../../peer/wire/state-channel.ts";
import type { Peer, PeerStatus, Recorder, View } from "../api.ts";
import { ChunkWriter, HEADING_BYTES } from "./chunks.ts";
import { FrameWriter, type Update } from "./frames.ts";
import { linkTrack, type Track, thingTracks, viewTracks } from "./tracks.ts";

/** Every second frame of the peer's. */
const SAMPLE_MS = 28;
/** The most that a crash loses. Links are measured once for each chunk. */
const CHUNK_MS = 1_000;

/** Makes recordings, and tells everyone who is making one. */
export class RecordingModule {
  private readonly isRecording = new StateChannel({
    initial: false,
    intervalMs: 100,
    write: (out, isOn) => encoding.writeUint8(out, Number(isOn)),
    read: (input) => readInteger(input, 1) === 1,
  });

  constructor(private readonly context: Pick<ModuleContext, "session" | "localNow" | "addChannel">) {
    context.addChannel("recording", this.isRecording);
  }

  start(peer: Peer, write: (bytes: Uint8Array) => void): Recorder {
    const { session, localNow } = this.context;
    if (this.isRecording.own) throw new Error("this peer is already recording");
    return new RoomRecorder(peer, session.peers, localNow, write, (isOn) => this.isRecording.set(isOn));
  }

  recorders(): PeerStatus["recorders"] {
    const { peers } = this.context.session;
    const others = [...peers.known.values()].filter((peer) => this.isRecording.of(peer) && peers.isInRoom(peer));
    const all = this.isRecording.own ? [{ id: peers.self, name: peers.presence.name }, ...others] : others;
    return all.map(({ id, name = "Someone" }) => ({ peer: id, name }));
  }
}

/** Writes down what one peer shows. Time 0 is the first moment at which it has a scene. */
class RoomRecorder implements Recorder {
  state: Recorder["state"] = "recording";
  bytes = 0;
  durationMs = 0;
  private readonly chunks = new ChunkWriter();
  private readonly frames = new FrameWriter();
  private readonly thingsIn = thingTracks();
  private readonly stopListening: (() => void)[];
  private out = encoding.createEncoder();
  private updates: Update[];
  private links: Track[] = [];
  private startMs: number | undefined;
  private sampledMs = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly peer: Peer,
    private readonly peers: Pick<ModuleContext["session"]["peers"], "presence">,
    private readonly localNow: () => number,
    private readonly write: (bytes: Uint8Array) => void,
    private readonly announce: (isRecording: boolean) => void,
  ) {
    this.updates = [{ bytes: readRoomFile(peer.save()), isUngated: false }];
    this.stopListening = [
      // Other listeners are given the same bytes.
      peer.on("change", (bytes) => this.updates.push({ bytes: bytes.slice(), isUngated: false })),
      peer.on("ungated", (bytes) => this.updates.push({ bytes: bytes.slice(), isUngated: true })),
      peer.on("frame", () => localNow() - this.sampledMs >= SAMPLE_MS && this.sample()),
      peer.on("leave", () => this.stop()),
    ];
    announce(true);
    this.sample();
  }

  stop(): void {
    if (this.state === "recording") this.sample(true);
    this.end("stopped");
  }

  private sample(isLast = false): void {
    if (!this.peer.scene) return;
    this.sampledMs = this.localNow();
    this.startMs ??= this.sampledMs;
    const atMs = Math.round(this.sampledMs - this.startMs);
    const endsChunk = isLast || this.bytes === 0 || atMs - this.durationMs >= CHUNK_MS;
    if (endsChunk) this.links = this.peer.status().links.map(linkTrack);
    const recorder: Track = { key: ["recorder", this.peer.id, this.peers.presence.name], numbers: [] };
    const view = this.view();
    const tracks = [recorder, ...viewTracks(view), ...this.links];
    this.frames.write(this.out, atMs, this.updates, tracks, this.thingsIn(view.entities));
    this.updates = [];
    if (endsChunk) this.flush(atMs);
  }

  /** The peer's, with its own avatar. */
  private view(): View {
    const { id, body, pointing } = this.peer;
    const { name, state } = this.peers.presence;
    const view = this.peer.view();
    if (state === "invisible") return view;
    return { ...view, avatars: [{ id, name, away: state === "away", pointing, ...body }, ...view.avatars] };
  }

  private flush(atMs: number): void {
    const content = encoding.toUint8Array(this.out);
    this.out = encoding.createEncoder();
    if (this.bytes + content.length + 2 * HEADING_BYTES > limits.recordingBytes) {
      this.end("full");
      return;
    }
    this.durationMs = atMs;
    this.append(content);
  }

  private append(content: Uint8Array): void {
    const chunk = this.chunks.wrap(content);
    this.bytes += chunk.length;
    this.write(chunk);
  }

  private end(state: Recorder["state"]): void {
    if (this.state !== "recording") return;
    this.state = state;
    for (const stop of this.stopListening) stop();
    this.announce(false);
    this.append(new Uint8Array());
  }
}
