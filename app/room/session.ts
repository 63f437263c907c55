import type { Graphics } from "../graphics.ts";
import type { Chat } from "../guide/chat.ts";
import type { Messages } from "../guide/messages.ts";
import type { Stance } from "../input/stance.ts";
import type { Lesson } from "../lesson/lesson.ts";
import type { Mode, Visit } from "../lobby/visit.ts";
import type { Menu } from "../menu/menu.ts";
import type { Settings } from "../menu/settings.ts";
import type { SessionEvents } from "../session-events.ts";
import type { Voices } from "../sound/voices.ts";
import type { Connection } from "./join.ts";
import type { RecordingController } from "./recording-controller.ts";

/**
 * All that one session in a room is made of. Each part of the page takes only what it uses of it.
 * Everything that it starts is stopped by `signal`.
 */
export interface RoomSession extends Connection, Graphics {
  visit: Visit;
  invitation: string;
  lesson: Lesson | undefined;
  stance: Stance;
  messages: Messages;
  settings: Settings;
  menu: Menu;
  chat: Chat;
  voices: Voices;
  recordings: RecordingController;
  /** Leaves for a new room with this one of the offered scenes, or with the same scene. Helpers come too. */
  startAgain(scene?: string, mode?: Mode): void;
  /** Goes back to the lobby. */
  leave(): void;
  events: SessionEvents;
  signal: AbortSignal;
}
