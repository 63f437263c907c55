import { packPose } from "../../peer/log/record.ts";
import { lowestPoint, ORIGIN } from "../../peer/math.ts";
import { Leases } from "../../peer/ownership/leases.ts";
import type { PeerTable } from "../../peer/session/peer-table.ts";
import type { WorldEntity } from "../world/entity.ts";
import { furtherRest, restFor } from "../world/falls.ts";
import type { Take } from "../world/records.ts";
import { displacedBy, isUnsupported } from "../world/support.ts";
import { footingOf, type World } from "../world/world.ts";
import { letFall, type PhysicsContext } from "./context.ts";

/** Each may cost a run of the physics, so a collapse is spread over frames. */
const FALLS_PER_FRAME = 4;

/** The records that any peer writes when it sees the need, whoever caused it. */
export class WorldRepair {
  private surveyed: World | undefined;
  private loose: WorldEntity[] = [];
  /** Each entity's footing, as it was last seen. */
  private readonly footings = new Map<string, string | undefined>();
  /** These have come to rest, or been built in, and may be inside something or on nothing. */
  private readonly unchecked = new Set<string>();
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
    if (this.loose.length === 0) this.checkRests();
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
    const footing = footingOf(entity);
    if (footing && footing !== this.footings.get(entity.id)) this.unchecked.add(entity.id);
    this.footings.set(entity.id, footing);
  }

  /** W5. A record may be wrong, two may have been written at once, or a fall may be too long for one run of the physics. */
  private checkRests(): void {
    const { room } = this.context;
    const physics = this.context.physics();
    let checks = 0;
    for (const id of this.unchecked) {
      const { world } = room;
      if (!physics || !world || checks++ === FALLS_PER_FRAME) return;
      this.unchecked.delete(id);
      const entity = world.entities.get(id);
      if (!entity || !footingOf(entity)) continue;
      const [displaced] = displacedBy(physics, entity, world);
      const rest = displaced
        ? restFor(physics, world, displaced, displaced.lastPose, ORIGIN)
        : isUnsupported(physics, entity, world) && furtherRest(physics, world, entity);
      if (!rest) continue;
      room.write(rest);
      // It may be inside others too.
      if (displaced && displaced !== entity) this.unchecked.add(id);
      return;
    }
  }

  /** O5. */
  private expire(take: Take): void {
    const pose = packPose(this.context.animator.poseOf(take.entity));
    this.context.room.write({ type: "release", entity: take.entity, take: take.id, lapse: true, pose });
  }
}
