import { packPose } from "../../peer/log/record.ts";
import { lowestPoint, ORIGIN } from "../../peer/math.ts";
import { Leases } from "../../peer/ownership/leases.ts";
import { Turns } from "../../peer/ownership/turns.ts";
import type { PeerTable } from "../../peer/session/peer-table.ts";
import type { WorldEntity } from "../world/entity.ts";
import { furtherRest, restFor } from "../world/falls.ts";
import type { Take, WorldRecord } from "../world/records.ts";
import { displacedBy, isUnsupported } from "../world/support.ts";
import { footingOf, inOrder, isSupport, type World } from "../world/world.ts";
import { letFall, type PhysicsContext } from "./context.ts";

/** Each may cost a run of the physics, so a collapse is spread over frames. */
const FALLS_PER_FRAME = 4;

const heightOf = ({ lastPose, kind }: WorldEntity): number => lowestPoint(lastPose, kind.size);

/** The records that any peer may write when it sees the need. Whoever caused the need goes first. */
export class WorldRepair {
  private scene: World["scene"] | undefined;
  /** Each entity's footing, as it was last seen. */
  private readonly footings = new Map<string, string | undefined>();
  private readonly holds = new Map<string, Take[]>();
  private readonly loose: Turns<string>;
  /** These have come to rest, or been built in, and may be inside something or on nothing. */
  private readonly unchecked: Turns<string>;
  private readonly lost: Turns<string>;
  private readonly leases: Leases<Take>;

  constructor(
    private readonly context: PhysicsContext,
    peers: PeerTable,
  ) {
    [this.loose, this.unchecked, this.lost] = [new Turns(peers), new Turns(peers), new Turns(peers)];
    this.leases = new Leases(peers);
  }

  /** Give it every world, in order, with the records that made it. */
  note(world: World, batch: WorldRecord[]): void {
    const isNewScene = world.scene !== this.scene;
    this.scene = world.scene;
    if (isNewScene) for (const each of [this.footings, this.holds, this.loose, this.unchecked]) each.clear();
    const isOwn = batch.length > 0 && batch.every(({ author }) => author === this.context.room.self);
    // Someone is seeing to a collapse, which takes many frames.
    if (!isOwn && batch.some(({ type }) => type === "rest")) this.loose.postpone();
    this.lost.add(world.assembly.lost, isOwn);

    const [loose, rested]: [string[], string[]] = [[], []];
    for (const entity of isNewScene ? world.entities.values() : world.changed) {
      const { id, status, holds } = entity;
      const footing = footingOf(entity);
      if (status.type === "loose") loose.push(id);
      else this.loose.delete(id);
      if (footing && footing !== this.footings.get(id)) rested.push(id);
      this.footings.set(id, footing);
      if (holds.length > 0) this.holds.set(id, holds);
      else this.holds.delete(id);
    }
    this.loose.add(loose, isOwn);
    this.unchecked.add(rested, isOwn);
    this.leases.watch([...this.holds.values()].flat());
  }

  frame(): void {
    this.undoLosers();
    this.leases.forEachExpired((take) => this.expire(take));
    if (this.loose.size > 0) this.dropLoose();
    else if (this.unchecked.size > 0) this.checkRests();
  }

  private undoLosers(): void {
    if (this.lost.size === 0) return;
    const { room } = this.context;
    const due = [...this.lost.due()];
    const lost = due.filter((id) => room.world?.assembly.lost.includes(id));
    for (const id of due) this.lost.delete(id);
    if (lost.length > 0) room.write({ type: "undo", of: lost });
  }

  /** The lowest falls first, so that those above land on where it ends. */
  private dropLoose(): void {
    const { room } = this.context;
    const due = inOrder([...this.loose.due()].flatMap((id) => room.world?.entities.get(id) ?? []));
    const lowest = due.sort((a, b) => heightOf(a) - heightOf(b)).slice(0, FALLS_PER_FRAME);
    if (lowest.length === 0) return;
    room.together(() => {
      for (const { id, lastPose } of lowest) letFall(this.context, id, lastPose, ORIGIN);
    });
  }

  /** W5. A record may be wrong, two may have been written at once, or a fall may be too long for one run of the physics. */
  private checkRests(): void {
    const { room } = this.context;
    const physics = this.context.physics();
    let checks = 0;
    for (const id of this.unchecked.due()) {
      const { world } = room;
      if (!physics || !world || checks++ === FALLS_PER_FRAME) return;
      this.unchecked.delete(id);
      const entity = world.entities.get(id);
      if (!entity || !isSupport(entity)) continue;
      const [displaced] = displacedBy(physics, entity, world);
      const rest = displaced
        ? restFor(physics, world, displaced, displaced.lastPose, ORIGIN)
        : isUnsupported(physics, entity, world) && furtherRest(physics, world, entity);
      if (!rest) continue;
      room.write(rest);
      // It may be inside others too.
      if (displaced && displaced !== entity) this.unchecked.add([id], true);
      return;
    }
  }

  /** O5. The fall goes in the same update, so that nobody else starts on it. */
  private expire({ id, entity }: Take): void {
    const { room, animator } = this.context;
    const pose = animator.poseOf(entity);
    room.together(() => {
      room.write({ type: "release", entity, take: id, lapse: true, pose: packPose(pose) });
      letFall(this.context, entity, pose, ORIGIN);
    });
  }
}
