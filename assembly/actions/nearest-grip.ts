import { distance, type Pose, toWorld, type Vec3 } from "../../peer/math.ts";
import { canBeHeld } from "../scene/challenge.ts";
import type { Scene, Stack } from "../scene/scene.ts";
import type { WorldEntity } from "../world/entity.ts";
import { reach } from "../world/reach.ts";
import { isFixed, leftIn, loadOf } from "../world/world.ts";
import type { WorldContext } from "./context.ts";

/** Someone reaching for the free end of a part just lifted from its stack wants that part, not a new one. */
const HELPING_BIAS = 0.15;

/** Where a part and its stack coincide, one that was put back is taken again, and one just let go is left. */
const tieBreak = ({ records }: WorldEntity): number => (records.rest?.durationMs === 0 ? -0.001 : 0.001);

export type GripTarget = ({ stack: Stack } | { entity: WorldEntity }) & { grip: number; pose: Pose };

export const entityOf = (target: GripTarget): string => ("stack" in target ? target.stack.id : target.entity.id);

export const isMovable = (entity: WorldEntity, scene: Scene | undefined): boolean =>
  entity.status.type === "simulated"
    ? canBeHeld(scene?.challenge, entity.id)
    : !isFixed(entity) && entity.status.type !== "lodged";

/** The nearest grip that can be taken. Failing that, one that cannot, so that the refusal can say why. */
export function nearestGrip(
  { room, animator }: WorldContext,
  hand: Vec3,
  within: number = reach.grip,
): GripTarget | undefined {
  let best: GripTarget | undefined;
  let bestScore = Number.POSITIVE_INFINITY;
  const consider = (
    source: { stack: Stack } | { entity: WorldEntity },
    pose: Pose,
    grips: Vec3[],
    bias: (grip: number) => number,
  ) => {
    grips.forEach((local, grip) => {
      const away = distance(hand, toWorld(pose, local));
      if (away > within || away + bias(grip) >= bestScore) return;
      bestScore = away + bias(grip);
      best = { ...source, grip, pose };
    });
  };
  const { world } = room;
  world?.scene.stacks.forEach((stack, index) => {
    consider({ stack }, stack.offered, stack.makes.grips, () => (leftIn(world, index) === 0 ? within : 0));
  });
  for (const { entity, pose } of animator.near(hand, within)) {
    const isWanted = (grip: number): boolean =>
      loadOf(entity).holds.some((take) => take.author !== room.self) &&
      entity.holds.every((take) => take.grip !== grip);
    const bias = (grip: number): number =>
      !isMovable(entity, room.world?.scene) ? within : isWanted(grip) ? -HELPING_BIAS : tieBreak(entity);
    consider({ entity }, pose, entity.kind.grips, bias);
  }
  return best;
}
