import type { Emitter } from "nanoevents";
import type { Chat } from "../guide/chat.ts";
import type { Company } from "../guide/company.ts";
import type { Messages } from "../guide/messages.ts";
import type { Step } from "../guide/next-step.ts";
import type { Situation } from "../guide/situation.ts";
import type { Status } from "../guide/status.ts";
import type { Cues } from "../input/device.ts";
import type { Stance } from "../input/stance.ts";
import type { Visit } from "../lobby/visit.ts";
import type { Menu } from "../menu/menu.ts";
import type { Settings } from "../menu/settings.ts";
import type { RecordingDesk } from "../replay/recording-desk.ts";
import type { Voices } from "../sound/voices.ts";
import type { Membership } from "./join.ts";
import type { Venue } from "./venue.ts";

/** One drawn frame, after the device has acted. */
export interface Moment {
  situation: Situation;
  step: Step;
  status: Status;
  cues: Cues;
  elapsedMs: number;
  timeMs: number;
}

export interface StayEvents {
  frame: (moment: Moment) => void;
  /** A few times a second, from before the room has a scene. */
  company: (company: Company) => void;
}

/** One stay in a room. Everything that it starts is stopped by `signal`. */
export interface Stay extends Membership, Venue {
  visit: Visit;
  invitation: string;
  stance: Stance;
  messages: Messages;
  settings: Settings;
  menu: Menu;
  chat: Chat;
  voices: Voices;
  recordings: RecordingDesk;
  /** Leaves for a new room with this one of the offered scenes, or with the same scene. */
  startAgain(scene?: string): void;
  events: Emitter<StayEvents>;
  signal: AbortSignal;
}
