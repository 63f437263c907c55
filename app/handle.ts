import type { Viewing } from "./replay/viewing.ts";
import type { Stay } from "./room/session.ts";

declare global {
  interface Window {
    /** For looking at a running page from the console or from a test. */
    joinery?: Stay;
    joineryReplay?: Viewing;
  }
}
