import { digestOf } from "../../peer/digest.ts";
import { packPose } from "../../peer/log/record.ts";
import type { WorldEntity } from "./entity.ts";
import type { RecordIndex } from "./record-index.ts";
import type { World } from "./world.ts";

function whereabouts({ status, lastPose }: WorldEntity): unknown {
  if ("seating" in status) return [status.seating.place.id, status.seating.flipped];
  if (status.type === "lodged") {
    const { part, pose, driven, join } = status.lodging;
    return [part, packPose(pose), join?.id ?? Boolean(driven)];
  }
  return status.type === "resting" || status.type === "anchored" ? packPose(lastPose) : null;
}

/** Covers the shared state and not its history, nor anything that depends on when it is looked at. */
export function worldDigest(world: World | undefined, { state }: RecordIndex): string {
  const entities = [...(world?.entities.values() ?? [])].map((entity) => [
    entity.id,
    entity.kind.name,
    entity.status.type,
    whereabouts(entity),
    entity.holds.map(({ author, hand, grip }) => [grip, author, hand]).sort(),
    entity.attachment,
    world?.assembly.holesIn.get(entity.id)?.map(packPose).sort(),
  ]);
  return digestOf(JSON.stringify([world?.scene.hash, entities, ...(state ? [state.numbers, world?.ending?.id] : [])]));
}
