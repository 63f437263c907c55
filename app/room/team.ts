import { sha256 } from "@noble/hashes/sha2.js";
import { utf8ToBytes } from "@noble/hashes/utils.js";
import * as v from "valibot";
import { HASH } from "../../peer/access/keys.ts";
import type { ModuleContext } from "../../peer/module.ts";
import { newRoomCode, roomCodeFrom } from "../../peer/transport/link.ts";
import type { Access } from "../../peer/types.ts";
import type { Visit } from "../lobby/visit.ts";

const ID = "team";
const moveSchema = v.object({
  code: v.pipe(v.string(), v.regex(/^[a-z-]{19}$/)),
  hostKey: v.optional(v.pipe(v.string(), v.regex(HASH))),
  people: v.array(v.string()),
});

type NextRoom = Pick<Visit, "code" | "hostKey">;

/** In a locked room, only a host takes the others anywhere. */
export const mayLeadTeam = ({ role, isLocked }: Access): boolean => role === "host" || (role === "member" && !isLocked);

/** Takes everyone from a finished room to the next. It is in the document, which is sent before a leaver goes. */
export class Team {
  /** Called when someone else has moved on, while this participant was here. */
  onMove: (next: NextRoom) => void = () => {};
  #room: ModuleContext["room"] | undefined;

  constructor(private readonly code: string) {}

  readonly module = ({ room, on }: ModuleContext): void => {
    this.#room = room;
    const stop = on("sync", () => {
      const move = room.entity(ID)?.get("next");
      if (!v.is(moveSchema, move) || !move.people.includes(room.id)) return;
      stop();
      queueMicrotask(() => this.onMove({ code: move.code, hostKey: move.hostKey }));
    });
  };

  /** Two who ask for one scene at once are given the same room. Undefined if this person cannot take the others along. */
  moveOn(scene: string): NextRoom | undefined {
    const room = this.#room;
    if (!room || !mayLeadTeam(room.access)) return undefined;
    const { access } = room;
    const others = Array.from(room.participants(), ({ id }) => id);
    const everyone = [room.id, ...others].sort();
    const hosts = everyone.flatMap((id) => (access.roleOf(id) === "host" && access.keyOf(id)) || []);
    const hostKey =
      access.hostKey && (hosts.find((key) => key === access.hostKey) ?? hosts[0] ?? access.keyOf(room.id));
    // Someone who is locked out could work out a code that was made from what they know.
    const code = access.isLocked
      ? newRoomCode()
      : roomCodeFrom(sha256(utf8ToBytes([this.code, scene, hostKey, ...everyone].join())));
    room.declare(ID).set("next", { code, people: others, ...(hostKey && { hostKey }) });
    return { code, hostKey };
  }
}
