import type { Viewing } from "./replay/viewing.ts";
import type { RoomSession } from "./room/session.ts";

declare global {
  interface Window {
    /** For looking at a running page from the console or from a test. */
    joinery?: RoomSession;
    joineryReplay?: Viewing;
  }
}
