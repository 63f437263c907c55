import { packPose } from "../../peer/log/record.ts";
import { lowestPoint, ORIGIN } from "../../peer/math.ts";
import { Leases } from "../../peer/ownership/leases.ts";
import type { PeerTable } from "../../peer/session/peer-table.ts";
import type { WorldEntity } from "../world/entity.ts";
import { furtherRest } from "../world/falls.ts";
import type { Rest, Take } from "../world/records.ts";
import { seemsUnsupported } from "../world/support.ts";
import type { World } from "../world/world.ts";
import { letFall, type PhysicsContext } from "./context.ts";

/** Each costs a run of the physics, so a collapse is spread over frames. */
const FALLS_PER_FRAME = 4;

const restOf = ({ status }: WorldEntity): Rest | undefined => (status.type === "resting" ? status.rest : undefined);

/** The records that any peer writes when it sees the need, whoever caused it. */
export class WorldRepair {
  private surveyed: World | undefined;
  private loose: WorldEntity[] = [];
  /** At rest, perhaps on nothing: its record is wrong, or its fall was too long for one run of the physics. */
  private readonly suspended: { id: string; rest: Rest }[] = [];
  private readonly checked = new WeakSet<Rest>();
  private readonly leases: Leases<Take>;

  constructor(
    private readonly context: PhysicsContext,
    peers: PeerTable,
  ) {
    this.leases = new Leases(peers);
  }

  frame(): void {
    const { room } = this.context;
    const lost = room.world?.assembly.lost ?? [];
    if (lost.length > 0) room.write({ type: "undo", of: lost });
    this.survey();
    this.leases.forEachExpired((take) => this.expire(take));
    this.survey();
    for (const entity of this.loose.slice(0, FALLS_PER_FRAME))
      letFall(this.context, entity.id, entity.lastPose, ORIGIN);
    if (this.loose.length === 0) this.checkSuspended();
  }

  private survey(): void {
    const { world } = this.context.room;
    if (world === this.surveyed) return;
    this.surveyed = world;
    const entities = [...(world?.entities.values() ?? [])];
    const height = ({ lastPose, kind }: WorldEntity): number => lowestPoint(lastPose, kind.size);
    // The lowest falls first, so that those above land on where it ends.
    this.loose = entities.filter((entity) => entity.status.type === "loose").sort((a, b) => height(a) - height(b));
    for (const entity of entities) this.suspect(entity);
    this.leases.watch(entities.filter(({ holds }) => holds.length > 0).flatMap(({ holds }) => holds));
  }

  private suspect(entity: WorldEntity): void {
    const rest = restOf(entity);
    if (!rest || !this.surveyed || this.checked.has(rest)) return;
    this.checked.add(rest);
    if (seemsUnsupported(entity, this.surveyed)) this.suspended.push({ id: entity.id, rest });
  }

  private checkSuspended(): void {
    const { room } = this.context;
    const physics = this.context.physics();
    if (!physics || this.suspended.length === 0) return;
    for (const { id, rest } of this.suspended.splice(0, FALLS_PER_FRAME)) {
      const entity = room.world?.entities.get(id);
      const further = room.world && entity && restOf(entity) === rest && furtherRest(physics, room.world, entity);
      if (further) room.write(further);
    }
  }

  /** O5. */
  private expire(take: Take): void {
    const pose = packPose(this.context.animator.poseOf(take.entity));
    this.context.room.write({ type: "release", entity: take.entity, take: take.id, lapse: true, pose });
  }
}
