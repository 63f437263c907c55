import type { Peer } from "../../assembly/api.ts";
import { startBot } from "../../assembly/bots/bot.ts";
import type { Physics } from "../../modules/physics/engine.ts";
import { loadPhysics } from "../../modules/physics/rapier.ts";
import { FRAME_MS } from "../../peer/host.ts";
import { HANDS } from "../../peer/types.ts";
import { InvariantWatch } from "../invariants.ts";
import { openSimulation, type Simulation } from "../simulate.ts";
import { badNetwork, type Chance, chanceFrom } from "./chance.ts";
import { faultsOfClocks, faultsOfCompany } from "./company.ts";
import { faultsAtRest } from "./end-state.ts";
import { startGrabber } from "./grabber.ts";
import { withNonsense } from "./nonsense.ts";
import { startTinkerer } from "./tinkerer.ts";

const MOST_PEERS = 5;
/** Bots that build nothing for this long on a sound network never will. */
const GIVE_UP_MS = 180_000;
const SETTLE_MS = 9_000;
/** From the end of the faults until everyone must see everyone. */
const RECOVERY_MS = 5_000;
/** From when everyone first sees everyone until their clocks must agree. */
const CLOCKS_MS = 3_000;
/** Past this, a peer forgets another that it has not heard. */
const MINUTE_MS = 60_000;

export interface FaultRun {
  /** Empty if the seed passed. */
  failures: string[];
  /** What was done to the room, in order. */
  history: string[];
  /** How many fasteners were driven away from the plan, as of when the faults ended. */
  joins: number;
}

interface Member {
  peer: Peer;
  role: "bot" | "grabber";
  watch: InvariantWatch;
  wakesAtMs: number;
  stop(): void;
}

/**
 * From a seed, throws faults at working bots and random grabbers; then ends them, and demands a finished task.
 * Where there is no plan, tinkerers take the place of the bots.
 */
export async function runFaults(seed: number, scene = "archway"): Promise<FaultRun> {
  const storm = new Storm(
    await openSimulation({ scene, seed, network: "transatlantic" }),
    chanceFrom(`faults ${seed}`),
    await loadPhysics(),
  );
  try {
    storm.rage();
    storm.recover();
  } catch (error) {
    storm.failures.push(`a peer threw ${error instanceof Error ? error.stack : error}`);
  }
  return { failures: storm.failures, history: storm.history, joins: storm.joins };
}

class Storm {
  readonly failures: string[] = [];
  readonly history: string[] = [];
  members: Member[] = [];
  joins = 0;
  private longFaults = 0;
  private hasNonsense = false;

  private readonly faults: Record<string, (a: Member, b: Member) => void> = {
    join: () => this.join(this.chance.of(0.6) ? "bot" : "grabber"),
    crash: (a) => this.remove(a, () => this.room.crash(a.peer)),
    leave: (a) => this.remove(a, () => a.peer.leave()),
    reload: (a) => {
      const saved = a.peer.scene && a.peer.save();
      if (this.remove(a, () => this.room.crash(a.peer))) this.join(a.role, saved);
    },
    partition: () => this.partition(),
    cut: (a, b) => this.room.setLink(a.peer, b.peer, "down"),
    "one-way cut": (a, b) => this.room.setOneWay(a.peer, b.peer, "down"),
    worsen: (a, b) => this.room.setLink(a.peer, b.peer, badNetwork(this.chance)),
    heal: () => this.heal(),
    away: (a) => a.peer.setAway(this.chance.of(0.6)),
    sleep: (a) => this.sleep(a, this.chance.between(0, this.chance.of(0.5) ? 1_000 : 15_000)),
    "change of route": (a, b) => this.room.setDirect(a.peer, b.peer, this.chance.of(0.3)),
    "change of address": (a) => this.room.changeAddress(a.peer),
    server: () => this.room.setServer(this.chance.of(0.5) ? "down" : badNetwork(this.chance)),
    nonsense: (a) => {
      if (this.hasNonsense || !a.peer.scene) return;
      this.hasNonsense = true;
      this.join("grabber", withNonsense(a.peer.save(), this.chance, { count: 13 }));
    },
    // The sleeper's clock stands still, so only the others forget.
    "long sleep": (a) => this.forMinutes((ms) => this.sleep(a, ms)),
    "long outage": () =>
      this.forMinutes(() => {
        this.partition();
        if (this.chance.of(0.5)) this.room.setServer("down");
      }),
    // One who hears nobody forgets them all, while they go on hearing it.
    "long deafness": (a) =>
      this.forMinutes(() => {
        for (const other of this.members) if (other !== a) this.room.setOneWay(other.peer, a.peer, "down");
      }),
  };

