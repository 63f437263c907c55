import type { Network } from "../../modules/emulation/networks.ts";
import { isWriter } from "../../peer/access/policy.ts";
import { angleBetween, distance, type Pose, yaw } from "../../peer/math.ts";
import type { Entity, Room } from "../../peer/types.ts";
import { LibrarySimulation } from "../simulate-room.ts";
import { badNetwork, type Chance, chanceFrom } from "./chance.ts";
import { RandomHosts } from "./random-hosts.ts";
import type { FaultRun } from "./run.ts";

const MOST_PEERS = 5;
const STEP_MS = 50;
const SETTLE_MS = 15_000;
const NETWORK = "transatlantic";
const KEYS = ["colour", "level", "label"];

interface Member {
  room: Room;
  wakesAtMs: number;
  /** What its listeners have been told is in the room. */
  told: Set<string>;
  /** What it does again on each step, for a while. */
  habit: (() => void) | undefined;
}

/** From a seed, throws faults at rooms of the library that change their scene graph at random; then demands agreement. */
export function runGraphFaults(seed: number, hasHosts = false): Omit<FaultRun, "joins"> {
  const chance = chanceFrom(`graph faults ${seed}`);
  const hosts = hasHosts ? new RandomHosts(chance) : undefined;
  const storm = new GraphStorm(new LibrarySimulation({ seed, network: NETWORK }), chance, hosts);
  try {
    storm.rage();
    storm.recover();
  } catch (error) {
    storm.failures.push(`a peer threw ${error instanceof Error ? error.stack : error}`);
  }
  return { failures: storm.failures, history: storm.history };
}

class GraphStorm {
  readonly failures: string[] = [];
  readonly history: string[] = [];
  private members: Member[] = [];
  /** Lasting entities that someone despawned, with who did. */
  private readonly despawned = new Map<string, Room>();
  /** Lasting entities that nobody despawns or gives a parent, with who spawned them. */
  private readonly landmarks = new Map<string, Room>();
  private changes = 0;

  private readonly actions: Record<string, (member: Member, entity: Entity) => unknown> = {
    set: (_, entity) => entity.set(this.chance.pick(KEYS) ?? "", ++this.changes),
    claim: (_, entity) => entity.claim(),
    reparent: ({ room }, entity) => {
      if (this.landmarks.has(entity.id)) return;
      const before = entity.readPose();
      entity.setParent(this.chance.of(0.8) ? this.pickEntity(room) : undefined);
      if (distance(before.position, entity.readPose().position) > 0.02)
        this.failures.push(`a change of parent moved ${entity.id} on ${room.id}`);
    },
    despawn: ({ room }, entity) => {
      if (this.landmarks.has(entity.id) || this.chance.of(0.5)) return;
      if (entity.despawn().ok && !entity.transient) this.despawned.set(entity.id, room);
    },
    drag: (member, entity) => {
      entity.claim();
      member.habit = () => entity.move(this.pose());
    },
    slide: (member, entity) => {
      member.habit = () => entity.set("level", ++this.changes);
    },
    carry: (member, entity) => {
      const head = this.pose();
      member.room.track({ head, right: entity.readPose() });
      entity.grab("right");
      member.habit = () => member.room.track({ head, right: this.pose() });
    },
    stop: (member) => this.stop(member),
  };

