import { compose, distance, ORIGIN, UNTURNED } from "../../peer/math.ts";
import { refuse } from "../../peer/types.ts";
import type { Outcome } from "../api.ts";
import { homeOf } from "../scene/scene.ts";
import type { Lodging } from "../world/assembly.ts";
import { restAt, restFor } from "../world/falls.ts";
import { isFixed } from "../world/world.ts";
import type { PhysicsContext, WorldContext } from "./context.ts";

const PULLED_CLEAR = 0.06;

/** Undoes a screw or nail, which drops out. Without its last one, so does the part. */
export function takeOut(context: PhysicsContext, lodging: Lodging): Outcome {
  const { room } = context;
  const { fastener, part, driven } = lodging;
  const { world } = room;
  const status = world?.entities.get(part)?.status;
  const isLast = driven && world?.assembly.lodgedIn.get(part)?.filter((each) => each.driven).length === 1;
  if (isLast && status?.type === "fixed" && !status.seating.place.rests) {
    const bears = ({ id, state }: { id: string; state: string }): boolean =>
      state !== "open" &&
      state !== "waiting" &&
      Boolean(world.scene.places.get(id)?.needs.includes(status.seating.place.id));
    const load = room.places.find(bears);
    if (load) return refuse(`take off the ${world.scene.kinds.get(load.kind)?.label} first`);
  }
  const falls = fallsWithout(context, lodging);
  room.together(() => {
    room.write({ type: "undo", of: room.recordsLodging(fastener) });
    for (const fall of falls) fall();
  });
  return { ok: true, entity: fastener };
}

/**
 * What a join held falls from where it is shown now, the lower first, and then the fastener. Their own records may be
 * from before they were carried here as one.
 */
function fallsWithout(
  { room, animator, physics }: PhysicsContext,
  { fastener, part, pose, join }: Lodging,
): (() => void)[] {
  const parted = join && room.world?.assembly.bearing.has(join) ? [part, join.onto] : [];
  const starts = parted
    .filter((id) => room.world?.entities.has(id))
    .map((id) => ({ id, from: animator.poseOf(id) }))
    .sort((a, b) => a.from.position[1] - b.from.position[1]);
  const clear = compose(compose(animator.poseOf(part), pose), {
    position: [0, 0, PULLED_CLEAR],
    orientation: UNTURNED,
  });
  return [...starts, { id: fastener, from: clear }].map(({ id, from }) => () => {
    const [entity, loaded] = [room.world?.entities.get(id), physics()];
    const lies = entity?.status.type === "loose" || entity?.status.type === "resting";
    if (room.world && loaded && entity && lies) room.write(restFor(loaded, room.world, entity, from, ORIGIN));
  });
}

/** Sends a part that lies about back to its stack, or a tool to where it began. */
export function putBack({ room }: Pick<WorldContext, "room">, id: string): Outcome {
  const entity = room.world?.entities.get(id);
  if (!room.world || !entity) return refuse("there is no such part");
  const { kind, status, lastPose } = entity;
  if (entity.joint) return refuse(`that ${kind.label} is fastened to another part`);
  if (isFixed(entity) || status.type === "lodged") return refuse(`that ${kind.label} is built in`);
  if (entity.holds.length > 0) return refuse(`someone is holding that ${kind.label}`);
  const home = homeOf(room.world.scene, id, kind.name);
  if (!home) return refuse(`no stack takes a ${kind.label}`);
  if (distance(home.position, lastPose.position) > 0.001 || status.type === "loose")
    room.write(restAt(entity, { from: home, velocity: ORIGIN, to: home, on: [], durationMs: 0 }));
  return { ok: true, entity: id };
}