  constructor(
    private readonly room: Simulation,
    private readonly chance: Chance,
    private readonly physics: Physics,
  ) {}

  /** Each seed draws its own mix of faults, so that some runs are all partitions and others all churn. */
  rage(): void {
    const { room, chance } = this;
    for (const role of ["bot", "bot", chance.of(0.5) ? "bot" : "grabber"] as const) this.join(role);
    if (chance.of(0.5)) this.join("bot");
    const mix = Object.entries(this.faults).filter(([name]) => chance.of(/^(long|nonsense)/.test(name) ? 0.3 : 0.6));
    const calmMs = chance.between(1_000, 10_000);
    for (let leftMs = chance.between(15_000, 50_000); leftMs > 0 && this.failures.length === 0; ) {
      const waitMs = chance.between(0, calmMs);
      leftMs -= waitMs;
      this.run(waitMs);
      const a = chance.pick(this.members);
      const b = chance.pick(this.members.filter((each) => each !== a)) ?? a;
      const [name, fault] = chance.pick(mix) ?? [];
      if (!a || !b || !fault) continue;
      this.history.push(`${Math.round(room.now)} ms: ${name} (${a.peer.id}, ${b.peer.id})`);
      fault(a, b);
    }
  }

  /** Everyone who came through must agree. Then two of them must finish what is left, however it was left. */
  recover(): void {
    const { room } = this;
    if (this.failures.length > 0) return;
    if (this.members.length < 2) this.join("bot");
    this.heal();
    this.run(Math.max(...this.members.map(({ wakesAtMs }) => wakesAtMs)) - room.now);
    const existing = new Set(this.members.flatMap(({ peer }) => peer.view().entities.map(({ id }) => id)));
    this.stopAll();
    this.reunite();
    this.settle(existing, SETTLE_MS - RECOVERY_MS);
    this.joins = this.members[0]?.peer.view().fasteners.filter(({ isFree, driven }) => isFree && driven).length ?? 0;
    for (const member of this.members.slice(2)) this.remove(member, () => room.crash(member.peer));
    for (const member of this.members) member.stop = startBot(member.peer).stop;

    const leastDone = (): number => Math.min(...this.members.map(({ peer }) => peer.view().progress.done));
    for (let done = 0, builtAtMs = room.now; leastDone() < room.scene.places.size && this.failures.length === 0; ) {
      this.run(500);
      if (leastDone() > done) [done, builtAtMs] = [leastDone(), room.now];
      if (room.now - builtAtMs > GIVE_UP_MS) this.failures.push(`the bots are stuck, with ${done} places done`);
    }
    this.stopAll();
    this.settle(existing, SETTLE_MS);
  }

  private reunite(): void {
    const { room, peers, failures } = this;
    let apartMs = room.now;
    for (const endMs = room.now + RECOVERY_MS; room.now < endMs && failures.length === 0; this.run(FRAME_MS))
      if (peers.some((peer) => peer.view().avatars.length < peers.length - 1)) apartMs = room.now;
    if (failures.length === 0) failures.push(...faultsOfCompany(room, peers, this.chance));
    this.run(apartMs + CLOCKS_MS - room.now);
    if (failures.length === 0) failures.push(...faultsOfClocks(peers));
  }

  private get peers(): Peer[] {
    return this.members.map(({ peer }) => peer);
  }

