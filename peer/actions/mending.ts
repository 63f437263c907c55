import type { Outcome } from "../api.ts";
import { distance, ORIGIN } from "../pose.ts";
import type { Lodging } from "../world/assembly.ts";
import { restAt } from "../world/falls.ts";
import { homeOf } from "../world/scene.ts";
import { refuse, type Site } from "./site.ts";

/** Undoes a screw or nail, which drops out. Without its last one, so does the part. */
export function takeOut({ room }: Site, { fastener, part, driven }: Lodging): Outcome {
  const { world } = room;
  const stance = world?.things.get(part)?.stance;
  const isLast = driven && world?.assembly.lodgedIn.get(part)?.filter((lodging) => lodging.driven).length === 1;
  if (isLast && stance?.type === "fixed") {
    const bears = ({ id, state }: { id: string; state: string }): boolean =>
      state !== "open" &&
      state !== "waiting" &&
      Boolean(world.scene.places.get(id)?.needs.includes(stance.seating.place.id));
    const load = room.places.find(bears);
    if (load) return refuse(`take off the ${load.kind} first`);
  }
  room.write({ type: "undo", of: room.recordsLodging(fastener) });
  return { ok: true, entity: fastener };
}

/** Sends a part that lies about back to its stack, or a tool to where it began. */
export function putBack({ room }: Site, id: string): Outcome {
  const thing = room.world?.things.get(id);
  if (!room.world || !thing) return refuse("there is no such part");
  const { kind, stance, lastPose } = thing;
  if (stance.type === "fixed" || stance.type === "lodged") return refuse(`that ${kind.name} is built in`);
  if (thing.holds.length > 0) return refuse(`someone is holding that ${kind.name}`);
  const home = homeOf(room.world.scene, id, kind.name);
  if (!home) return refuse(`no stack takes a ${kind.name}`);
  if (distance(home.position, lastPose.position) > 0.001 || stance.type === "loose")
    room.write(restAt(thing, { from: home, velocity: ORIGIN, to: home, on: [], durationMs: 0 }));
  return { ok: true, entity: id };
}
