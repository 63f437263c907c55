import type { Peer } from "../../assembly/api.ts";
import { loadPhysics } from "../../modules/physics/rapier.ts";
import { limits } from "../../peer/limits.ts";
import { add, distance, flat, stepToward, subtract, type Vec3 } from "../../peer/math.ts";
import { HANDS } from "../../peer/types.ts";
import { InvariantWatch } from "../invariants.ts";
import { openSimulation, type Simulation } from "../simulate.ts";
import { badNetwork, type Chance, chanceFrom } from "./chance.ts";
import { faultsOfClocks, faultsOfCompany } from "./company.ts";
import { faultsAtRest } from "./end-state.ts";
import { startGrabber } from "./grabber.ts";
import type { FaultRun } from "./run.ts";

const GRABBERS = 4;
const RADIUS = 22;
/** In metres a millisecond: a run, so that links change often. */
const PACE = 0.003;
const STEP_MS = 50;
const FAULTS = 6;
const RECOVERY_MS = 6_000;

/** R5: a crowd walks about while a few grab things. It suffers faults, the server's loss among them, and must then agree. */
export async function runCrowdFaults(seed: number, size = 30): Promise<FaultRun> {
  const room = await openSimulation({ scene: "archway", seed, network: "transatlantic" });
  const crowd = new Crowd(room, chanceFrom(`crowd ${seed}`));
  try {
    for (let count = 0; count < size; count++) crowd.join();
    crowd.rage();
    crowd.recover();
    const physics = await loadPhysics();
    crowd.failures.push(...crowd.peers.slice(0, 1).flatMap((peer) => faultsAtRest(peer, physics)));
  } catch (error) {
    crowd.failures.push(`a peer threw ${error instanceof Error ? error.stack : error}`);
  }
  return { failures: crowd.failures, history: crowd.history, joins: 0 };
}

interface Member {
  peer: Peer;
  /** Only a grabber has these two. */
  watch?: InvariantWatch;
  stop?(): void;
  goal: Vec3;
  wakesAtMs: number;
}

class Crowd {
  readonly failures: string[] = [];
  readonly history: string[] = [];
  private members: Member[] = [];
  private readonly impaired: [Peer, Peer][] = [];
  private isWalking = true;

  private readonly faults: Record<string, (a: Member, b: Member) => void> = {
    join: () => this.join(),
    crash: (a) => this.remove(a, () => this.room.crash(a.peer)),
    leave: (a) => this.remove(a, () => a.peer.leave()),
    cut: (a, b) => this.impair(a, b, "down"),
    worsen: (a, b) => this.impair(a, b, badNetwork(this.chance)),
    partition: () => {
      const side = this.members.filter(() => this.chance.of(0.3));
      for (const a of side) for (const b of this.members) if (!side.includes(b)) this.impair(a, b, "down");
    },
    sleep: (a) => {
      const ms = this.chance.between(500, 6_000);
      this.room.suspend(a.peer, ms);
      a.wakesAtMs = Math.max(a.wakesAtMs, this.room.now + ms);
    },
    "change of address": (a) => this.room.changeAddress(a.peer),
  };

  constructor(
    private readonly room: Simulation,
    private readonly chance: Chance,
  ) {}

  get peers(): Peer[] {
    return this.members.map(({ peer }) => peer);
  }

  join(): void {
    const { room, chance } = this;
    const peer = room.join({ clockOffsetMs: chance.between(-1e7, 1e7), clockDrift: chance.between(-1e-4, 1e-4) });
    const member: Member = { peer, goal: this.somewhere(), wakesAtMs: 0 };
    if (this.members.filter(({ watch }) => watch).length < GRABBERS)
      Object.assign(member, { watch: new InvariantWatch(peer), stop: startGrabber(peer, chance) });
    else walk(peer, this.somewhere(), Number.POSITIVE_INFINITY);
    this.members.push(member);
  }

  rage(): void {
    const { room, chance } = this;
    this.run(3_000);
    const outageAt = Math.floor(chance.between(0, FAULTS));
    for (let count = 0; count < FAULTS; count++) {
      const a = chance.pick(chance.of(0.5) ? this.members.filter(({ watch }) => watch) : this.members);
      const b = chance.pick(this.members.filter((each) => each !== a));
      const [name, fault] = chance.pick(Object.entries(this.faults)) ?? [];
      if (!a || !b || !fault) continue;
      if (count === outageAt) room.setServer("down");
      const outage = count === outageAt ? ", with the server lost" : "";
      this.history.push(`${Math.round(room.now)} ms: ${name} (${a.peer.id}, ${b.peer.id})${outage}`);
      fault(a, b);
      this.run(count === outageAt ? chance.between(4_000, 12_000) : chance.between(0, 2_000));
      if (count === outageAt) room.setServer("transatlantic");
    }
  }

  recover(): void {
    const { room, peers, failures } = this;
    for (const [a, b] of this.impaired) room.setLink(a, b, "transatlantic");
    this.isWalking = false;
    this.run(Math.max(...this.members.map(({ wakesAtMs }) => wakesAtMs)) - room.now);
    for (const { peer, stop } of this.members) {
      stop?.();
      peer.setAway(false);
      for (const hand of HANDS) peer.release(hand);
    }
    this.run(RECOVERY_MS);
    if (failures.length > 0) return;
    failures.push(...faultsOfCompany(room, peers, this.chance));
    this.run(RECOVERY_MS / 2);
    failures.push(...faultsOfClocks(peers));
    if (new Set(peers.map((peer) => peer.digest())).size > 1) failures.push("the peers disagree");
    for (const peer of peers) {
      const { links, dropped } = peer.status();
      const linked = links.filter(({ isDistant, route }) => !isDistant && route !== "silent").length;
      if (linked < 2 || linked > limits.links) failures.push(`${peer.id} has ${linked} links`);
      if (Object.keys(dropped).length > 0) failures.push(`${peer.id} refused sound data: ${Object.keys(dropped)}`);
    }
  }

  private run(ms: number): void {
    const { room, failures } = this;
    for (const endMs = room.now + ms; room.now < endMs && failures.length === 0; room.advance(STEP_MS)) {
      for (const member of this.members) {
        const { peer, watch, goal, wakesAtMs } = member;
        if (room.now < wakesAtMs) watch?.skip(STEP_MS);
        else if (watch) failures.push(...watch.check(room.now));
        else if (this.isWalking && walk(peer, goal, PACE * STEP_MS)) member.goal = this.somewhere();
      }
    }
  }

  private somewhere(): Vec3 {
    return [this.chance.between(-RADIUS, RADIUS), 0, this.chance.between(-RADIUS, RADIUS)];
  }

  private impair(a: Member, b: Member, link: Parameters<Simulation["setLink"]>[2]): void {
    this.impaired.push([a.peer, b.peer]);
    this.room.setLink(a.peer, b.peer, link);
  }

  private remove(member: Member, how: () => void): void {
    this.members = this.members.filter((other) => other !== member);
    how();
  }
}

/** Returns whether it has arrived. */
function walk(peer: Peer, goal: Vec3, metres: number): boolean {
  const { head } = peer.body;
  const feet = flat(head.position);
  const next = stepToward(feet, goal, metres);
  peer.track({ head: { ...head, position: add(head.position, subtract(next, feet)) } });
  return distance(next, goal) < 0.01;
}