  private stopAll(): void {
    for (const { peer, stop } of this.members) {
      stop();
      peer.setAway(false);
      for (const hand of HANDS) peer.release(hand);
    }
  }

  private settle(existing: Set<string>, ms: number): void {
    this.run(ms);
    if (this.failures.length > 0) return;
    if (new Set(this.members.map(({ peer }) => peer.digest())).size > 1) this.failures.push("the peers disagree");
    for (const { peer } of this.members) {
      const { entities, avatars } = peer.view();
      const missing = [...existing].filter((id) => !entities.some((entity) => entity.id === id));
      if (missing.length > 0) this.failures.push(`${peer.id} has lost ${missing}`);
      if (avatars.length !== this.members.length - 1) this.failures.push(`${peer.id} shows ${avatars.length} avatars`);
      const dropped = Object.keys(peer.status().dropped).filter(
        (cause) => !this.hasNonsense || cause !== "malformed record",
      );
      if (dropped.length > 0) this.failures.push(`${peer.id} refused a sound peer's data: ${dropped}`);
      this.failures.push(...faultsAtRest(peer, this.physics));
    }
  }

  private run(ms: number, stepMs = FRAME_MS): void {
    for (const endMs = this.room.now + ms; this.room.now < endMs && this.failures.length === 0; ) {
      this.room.advance(stepMs);
      for (const { watch, wakesAtMs } of this.members) {
        if (this.room.now < wakesAtMs) watch.skip(stepMs);
        else this.failures.push(...watch.check(this.room.now));
      }
    }
  }

  private join(role: Member["role"], saved?: Uint8Array): void {
    const { chance, room } = this;
    if (this.members.length >= MOST_PEERS) return;
    const peer = room.join({
      saved,
      scene: this.members.some((member) => member.peer.scene) && chance.of(0.5) ? null : room.scene,
      clockOffsetMs: chance.between(-1e7, 1e7),
      clockDrift: chance.between(-0.001, 0.001),
    });
    this.members.push({ peer, role, stop: this.start(peer, role), watch: new InvariantWatch(peer), wakesAtMs: 0 });
  }

  private start(peer: Peer, role: Member["role"]): () => void {
    if (role === "grabber") return startGrabber(peer, this.chance);
    return this.room.scene.places.size > 0 ? startBot(peer).stop : startTinkerer(peer, this.chance);
  }

  private partition(): void {
    const side = new Set(this.members.filter(() => this.chance.of(0.5)));
    this.eachPair((a, b) => side.has(a) !== side.has(b) && this.room.setLink(a.peer, b.peer, "down"));
  }

  private sleep(member: Member, ms: number): void {
    this.room.suspend(member.peer, ms);
    member.wakesAtMs = Math.max(member.wakesAtMs, this.room.now + ms);
  }

  /** One such fault in a run. People stand still through most of it, with whatever they hold, which keeps it quick. */
  private forMinutes(begin: (ms: number) => void): void {
    if (this.longFaults++ > 0) return;
    const ms = this.chance.between(1.1, 2.5) * MINUTE_MS;
    begin(ms);
    this.run(RECOVERY_MS);
    for (const { stop } of this.members) stop();
    this.run(ms - RECOVERY_MS, 1_000);
    for (const member of this.members) member.stop = this.start(member.peer, member.role);
    if (this.chance.of(0.7)) this.heal();
  }

  /** Someone with the scene always stays, or there would be no room left to judge. */
  private remove(member: Member, how: () => void): boolean {
    if (!this.members.some((other) => other !== member && other.peer.scene)) return false;
    this.members = this.members.filter((other) => other !== member);
    how();
    return true;
  }

  private heal(): void {
    this.room.setServer("transatlantic");
    // Routers stay as they are, so some pairs must recover through the server.
    this.eachPair((a, b) => this.room.setLink(a.peer, b.peer, "transatlantic"));
  }

  private eachPair(action: (a: Member, b: Member) => unknown): void {
    for (const [index, a] of this.members.entries()) for (const b of this.members.slice(index + 1)) action(a, b);
  }
}
