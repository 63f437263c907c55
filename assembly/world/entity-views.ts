import { type Pose, toWorld, type Vec3 } from "../../peer/math.ts";
import type { ChallengeView, Ending, EntityView, FastenerView, PlaceView, View } from "../api.ts";
import { canBeHeld } from "../scene/challenge.ts";
import { isHeavy, type Kind } from "../scene/kind.ts";
import type { Scene } from "../scene/scene.ts";
import { isDriven, type Lodging } from "./assembly.ts";
import type { WorldEntity } from "./entity.ts";
import { isFixed, leftIn, type World } from "./world.ts";

export function viewOf(entity: WorldEntity, pose: Pose, grips: Vec3[]): EntityView {
  const { id, kind, status, holds, attachment, joint } = entity;
  const view: EntityView = {
    id,
    kind: kind.name,
    pose,
    grips,
    holders: holds.map(({ author, hand, grip }) => ({ peer: author, hand, grip })),
    fixed: isFixed(entity) || (status.type === "lodged" && status.lodging.driven !== undefined),
  };
  if (attachment) view.attachment = attachment;
  if ("seating" in status) view.place = status.seating.place.id;
  if (status.type === "lodged") view.stuckIn = status.lodging.part;
  if (joint) {
    const carriers = [...new Set(joint.load.holds.map(({ author }) => author))];
    view.whole = { id: joint.compound.members[0].id, massKg: joint.compound.massKg, carriers };
  }
  return view;
}

export function gripsAt({ id, kind, status }: WorldEntity, pose: Pose, scene: Scene | undefined): Vec3[] {
  const hasGrips = status.type !== "simulated" || canBeHeld(scene?.challenge, id);
  return hasGrips ? kind.grips.map((grip) => toWorld(pose, grip)) : [];
}

/** How many people have hold of a part, or of any that is joined to it. */
export const carriersOf = ({ whole, holders }: EntityView): number =>
  whole?.carriers.length ?? new Set(holders.map(({ peer }) => peer)).size;

/** Whether a part, with all that is joined to it, is too much for one person. */
export const needsTwo = ({ whole }: EntityView, kind: Kind | undefined): boolean =>
  whole ? isHeavy(whole.massKg) : Boolean(kind?.heavy);

export const stackViews = (world: World): EntityView[] =>
  world.scene.stacks.map(({ id, makes, pose, offered }, index) => {
    const left = leftIn(world, index);
    const grips = left === 0 ? [] : makes.grips.map((grip) => toWorld(offered, grip));
    const view = { id, kind: `${makes.name}-stack`, pose, grips, holders: [], fixed: true, makes: makes.name };
    return left === undefined ? view : { ...view, left };
  });

export function fastenerView(lodging: Lodging, { assembly }: World): FastenerView {
  const { fastener, part, driven, isFree, join } = lodging;
  const onto = join?.onto ?? assembly.fixed.get(driven?.onto ?? "")?.part;
  const view: FastenerView = { id: fastener, part, driven: isDriven(lodging), onto };
  if (isFree) view.isFree = true;
  if (join) view.bears = assembly.bearing.has(join);
  return view;
}

export function progressOf(places: PlaceView[], challenge: ChallengeView | undefined): View["progress"] {
  if (challenge) return { done: challenge.ending?.succeeded ? 1 : 0, total: 1 };
  let done = 0;
  for (const place of places) if (place.state === "done") done++;
  return { done, total: places.length };
}

export function endingIn(world: World | undefined): Ending | undefined {
  if (!world?.ending) return undefined;
  const { succeeded, durationMs, aloftMs, offPathMetres, dropped } = world.ending;
  return { succeeded, durationMs, aloftMs, offPathMetres, dropped: [...dropped] };
}