  private readonly faults: Record<string, (a: Member, b: Member) => void> = {
    join: () => this.join(),
    crash: (a) => this.remove(a, () => this.sim.crash(a.room)),
    leave: (a) => this.remove(a, () => a.room.leave()),
    reload: (a) => {
      const saved = a.room.save();
      if (this.remove(a, () => this.sim.crash(a.room))) this.join(saved, this.hosts?.optionsFor(a.room));
    },
    isolate: (a) => this.setLinks("down", a),
    "one-way cut": (a, b) => this.sim.setOneWay(a.room, b.room, "down"),
    worsen: (a, b) => this.sim.setLink(a.room, b.room, badNetwork(this.chance)),
    heal: () => this.heal(),
    sleep: (a) => {
      const ms = this.chance.between(0, this.chance.of(0.8) ? 8_000 : 80_000);
      this.sim.suspend(a.room, ms);
      a.wakesAtMs = Math.max(a.wakesAtMs, this.sim.now + ms);
    },
    "change of route": (a, b) => this.sim.setDirect(a.room, b.room, this.chance.of(0.3)),
    "change of address": (a) => this.sim.changeAddress(a.room),
    server: () => this.sim.setServer(this.chance.of(0.5) ? "down" : badNetwork(this.chance)),
  };

  constructor(
    private readonly sim: LibrarySimulation,
    private readonly chance: Chance,
    private readonly hosts: RandomHosts | undefined,
  ) {}

  rage(): void {
    const { sim, chance } = this;
    for (let count = 0; count < 3; count++) this.join();
    const mix = Object.entries(this.faults).filter(() => chance.of(0.6));
    const faultChance = chance.between(0.005, 0.04);
    for (const endMs = chance.between(15_000, 40_000); sim.now < endMs && this.failures.length === 0; ) {
      for (const member of this.members) if (sim.now >= member.wakesAtMs) this.act(member);
      sim.advance(STEP_MS);
      const a = chance.pick(this.members);
      const b = chance.pick(this.members.filter((each) => each !== a));
      const [name, fault] = chance.pick(mix) ?? [];
      if (!a || !b || !fault || !chance.of(faultChance)) continue;
      this.history.push(`${Math.round(sim.now)} ms: ${name} (${a.room.id}, ${b.room.id})`);
      fault(a, b);
    }
  }

  /** Those who came through, a newcomer, and a copy of a saved room must all show the same. */
  recover(): void {
    const { sim, failures } = this;
    this.heal();
    sim.advance(Math.max(0, ...this.members.map(({ wakesAtMs }) => wakesAtMs - sim.now)));
    for (const member of this.members) this.stop(member);
    // A host's decision may rightly undo anyone's change.
    const survivors = new Set(this.hosts ? [] : this.members.map(({ room }) => room));
    if (this.hosts) this.openTheDoor(this.hosts);
    this.join();
    sim.advance(SETTLE_MS);
    const [first] = this.members;
    if (!first || failures.length > 0) return;
    if (this.changes === 0) failures.push("nothing was changed");
    for (const { room, told } of this.members) {
      const ids = Array.from(room.entities(), ({ id }) => id);
      if (room.digest() !== first.room.digest()) failures.push(`${room.id} and ${first.room.id} disagree`);
      if (ids.length !== told.size || !ids.every((id) => told.has(id)))
        failures.push(`${room.id}'s listeners were misled`);
      for (const entity of room.entities()) failures.push(...differences(entity, first.room.entity(entity.id)));
      for (const [id, by] of this.despawned) if (survivors.has(by) && room.entity(id)) failures.push(`${id} is back`);
      for (const [id, by] of this.landmarks) if (survivors.has(by) && !room.entity(id)) failures.push(`${id} is lost`);
      const dropped = Object.keys(room.status().dropped);
      if (dropped.length > 0) failures.push(`${room.id} refused a sound peer's data: ${dropped}`);
    }
    const copy = new LibrarySimulation({}).join({ saved: first.room.save() });
    const lasting = [...first.room.entities()].filter(({ transient }) => !transient);
    if ([...copy.entities()].length !== lasting.length) failures.push("the saved room has other entities");
    for (const entity of lasting) failures.push(...differences(entity, copy.entity(entity.id)));
  }

