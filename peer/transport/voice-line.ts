// Only types, so that the published ones do not need simple-peer's.

/** Audio both ways on one link. It is agreed as the link opens, so speaking never renegotiates. */
export interface VoiceLine {
  readonly peer: string;
  /** Silent while the other side sends nothing. */
  readonly heard: MediaStreamTrack;
  /** With `null`, no audio leaves. */
  send(track: MediaStreamTrack | null): void;
  /** Aborted when the link closes. Its replacement brings a new line. */
  readonly closed: AbortSignal;
}

export type VoiceListener = (line: VoiceLine) => void;
