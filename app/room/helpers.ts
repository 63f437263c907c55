import type { Peer } from "../../assembly/api.ts";
import { type Manner, startBotAs } from "../../assembly/bots/bot.ts";
import { limits } from "../../peer/limits.ts";
import type { Item } from "../menu/menu.ts";

/** Bots that run in this page, each a whole peer. They leave when it does. */
export class Helpers {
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

  add(manner: Manner = {}): void {
    const { count } = this;
    if (count >= limits.helpers) return;
    const peer = this.admit(count === 0 ? "Helper" : `Helper ${count + 1}`);
    this.#peers.push(peer);
    startBotAs(peer, manner);
  }

  items(): Item[] {
    const { count } = this;
    const dismiss: Item = { type: "button", label: "Send a helper away", press: () => this.#peers.pop()?.leave() };
    return [
      count < limits.helpers
        ? { type: "button", label: "Add a helper", press: () => this.add(), closes: true }
        : { type: "note", text: `A page runs ${limits.helpers} helpers at most.` },
      ...(count > 0 ? [dismiss] : []),
    ];
  }
}
