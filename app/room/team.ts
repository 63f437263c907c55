import { sha256 } from "@noble/hashes/sha2.js";
import { utf8ToBytes } from "@noble/hashes/utils.js";
import * as v from "valibot";
import type { ModuleContext } from "../../peer/module.ts";
import { roomCodeFrom } from "../../peer/transport/link.ts";

const ID = "team";
const moveSchema = v.object({ code: v.pipe(v.string(), v.regex(/^[a-z-]{19}$/)), people: v.array(v.string()) });

/** Takes everyone from a finished room to the next. It is in the document, which is sent before a leaver goes. */
export class Team {
  /** Called when someone else has moved on, while this participant was here. */
  onMove: (code: string) => void = () => {};
  #room: ModuleContext["room"] | undefined;

  constructor(private readonly code: string) {}

  readonly module = ({ room, on }: ModuleContext): void => {
    this.#room = room;
    const stop = on("sync", () => {
      const move = room.entity(ID)?.get("next");
      if (!v.is(moveSchema, move) || !move.people.includes(room.id)) return;
      stop();
      queueMicrotask(() => this.onMove(move.code));
    });
  };

  /** Returns the next room's code. Two who ask for one scene at once are given the same. */
  moveOn(scene: string): string {
    const room = this.#room;
    const others = Array.from(room?.participants() ?? [], ({ id }) => id);
    const code = roomCodeFrom(sha256(utf8ToBytes([this.code, scene, ...[room?.id, ...others].sort()].join())));
    room?.declare(ID).set("next", { code, people: others });
    return code;
  }
}
