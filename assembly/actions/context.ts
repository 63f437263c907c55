import type { Physics } from "../../modules/physics/engine.ts";
import type { Pose, Vec3 } from "../../peer/math.ts";
import type { BodySampler } from "../../peer/pose/sampler.ts";
import type { Notice } from "../api.ts";
import type { Animator } from "../world/animator.ts";
import type { Room } from "../world/assembly-state.ts";
import { restFor } from "../world/falls.ts";

/** What a participant's actions work with. */
export interface Site {
  room: Room;
  animator: Animator;
  motion: BodySampler;
  localNow(): number;
  /** Undefined while it loads. */
  physics(): Physics | undefined;
  notify(notice: Notice): void;
}

/** Writes a rest for the thing, if nothing holds it up. Without physics it stays loose, for someone to see to. */
export function letFall({ room, physics }: Site, id: string, from: Pose, velocity: Vec3): void {
  const thing = room.world?.things.get(id);
  const loaded = physics();
  if (room.world && loaded && thing?.status.type === "loose")
    room.write(restFor(loaded, room.world, thing, from, velocity));
}
