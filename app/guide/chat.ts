import type { Peer } from "../../assembly/api.ts";
import type { Section } from "../menu/menu.ts";
import type { Messages } from "./messages.ts";
import { shownName } from "./situation.ts";

const LINES_KEPT = 100;
/** How long a line stays in view without the menu. */
const FRESH_MS = 10_000;
/** What a carry needs said, for someone whose hands are too full to type. */
const PHRASES = ["Ready?", "Yes", "Wait", "Lift", "Put it down", "Pass the tool"];

export interface Line {
  peer: string;
  name: string;
  text: string;
  atMs: number;
}

/** What has been typed in the room since this participant came, but for those whom they hide. */
export class Chat {
  #lines: Line[] = [];
  #lastRead: Line | undefined;

  constructor(
    private readonly peer: Peer,
    private readonly messages: Messages,
    private readonly isHidden: (peer: string) => boolean,
  ) {
    peer.on("chat", (line) => {
      const name = shownName(peer.view().avatars.find(({ id }) => id === line.peer) ?? line);
      this.#lines = [...this.#lines.slice(1 - LINES_KEPT), { ...line, name, atMs: performance.now() }];
    });
  }

  /** Oldest first. */
  get lines(): Line[] {
    return this.#lines.filter(({ peer }) => !this.isHidden(peer));
  }

  get fresh(): Line[] {
    return this.lines.filter(({ atMs }) => performance.now() - atMs < FRESH_MS);
  }

  /** Lines from others since the history was last looked at, or since this participant last spoke. */
  get unread(): number {
    const isSeen = (line: Line): boolean => line === this.#lastRead || line.peer === this.peer.id;
    const since = this.#lines.slice(this.#lines.findLastIndex(isSeen) + 1);
    return since.filter(({ peer }) => !this.isHidden(peer)).length;
  }

  markRead(): void {
    this.#lastRead = this.#lines.at(-1);
  }

  /** Returns whether it went. If not, the person is told why. */
  send(text: string): boolean {
    const verdict = this.peer.say(text);
    this.messages.report(verdict);
    return verdict.ok;
  }

  /** It is asked for only while its page is showing. */
  sections(): Section[] {
    this.markRead();
    const said = this.lines.reverse().map(({ name, text }) => `${name}: ${text}`);
    return [
      { items: [{ type: "text", label: "Message", send: (text) => this.send(text) }] },
      {
        heading: "Quick phrases",
        items: PHRASES.map((label) => ({ type: "button", label, press: () => this.send(label), closes: true })),
      },
      {
        heading: "Said so far, newest first",
        items: (said.length > 0 ? said : ["Nothing has been said yet."]).map((text) => ({ type: "note", text })),
      },
    ];
  }
}
