import type { ModuleContext } from "../peer/module.ts";

const SHORTEST_TAG = 4;
const SURVEY_MS = 250;

/** Names that look alike count as one. */
const plain = (name: string): string =>
  name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s\p{Cf}]/gu, "");

/** H1: tells apart people of one name, by as much of their keys' fingerprints as that takes. */
export class Namesakes {
  #tags = new Map<string, string>();
  #surveyedMs = Number.NEGATIVE_INFINITY;

  constructor(private readonly context: Pick<ModuleContext, "room" | "session" | "localNow" | "on">) {
    context.on("tick", () => context.localNow() - this.#surveyedMs >= SURVEY_MS && this.#survey());
  }

  tagOf(id: string): string | undefined {
    return this.#tags.get(id);
  }

  #survey(): void {
    const { room, session, localNow } = this.context;
    this.#surveyedMs = localNow();
    const byName = new Map<string, { id: string; key: string }[]>();
    for (const { id, name } of [{ id: room.id, name: session.peers.presence.name }, ...room.participants()])
      byName.set(plain(name), [...(byName.get(plain(name)) ?? []), { id, key: room.access.keyOf(id) ?? id }]);
    this.#tags = new Map();
    for (const namesakes of byName.values()) {
      const keys = new Set(namesakes.map(({ key }) => key));
      if (keys.size < 2) continue;
      let length = SHORTEST_TAG;
      while (new Set(Array.from(keys, (key) => key.slice(0, length))).size < keys.size) length++;
      for (const { id, key } of namesakes) this.#tags.set(id, key.slice(0, length));
    }
  }
}
