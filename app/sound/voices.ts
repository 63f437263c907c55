import { createNanoEvents } from "nanoevents";
import type { Peer } from "../../assembly/api.ts";
import { isHelper } from "../../peer/access/access.ts";
import type { VoiceLine } from "../../peer/transport/voice-line.ts";
import type { WebRtcTransport } from "../../peer/transport/webrtc.ts";
import type { Settings } from "../menu/settings.ts";
import { Ears } from "./ears.ts";
import { HeardVoice } from "./heard-voice.ts";
import { gainOf, Hearing } from "./hearing.ts";
import { isPermitted, MAY_END_VR, openMicrophone, reopenMicrophone, UNPLUGGED } from "./microphone.ts";
import { SpeechMeter } from "./speech-meter.ts";

/** About the length of sound that a meter sees. */
const LISTEN_MS = 40;
/** From a microphone's end to the first try for another. */
const SETTLING_MS = 500;

interface VoiceContext {
  peer: Peer;
  transport: WebRtcTransport;
  stage: { readonly inHeadset: boolean };
  network?: { addedMs(peer: string): number };
}

/** This participant's microphone, and how they hear each of the others. */
export class Voices {
  /** `off` until it is first asked for. With push to talk, `on` sends only while `isPushing`. */
  microphone: "off" | "asking" | "on" | "muted" | "denied" = "off";
  /** Why the microphone is `denied`, and what to do about it. */
  problem = "";
  /** The push-to-talk control is held. */
  isPushing = false;
  /** By peer id, this participant's own included. */
  readonly speaking = new Set<string>();
  /** Neither drawn, heard nor read. */
  readonly hidden = new Set<string>();
  readonly hearing: Hearing;
  readonly ears: Ears;
  readonly events = createNanoEvents<{ denied(problem: string): void; restored(news: string): void }>();
  readonly #lines = new Map<string, { line: VoiceLine; voice?: HeardVoice }>();
  #own: { track: MediaStreamTrack; meter: SpeechMeter } | undefined;
  #sent: MediaStreamTrack | null = null;
  #listenedAtMs = 0;
  /** How often the person has asked for the microphone. Asking ends the wait for one that was unplugged. */
  #requests = 0;
  #hasWarned = false;

  constructor(
    private readonly context: VoiceContext,
    private readonly settings: Settings,
    private readonly signal: AbortSignal,
  ) {
    const { access } = context.peer;
    this.hearing = new Hearing((id) => (isHelper(access, id) ? undefined : access.keyOf(id)));
    this.ears = new Ears(signal);
    this.ears.update(context.peer.body.head);
    context.transport.carryVoice((line) => this.#take(line));
    // The peer's loop goes on in a hidden tab, where no frame is drawn.
    const stop = context.peer.on("frame", () => {
      this.#send();
      this.#listen(performance.now());
    });
    signal.addEventListener("abort", () => {
      stop();
      this.#own?.track.stop();
    });
  }

  get isMutedByHost(): boolean {
    return this.context.peer.access.isMuted(this.context.peer.id);
  }

  /** Asks for the microphone the first time. After that it mutes and unmutes. */
  toggleMicrophone(): void {
    if (this.microphone === "asking") return;
    if (!this.#own) void this.ask();
    else this.microphone = this.microphone === "on" ? "muted" : "on";
    this.#send();
  }

  /** False for a bot, and for anyone to whom there is no link. */
  hasLineTo(peer: string): boolean {
    return this.#lines.has(peer);
  }

  /** Resolves once the person has answered. */
  async ask(): Promise<void> {
    this.#requests++;
    this.microphone = "asking";
    const mustWarn = this.context.stage.inHeadset && !this.#hasWarned && !(await isPermitted());
    this.#hasWarned ||= mustWarn;
    const track = mustWarn ? MAY_END_VR : await openMicrophone();
    if (typeof track === "string") this.#deny(track);
    else if (this.signal.aborted) track.stop();
    else this.#use(track, "on");
  }

  #use(track: MediaStreamTrack, state: "on" | "muted"): void {
    track.addEventListener("ended", () => this.#replace(), { once: true });
    this.#own = { track, meter: new SpeechMeter(this.ears.context, track) };
    this.microphone = state;
    this.ears.wake();
  }

  /** Takes the next microphone that there is, muted if the last one was. */
  async #replace(): Promise<void> {
    const state = this.microphone === "on" ? "on" : "muted";
    const request = this.#requests;
    const isWanted = (): boolean => request === this.#requests && !this.signal.aborted;
    this.#own?.meter.source.disconnect();
    this.#own = undefined;
    this.microphone = "asking";
    // Permission that was withdrawn ends the track too, and may be reported a moment later.
    await new Promise((resolve) => setTimeout(resolve, SETTLING_MS));
    const track = await reopenMicrophone(isWanted, () => this.#deny(UNPLUGGED));
    if (typeof track === "string") {
      if (isWanted()) this.#deny(track);
    } else if (!isWanted()) track.stop();
    else {
      this.#use(track, state);
      this.events.emit(
        "restored",
        state === "on" ? "your microphone is on again" : "your microphone is back, still muted",
      );
    }
  }

  #deny(problem: string): void {
    this.microphone = "denied";
    this.problem = problem;
    this.events.emit("denied", problem);
  }

  #take(line: VoiceLine): void {
    const entry: { line: VoiceLine; voice?: HeardVoice } = { line };
    this.#lines.set(line.peer, entry);
    line.send(this.#sent);
    // Someone who never speaks costs no panner.
    const play = (): void => {
      entry.voice = new HeardVoice(this.ears, line, this.context.network !== undefined);
    };
    if (line.heard.muted) line.heard.addEventListener("unmute", play, { once: true, signal: line.closed });
    else play();
    line.closed.addEventListener("abort", () => {
      if (this.#lines.get(line.peer) === entry) this.#lines.delete(line.peer);
    });
  }

  #send(): void {
    const isLive =
      this.microphone === "on" && !this.isMutedByHost && (this.isPushing || !this.settings.values.pushToTalk);
    const track = isLive && this.#own ? this.#own.track : null;
    if (track === this.#sent) return;
    this.#sent = track;
    for (const { line } of this.#lines.values()) line.send(track);
  }

  #listen(nowMs: number): void {
    if (nowMs - this.#listenedAtMs < LISTEN_MS) return;
    this.#listenedAtMs = nowMs;
    const { peer } = this.context;
    const avatars = new Map(peer.view().avatars.map((avatar) => [avatar.id, avatar]));
    // Someone who has gone stays hidden, and so does what they typed.
    for (const avatar of avatars.values()) this.hidden[this.hearing.of(avatar).hidden ? "add" : "delete"](avatar.id);

    this.speaking.clear();
    if (this.#sent && this.#own?.meter.isSpeaking(nowMs)) this.speaking.add(peer.id);
    for (const [id, { voice }] of this.#lines) {
      const avatar = avatars.get(id);
      // Here too, so that it does not rest on their own program.
      const isMuted = peer.access.isMuted(id);
      voice?.update(
        avatar?.head.position,
        avatar && !isMuted ? gainOf(this.hearing.of(avatar)) : 0,
        this.context.network?.addedMs(id),
      );
      if (!isMuted && !this.hidden.has(id) && voice?.meter.isSpeaking(nowMs)) this.speaking.add(id);
    }
    this.ears.update();
  }
}
