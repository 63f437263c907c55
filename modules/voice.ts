import { createNanoEvents } from "nanoevents";
import type { VoiceLine, VoiceListener } from "../peer/transport/voice-line.ts";

/** In a browser: sends one microphone on every link, and keeps the stream that is heard from each peer. */
export class Voice {
  /** `change` fires when a peer's stream comes, goes or is replaced. */
  readonly events = createNanoEvents<{ change(peer: string): void }>();
  readonly #lines = new Map<string, { line: VoiceLine; stream: MediaStream }>();
  #microphone: MediaStreamTrack | null = null;
  #isMuted = false;

  /** Give this to `joinRoom` as `voice`. */
  readonly addLine: VoiceListener = (line) => {
    const entry = { line, stream: new MediaStream([line.heard]) };
    this.#lines.set(line.peer, entry);
    line.send(this.#sent);
    // Chromium gives Web Audio only silence from a remote track that no element plays.
    const element = Object.assign(new Audio(), { muted: true, srcObject: entry.stream as MediaStream | null });
    const play = (): void => void element.play().catch(() => {});
    play();
    for (const gesture of ["click", "keydown"]) addEventListener(gesture, play, { signal: line.closed });
    line.closed.addEventListener("abort", () => {
      element.srcObject = null;
      if (this.#lines.get(line.peer) !== entry) return;
      this.#lines.delete(line.peer);
      this.events.emit("change", line.peer);
    });
    this.events.emit("change", line.peer);
  };

  /** Asks for the microphone, and sends it until `signal` is aborted. Rejects if it is refused or missing. */
  async openMicrophone(signal: AbortSignal): Promise<void> {
    if (!navigator.mediaDevices) throw new Error("it needs a page that is served over HTTPS");
    const audio = { channelCount: 1, echoCancellation: true, noiseSuppression: true, autoGainControl: true };
    const [track] = (await navigator.mediaDevices.getUserMedia({ audio })).getAudioTracks();
    if (!track || signal.aborted) return track?.stop();
    this.#use(track);
    signal.addEventListener("abort", () => {
      track.stop();
      this.#use(null);
    });
  }

  /** While muted, no audio leaves. */
  setMuted(isMuted: boolean): void {
    this.#isMuted = isMuted;
    this.#use(this.#microphone);
  }

  streamOf(peer: string): MediaStream | undefined {
    return this.#lines.get(peer)?.stream;
  }

  async whenHeard(peer: string): Promise<MediaStream> {
    for (;;) {
      const stream = this.streamOf(peer);
      if (stream) return stream;
      await new Promise<void>((resolve) => {
        const stop = this.events.on("change", () => resolve(stop()));
      });
    }
  }

  get #sent(): MediaStreamTrack | null {
    return this.#isMuted ? null : this.#microphone;
  }

  #use(microphone: MediaStreamTrack | null): void {
    this.#microphone = microphone;
    for (const { line } of this.#lines.values()) line.send(this.#sent);
  }
}
