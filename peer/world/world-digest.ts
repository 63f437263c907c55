import { digestOf } from "../digest.ts";
import type { Ledger } from "./ledger.ts";
import { packPose } from "./records.ts";
import type { Thing, World } from "./world.ts";

function whereabouts({ stance, lastPose }: Thing): unknown {
  if ("seating" in stance) return [stance.seating.place.id, stance.seating.flipped];
  if (stance.type === "lodged") {
    const { part, pose, driven, join } = stance.lodging;
    return [part, packPose(pose), join?.id ?? Boolean(driven)];
  }
  return stance.type === "resting" || stance.type === "anchored" ? packPose(lastPose) : null;
}

/** Covers the shared state and not its history, nor anything that depends on when it is looked at. */
export function worldDigest(world: World | undefined, { state, ending }: Ledger): string {
  const things = [...(world?.things.values() ?? [])].map((thing) => [
    thing.id,
    thing.kind.name,
    thing.stance.type,
    whereabouts(thing),
    thing.holds.map(({ author, hand, grip }) => [grip, author, hand]).sort(),
    thing.attachment,
    world?.assembly.holesIn.get(thing.id)?.map(packPose).sort(),
  ]);
  return digestOf(JSON.stringify([world?.scene.hash, things, ...(state ? [state.numbers, ending?.id] : [])]));
}
