import type { EntityView, FastenerView } from "../api.ts";
import { type Pose, toWorld, type Vec3 } from "../pose.ts";
import type { Lodging } from "./assembly.ts";
import type { Stack } from "./scene.ts";
import type { Thing, World } from "./world.ts";

export function viewOf({ id, kind, stance, holds, attachment }: Thing, pose: Pose, grips: Vec3[]): EntityView {
  const view: EntityView = {
    id,
    kind: kind.name,
    pose,
    grips,
    holders: holds.map(({ author, hand, grip }) => ({ peer: author, hand, grip })),
    fixed: stance.type === "fixed" || (stance.type === "lodged" && stance.lodging.driven !== undefined),
  };
  if (attachment) view.attachment = attachment;
  if ("seating" in stance) view.place = stance.seating.place.id;
  if (stance.type === "lodged") view.stuckIn = stance.lodging.part;
  return view;
}

export const stackView = ({ id, makes, pose, offered }: Stack): EntityView => ({
  id,
  kind: `${makes.name}-stack`,
  pose,
  grips: makes.grips.map((grip) => toWorld(offered, grip)),
  holders: [],
  fixed: true,
  makes: makes.name,
});

export const fastenerView = ({ fastener, part, driven }: Lodging, world: World): FastenerView => ({
  id: fastener,
  part,
  driven: driven !== undefined,
  onto: world.assembly.fixed.get(driven?.onto ?? "")?.part,
});
