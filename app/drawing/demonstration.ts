import { DRIVEN_DEPTH } from "../../assembly/scene/places.ts";
import { compose, distance, mixPoses, type Pose, raise, scale } from "../../peer/math.ts";
import { heldBy } from "../guide/situation.ts";
import type { FrameState } from "../session-events.ts";
import { at, type Brush } from "./brush.ts";

const GHOST = { material: "ghost", colour: "#ffd76a" } as const;
/** Of the time: the rest is spent at the end, to be seen there. */
const TRAVELLING = 0.75;
/** For each metre that it travels. */
const ARCH = 0.15;

/** A ghost of the part, fastener or tool goes from where it is to where the step wants it. `share` is how far on it is. */
export function drawDemonstration(brush: Brush, { situation, step: { toward } }: FrameState, share: number): void {
  const { scene, view } = situation;
  const place = scene.places.get(toward?.place ?? "");
  if (!place) return;
  const point = place.points[toward?.point ?? -1];
  const { next } = view.places.find(({ id }) => id === place.id)?.points[toward?.point ?? -1] ?? {};
  const attachment = next === "drill" ? next : next === "drive" && point?.fastener.fastener?.drivenBy;
  const tool = attachment
    ? scene.tools.find(({ kind }) => kind.tool?.attachments.includes(attachment))?.kind
    : undefined;
  const kind = tool ?? point?.fastener ?? place.kind;
  const behindPoint = kind.tool ? scale(kind.tool.tip, -1) : scale([0, 0, kind.size[2]], 1 - 2 * DRIVEN_DEPTH);
  const to = point ? compose(compose(place.pose, point.pose), at(behindPoint)) : place.pose;
  const from: Pose | undefined =
    heldBy(situation).find((holding) => holding.kind === kind)?.entity.pose ??
    scene.stacks.find(({ makes }, index) => makes === kind && view.entities[index]?.left !== 0)?.offered ??
    view.entities.find((entity) => entity.kind === kind.name && !entity.fixed && !entity.stuckIn)?.pose;
  if (!from) return;
  const eased = (1 - Math.cos(Math.PI * Math.min(1, share / TRAVELLING))) / 2;
  const pose = raise(
    mixPoses(from, to, eased),
    ARCH * distance(from.position, to.position) * Math.sin(Math.PI * eased),
  );
  brush.drawAll(kind.shapes, pose, GHOST);
  brush.drawAll(
    [{ shape: "palm", size: [0.085, 0.03, 0.1], pose: at(kind.grips[0] ?? [0, 0, 0]), ...GHOST }],
    raise(pose, 0.03),
  );
}
