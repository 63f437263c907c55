import type { Settings } from "../menu/settings.ts";
import type { Membership } from "../room/join.ts";

/** This participant's microphone, and how they hear each of the others. */
export class Voices {
  /** `off` until it is first asked for. With push to talk, `on` sends only while `isPushing`. */
  microphone: "off" | "asking" | "on" | "muted" | "denied" = "off";
  /** The push-to-talk control is held. */
  isPushing = false;
  /** By peer id, this participant's own included. */
  readonly speaking = new Set<string>();
  /** Neither drawn, heard nor read. */
  readonly hidden = new Set<string>();

  constructor(
    readonly membership: Membership,
    readonly settings: Settings,
    readonly signal: AbortSignal,
  ) {}

  /** Asks for the microphone the first time. After that it mutes and unmutes. */
  toggleMicrophone(): void {}
}
