import { packPose } from "../../peer/log/record.ts";
import { lowestPoint, ORIGIN } from "../../peer/math.ts";
import { Leases } from "../../peer/ownership/leases.ts";
import type { PeerTable } from "../../peer/session/peer-table.ts";
import type { Thing } from "../world/entity.ts";
import { furtherRest } from "../world/falls.ts";
import type { Rest, Take } from "../world/records.ts";
import { seemsUnsupported } from "../world/support.ts";
import type { World } from "../world/world.ts";
import { letFall, type Site } from "./context.ts";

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
  private readonly leases: Leases<Take>;

  constructor(
    private readonly site: Site,
    peers: PeerTable,
  ) {
    this.leases = new Leases(peers);
  }

  frame(): void {
    const { room } = this.site;
    const lost = room.world?.assembly.lost ?? [];
    if (lost.length > 0) room.write({ type: "undo", of: lost });
    this.survey();
    this.leases.forEachExpired((take) => this.expire(take));
    this.survey();
    for (const thing of this.loose.slice(0, FALLS_PER_FRAME)) letFall(this.site, thing.id, thing.lastPose, ORIGIN);
    if (this.loose.length === 0) this.checkSuspended();
  }

  private survey(): void {
    const { world } = this.site.room;
    if (world === this.surveyed) return;
    this.surveyed = world;
    const things = [...(world?.things.values() ?? [])];
    const height = ({ lastPose, kind }: Thing): number => lowestPoint(lastPose, kind.size);
    // The lowest falls first, so that those above land on where it ends.
    this.loose = things.filter((thing) => thing.status.type === "loose").sort((a, b) => height(a) - height(b));
    for (const thing of things) this.suspect(thing);
    this.leases.watch(things.filter(({ holds }) => holds.length > 0).flatMap(({ holds }) => holds));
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
  private expire(take: Take): void {
    const pose = packPose(this.site.animator.poseOf(take.entity));
    this.site.room.write({ type: "release", entity: take.entity, take: take.id, lapse: true, pose });
  }
}
