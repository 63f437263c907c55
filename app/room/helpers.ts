import type { Peer } from "../../assembly/api.ts";
import { type Manner, startBotAs } from "../../assembly/bots/bot.ts";
import { limits } from "../../peer/limits.ts";
import type { Lesson } from "../lesson/lesson.ts";
import type { Item } from "../menu/menu.ts";

/** Bots that run in this page, each a whole peer. They leave when it does. */
export class Helpers {
  /** In practice they wait to be asked, and a test has none. */
  lesson: Lesson | undefined;
  readonly #peers: Peer[] = [];

  constructor(
    private readonly admit: (name: string) => Peer,
    signal: AbortSignal,
  ) {
    signal.addEventListener("abort", () => {
      for (const peer of this.#peers.splice(0)) peer.leave();
    });
  }

  get count(): number {
    return this.#peers.length;
  }

  get areAllowed(): boolean {
    return this.lesson?.mode !== "test";
  }

  add(manner: Manner = {}): void {
    const { count, lesson } = this;
    if (count >= limits.helpers || !this.areAllowed) return;
    const peer = this.admit(count === 0 ? "Helper" : `Helper ${count + 1}`);
    this.#peers.push(peer);
    startBotAs(peer, lesson ? { isAsked: () => lesson.isHelpWanted } : manner);
  }

  items(): Item[] {
    const { count } = this;
    if (!this.areAllowed) return [{ type: "note", text: "A test has no helpers." }];
    const dismiss: Item = { type: "button", label: "Send a helper away", press: () => this.#peers.pop()?.leave() };
    return [
      count < limits.helpers
        ? { type: "button", label: "Add a helper", press: () => this.add(), closes: true }
        : { type: "note", text: `A page runs ${limits.helpers} helpers at most.` },
      ...(count > 0 ? [dismiss] : []),
    ];
  }
}
