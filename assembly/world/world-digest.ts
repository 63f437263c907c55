import { digestOf } from "../../peer/digest.ts";
import { packPose } from "../../peer/log/record.ts";
import type { Thing } from "./entity.ts";
import type { Ledger } from "./record-index.ts";
import type { World } from "./world.ts";

function whereabouts({ status, lastPose }: Thing): unknown {
  if ("seating" in status) return [status.seating.place.id, status.seating.flipped];
  if (status.type === "lodged") {
    const { part, pose, driven, join } = status.lodging;
    return [part, packPose(pose), join?.id ?? Boolean(driven)];
  }
  return status.type === "resting" || status.type === "anchored" ? packPose(lastPose) : null;
}

/** Covers the shared state and not its history, nor anything that depends on when it is looked at. */
export function worldDigest(world: World | undefined, { state }: Ledger): string {
  const things = [...(world?.things.values() ?? [])].map((thing) => [
    thing.id,
    thing.kind.name,
    thing.status.type,
    whereabouts(thing),
    thing.holds.map(({ author, hand, grip }) => [grip, author, hand]).sort(),
    thing.attachment,
    world?.assembly.holesIn.get(thing.id)?.map(packPose).sort(),
  ]);
  return digestOf(JSON.stringify([world?.scene.hash, things, ...(state ? [state.numbers, world?.ending?.id] : [])]));
}
