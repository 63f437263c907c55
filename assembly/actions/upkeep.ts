import { lowestPoint, ORIGIN } from "../../peer/math.ts";
import { type Attendance, SILENCE_MS } from "../../peer/session/peer-table.ts";
import { furtherRest } from "../world/falls.ts";
import { packPose, type Rest, type Take } from "../world/records.ts";
import { seemsUnsupported } from "../world/support.ts";
import type { Thing, World } from "../world/world.ts";
import { letFall, type Site } from "./site.ts";

const TRIM_CHECK_MS = 1_000;
/** Each costs a run of the physics, so a collapse is spread over frames. */
const FALLS_PER_FRAME = 4;

const restOf = ({ status }: Thing): Rest | undefined => (status.type === "resting" ? status.rest : undefined);

/** The records that any peer writes when it sees the need, whoever caused it. */
export class Upkeep {
  private surveyed: World | undefined;
  private loose: Thing[] = [];
  /** At rest, perhaps on nothing: its record is wrong, or its fall was too long for one run of the physics. */
  private readonly suspended: { id: string; rest: Rest }[] = [];
  private readonly checked = new WeakSet<Rest>();
  /** Others' takes in force, each with the listening time at which it was first seen. */
  private watched = new Map<Take, number>();
  private sinceTrimCheckMs = 0;

  constructor(
    private readonly site: Site,
    private readonly attendance: Attendance,
  ) {}

  frame(elapsedMs: number): void {
    const { room } = this.site;
    const lost = room.world?.assembly.lost ?? [];
    if (lost.length > 0) room.write({ type: "undo", of: lost });
    this.survey();
    for (const [take, seenMs] of this.watched) this.lapseIfSilent(take, seenMs);
    this.survey();
    for (const thing of this.loose.slice(0, FALLS_PER_FRAME)) letFall(this.site, thing.id, thing.lastPose, ORIGIN);
    if (this.loose.length === 0) this.checkSuspended();
    this.sinceTrimCheckMs += elapsedMs;
    if (this.sinceTrimCheckMs < TRIM_CHECK_MS) return;
    this.sinceTrimCheckMs = 0;
    room.trim();
  }

  private survey(): void {
    const { world, self } = this.site.room;
    if (world === this.surveyed) return;
    this.surveyed = world;
    const things = [...(world?.things.values() ?? [])];
    const height = ({ lastPose, kind }: Thing): number => lowestPoint(lastPose, kind.size);
    // The lowest falls first, so that those above land on where it ends.
    this.loose = things.filter((thing) => thing.status.type === "loose").sort((a, b) => height(a) - height(b));
    for (const thing of things) this.suspect(thing);
    const takes = things
      .filter(({ holds }) => holds.length > 0)
      .flatMap(({ holds }) => holds)
      .filter((take) => take.author !== self);
    this.watched = new Map(takes.map((take) => [take, this.watched.get(take) ?? this.attendance.listenedMs]));
  }

  private suspect(thing: Thing): void {
    const rest = restOf(thing);
    if (!rest || !this.surveyed || this.checked.has(rest)) return;
    this.checked.add(rest);
    if (seemsUnsupported(thing, this.surveyed)) this.suspended.push({ id: thing.id, rest });
  }

  private checkSuspended(): void {
    const { room } = this.site;
    const physics = this.site.physics();
    if (!physics || this.suspended.length === 0) return;
    for (const { id, rest } of this.suspended.splice(0, FALLS_PER_FRAME)) {
      const thing = room.world?.things.get(id);
      const further = room.world && thing && restOf(thing) === rest && furtherRest(physics, room.world, thing);
      if (further) room.write(further);
    }
  }

  /** O5. */
  private lapseIfSilent(take: Take, seenMs: number): void {
    if (Math.min(this.attendance.listenedMs - seenMs, this.attendance.silenceOf(take.author)) < SILENCE_MS) return;
    const pose = packPose(this.site.animator.poseOf(take.entity));
    this.site.room.write({ type: "release", entity: take.entity, take: take.id, lapse: true, pose });
  }
}
