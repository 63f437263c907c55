import { compose, distance, type Pose, rotate, subtract, UNTURNED, type Vec3 } from "../../peer/math.ts";
import type { EntityView } from "../api.ts";
import type { Kind } from "../scene/kind.ts";
import { gripOf } from "../world/carry.ts";
import { spotToJoin, tipOf, type Wood, woodBehind, woodenProps } from "../world/wood.ts";
import type { InHand } from "./sight.ts";
import type { Worker } from "./worker.ts";

/** A part that is kept this still, for this long, is being held for someone to fasten. */
const STILL_METRES = 0.08;
const STILL_MS = 700;
const AT_SPOT = 0.02;
const TO_THE_SURFACE: Pose = { position: [0, 0, -0.03], orientation: UNTURNED };

/** Where people build freely, nails on the part that someone holds against other wood. */
export class Nailer {
  private watched: { id: string; position: Vec3; sinceMs: number } | undefined;
  private readonly nail: Kind | undefined;

  constructor(private readonly worker: Worker) {
    const kinds = worker.sight.scene.stacks.map(({ makes }) => makes);
    this.nail = kinds.find(({ fastener }) => fastener?.needsHole === false);
  }

  /** Returns whether it is busy. */
  act(): boolean {
    const { worker, nail } = this;
    const { sight, peer } = worker;
    const job = nail && this.job();
    if (!nail || !job) return false;
    const { tool, fastener } = sight.mine;
    if (!tool) return this.fetchTool();
    const isStanding = ({ id, kind, stuckIn, pose }: EntityView): boolean =>
      kind === nail.name &&
      stuckIn === job.part &&
      !sight.fasteners.some((each) => each.driven && each.id === id) &&
      job.joinsAt(pose);
    const standing = sight.entities.find(isStanding);
    if (standing && tool.entity.attachment !== nail.fastener?.drivenBy) return peer.changeAttachment(tool.hand).ok;
    if (standing) return this.work(tool, standing.pose);
    if (fastener) return this.work(fastener, job.spot);
    const source = worker.sourceOf(nail.name);
    return source !== undefined && worker.fetch(source, 0);
  }

  private job(): { part: string; spot: Pose; joinsAt(nail: Pose): boolean } | undefined {
    const { sight, peer } = this.worker;
    const woods = (): Wood[] => [
      ...sight.entities.flatMap((entity) => this.woodOf(entity) ?? []),
      ...woodenProps(sight.scene),
    ];
    for (const entity of sight.heldParts) {
      const part = this.woodOf(entity);
      const others = part && woods().filter(({ id }) => !sight.compoundOf(entity).some((each) => each.id === id));
      const spot = part && others && spotToJoin(part, others, peer.body.head.position);
      if (!part || !others || !spot) continue;
      const { id, pose } = entity;
      if (this.watched?.id !== id || distance(this.watched.position, pose.position) > STILL_METRES)
        this.watched = { id, position: pose.position, sinceMs: sight.nowMs };
      // A nail that stands has only its tip in.
      const joinsAt = (nail: Pose): boolean => woodBehind(others, part, compose(nail, TO_THE_SURFACE)) !== undefined;
      return sight.nowMs - this.watched.sinceMs < STILL_MS ? undefined : { part: id, spot, joinsAt };
    }
    this.watched = undefined;
    return undefined;
  }

  private woodOf(entity: EntityView): Wood | undefined {
    const kind = this.worker.sight.kindOf(entity);
    return kind?.isWooden ? { id: entity.id, pose: entity.pose, size: kind.size } : undefined;
  }

  /** One that lies about, or else the one that the part's holder cannot use. */
  private fetchTool(): boolean {
    const { sight } = this.worker;
    const drives = (entity: EntityView): boolean =>
      sight.kindOf(entity)?.tool?.attachments.some((each) => each === this.nail?.fastener?.drivenBy) ?? false;
    const tools = sight.entities.filter(drives);
    const tool =
      tools.find(({ holders }) => holders.length === 0) ?? tools.find((each) => sight.holderOf(each)?.holdsPart);
    return tool !== undefined && this.worker.fetch(tool, 0);
  }

  /** Brings the tip of what is in hand to a spot, along the spot's -Z, and uses it there. */
  private work({ kind, hand }: InHand, { position, orientation }: Pose): boolean {
    const { peer, figure } = this.worker;
    const tip = subtract(tipOf(kind), gripOf(kind, 0));
    const isNear = this.worker.groundDistanceTo(position) < 1;
    figure.goal = {
      hand,
      position: subtract(position, rotate(tip, orientation)),
      orientation: isNear ? orientation : undefined,
    };
    if (isNear && distance(figure.handAt(hand), figure.goal.position) < AT_SPOT) peer.use(hand);
    return true;
  }
}
