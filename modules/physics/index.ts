import * as v from "valibot";
import { limits } from "../../peer/limits.ts";
import {
  better,
  byAuthor,
  integerSchema,
  isOnClock,
  type LogRecord,
  nameSchema,
  packPose,
  packVector,
  poseSchema,
  vectorSchema,
} from "../../peer/log/record.ts";
import { copyPose, mixPoses, ORIGIN, type Pose, type Vec3 } from "../../peer/math.ts";
import type { ModuleContext, RoomModule } from "../../peer/module.ts";
import type { Entity } from "../../peer/types.ts";
import type { Solid } from "./body-shape.ts";
import { FALL_STEP_MS, type Physics } from "./engine.ts";
import { loadPhysics } from "./rapier.ts";

const DEFAULT_SIZE: Vec3 = [0.2, 0.2, 0.2];
/** The last part of a fall is drawn towards where it is known to end, in case this peer's own run differs. */
const LANDING_MS = 200;

const side = v.pipe(v.number(), v.minValue(0.001), v.maxValue(limits.coordinateMetres));
const sizeSchema = v.strictTuple([side, side, side]);

/** How an entity came to the placement that it names. */
const fallSchema = v.object({
  type: v.literal("fall"),
  entity: nameSchema,
  placement: nameSchema,
  from: poseSchema,
  velocity: vectorSchema,
  to: poseSchema,
  durationMs: v.pipe(integerSchema, v.maxValue(60_000)),
});
type Fall = v.InferOutput<typeof fallSchema> & LogRecord;

function sizeOf(entity: Entity): Vec3 | undefined {
  const size = v.safeParse(sizeSchema, entity.get("size"));
  return size.success ? size.output : undefined;
}

/**
 * What is let go falls, onto the ground at y = 0 or onto entities that have a `size` property: the lengths of a box,
 * in metres. Give the module to every participant's room.
 */
export async function physics(): Promise<RoomModule> {
  const engine = await loadPhysics();
  return (context) => void new Falls(context, engine);
}

/** W5: whoever lets go runs the fall ahead and stores where it ends. Each peer plays it for itself. */
class Falls {
  private readonly latest = new Map<string, Fall>();
  private readonly paths = new WeakMap<Fall, Pose[]>();

  constructor(
    private readonly context: ModuleContext,
    private readonly engine: Physics,
  ) {
    context.log.define({
      names: ["fall"],
      schema: fallSchema,
      apply: (batch) => {
        for (const fall of batch) this.apply(fall);
      },
      replace: () => this.latest.clear(),
      // A fall matters only while it is shown.
      isLive: (fall) => this.latest.get(fall.entity)?.id === fall.id,
    });
    context.on("release", (entity, velocity) => this.release(entity, velocity));
    context.on("tick", () => this.tick());
    context.addPoseDriver((entity, placement, out) => this.read(entity, placement, out));
  }

  private apply(fall: Fall): void {
    // A room opens with everything at rest.
    if (this.context.log.isOpening || !isOnClock(fall)) return;
    const latestFirst = (a: Fall, b: Fall): number => b.at - a.at || byAuthor(b, a);
    this.latest.set(fall.entity, better(this.latest.get(fall.entity), fall, latestFirst));
  }

  private release(entity: Entity, velocity: Vec3): void {
    const from = entity.readPose();
    const path = this.run(entity, from, velocity);
    const to = path.at(-1) ?? from;
    const placement = this.context.place(entity, to);
    if (!placement) return;
    const fields = { from: packPose(from), velocity: packVector(velocity), to: packPose(to) };
    const durationMs = Math.round((path.length - 1) * FALL_STEP_MS);
    this.context.log.write({ type: "fall", entity: entity.id, placement, durationMs, ...fields });
  }

  private tick(): void {
    for (const { entity, at, durationMs } of this.latest.values())
      if (this.context.clock.now() > at + durationMs) this.latest.delete(entity);
  }

  private read(entity: Entity, placement: string | undefined, out: Pose): boolean {
    const fall = this.latest.get(entity.id);
    const elapsedMs = Math.max(0, this.context.clock.now() - (fall?.at ?? 0));
    if (!fall || fall.placement !== placement || elapsedMs >= fall.durationMs) return false;
    if (!this.paths.has(fall)) this.paths.set(fall, this.run(entity, fall.from, fall.velocity));
    const [path, step] = [this.paths.get(fall) ?? [], elapsedMs / FALL_STEP_MS];
    const [before = fall.to, after = fall.to] = [path[Math.floor(step)], path[Math.ceil(step)]];
    const landing = Math.max(0, 1 - (fall.durationMs - elapsedMs) / Math.min(LANDING_MS, fall.durationMs));
    copyPose(mixPoses(mixPoses(before, after, step % 1), fall.to, landing), out);
    return true;
  }

  private run(falling: Entity, pose: Pose, velocity: Vec3): Pose[] {
    const obstacles = [...this.context.room.entities()].flatMap((other): Solid[] => {
      const size = sizeOf(other);
      if (!size || other.holders.length > 0 || other === falling || this.ridesOnFall(other, falling)) return [];
      return [{ size, pose: this.latest.get(other.id)?.to ?? other.readPose() }];
    });
    return this.engine.fall({ pose, size: sizeOf(falling) ?? DEFAULT_SIZE, velocity, spin: ORIGIN }, obstacles).path;
  }

  private ridesOnFall({ parent }: Entity, falling: Entity): boolean {
    return (
      parent !== undefined && (parent === falling || this.latest.has(parent.id) || this.ridesOnFall(parent, falling))
    );
  }
}