  private openTheDoor(hosts: RandomHosts): void {
    const { sim, members } = this;
    sim.advance(SETTLE_MS);
    const [first] = members;
    const host = first && sim.join({ saved: first.room.save(), ...hosts.hostKnownTo(first.room) });
    sim.advance(SETTLE_MS / 3);
    if (host?.access.role !== "host") this.failures.push("the room has no host that all agree on");
    else hosts.letEveryoneIn(host);
  }

  private act(member: Member): void {
    const { chance } = this;
    const { room } = member;
    member.habit?.();
    const decided = this.hosts && chance.of(0.015) && this.hosts.decide(room);
    if (decided) this.history.push(`${Math.round(this.sim.now)} ms: ${room.id} decides to ${decided}`);
    if (!chance.of(0.2) || !isWriter(room.access.role)) return;
    const entity = this.pickEntity(room);
    const action = chance.pick(Object.values(this.actions));
    if (entity && chance.of(0.85)) {
      action?.(member, entity);
      return;
    }
    const parent = chance.of(0.4) ? entity : undefined;
    const init = { pose: this.pose(), parent, props: { colour: 0 }, transient: chance.of(0.25) };
    const { id, transient } = room.spawn({
      ...init,
      grips: [
        [-0.1, 0, 0],
        [0.1, 0, 0],
      ],
    });
    if (!parent && !transient && chance.of(0.3)) this.landmarks.set(id, room);
  }

  private stop(member: Member): void {
    member.habit = undefined;
    for (const entity of member.room.entities()) entity.release("right");
  }

  private join(saved?: Uint8Array, hosting = this.hosts?.optionsFor()): void {
    if (this.members.length > MOST_PEERS) return;
    const clock = { clockOffsetMs: this.chance.between(-1e7, 1e7), clockDrift: this.chance.between(-0.001, 0.001) };
    const room = this.sim.join({ saved, ...clock, ...hosting });
    const told = new Set(Array.from(room.entities(), ({ id }) => id));
    room.on("spawn", ({ id }) => told.add(id));
    room.on("despawn", ({ id }) => told.delete(id));
    for (const id of ["lamp", "table"]) room.declare(id, { props: { colour: 0 } });
    this.members.push({ room, told, wakesAtMs: 0, habit: undefined });
  }

  private remove(member: Member, how: () => void): boolean {
    if (this.members.length <= 2) return false;
    this.members = this.members.filter((other) => other !== member);
    how();
    return true;
  }

  private heal(): void {
    this.sim.setServer(NETWORK);
    for (const member of this.members) this.setLinks(NETWORK, member);
  }

  private setLinks(link: Network | typeof NETWORK | "down", of: Member): void {
    for (const other of this.members) if (other !== of) this.sim.setLink(of.room, other.room, link);
  }

  private pickEntity(room: Room): Entity | undefined {
    // The oldest are picked most, so that people meet on the same few.
    const all = [...room.entities()];
    return this.chance.pick(this.chance.of(0.6) ? all.slice(0, 5) : all);
  }

  private pose(): Pose {
    const metres = (): number => this.chance.between(-2, 2);
    return { position: [metres(), metres(), metres()], orientation: yaw(metres()) };
  }
}

function differences(entity: Entity, other: Entity | undefined): string[] {
  if (!other) return [`${entity.id} is not everywhere`];
  const factsOf = (each: Entity): string =>
    JSON.stringify([each.parent?.id, each.owner, each.holders, KEYS.map((key) => each.get(key))]);
  const [pose, otherPose] = [entity.readPose(), other.readPose()];
  const isTogether =
    distance(pose.position, otherPose.position) < 1e-6 && angleBetween(pose.orientation, otherPose.orientation) < 1e-6;
  return [
    ...(factsOf(entity) === factsOf(other) ? [] : [`${entity.id} is both ${factsOf(entity)} and ${factsOf(other)}`]),
    ...(isTogether ? [] : [`${entity.id} is both at ${pose.position} and at ${otherPose.position}`]),
    ...(entity.holders.length === 0 ? [] : [`${entity.id} is still held`]),
  ];
}
