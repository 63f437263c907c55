import type { Physics } from "../../modules/physics/engine.ts";
import type { Pose, Vec3 } from "../../peer/math.ts";
import type { BodySampler } from "../../peer/pose/sampler.ts";
import type { Notice } from "../api.ts";
import type { Animator } from "../world/animator.ts";
import type { AssemblyState } from "../world/assembly-state.ts";
import { restFor } from "../world/falls.ts";

/** For an action that reads the world as it is shown, and writes records. */
export interface WorldContext {
  room: AssemblyState;
  animator: Animator;
}

/** For one that may also make something fall. */
export interface PhysicsContext extends WorldContext {
  /** Undefined while it loads. */
  physics(): Physics | undefined;
}

/** All that a participant's actions work with. Each takes only the part that it uses. */
export interface ActionContext extends PhysicsContext {
  motion: BodySampler;
  localNow(): number;
  notify(notice: Notice): void;
}

/** Writes a rest for the entity, if nothing holds it up. Without physics it stays loose, for someone to see to. */
export function letFall(
  { room, physics }: Pick<PhysicsContext, "room" | "physics">,
  id: string,
  from: Pose,
  velocity: Vec3,
): void {
  const entity = room.world?.entities.get(id);
  const loaded = physics();
  if (room.world && loaded && entity?.status.type === "loose")
    room.write(restFor(loaded, room.world, entity, from, velocity));
}
