import { HANDS, type Peer } from "../../peer/api.ts";
import { startBot } from "../../peer/bots/bot.ts";
import { FRAME_MS } from "../../peer/host.ts";
import type { Network } from "../../peer/network/networks.ts";
import { InvariantWatch } from "../invariants.ts";
import { openSimulation, type Simulation } from "../simulate.ts";
import { type Chance, chanceFrom } from "./chance.ts";
import { faultsAtRest } from "./end-state.ts";
import { startGrabber } from "./grabber.ts";
import { startTinkerer } from "./tinkerer.ts";

const MOST_PEERS = 5;
/** Bots that build nothing for this long on a sound network never will. */
const GIVE_UP_MS = 180_000;
const SETTLE_MS = 9_000;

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

  private readonly faults: Record<string, (a: Member, b: Member) => void> = {
    join: () => this.join(this.chance.of(0.6) ? "bot" : "grabber"),
    crash: (a) => this.remove(a, () => this.room.crash(a.peer)),
    leave: (a) => this.remove(a, () => a.peer.leave()),
    reload: (a) => {
      const saved = a.peer.scene && a.peer.save();
      if (this.remove(a, () => this.room.crash(a.peer))) this.join(a.role, saved);
    },
    partition: () => {
      const side = new Set(this.members.filter(() => this.chance.of(0.5)));
      this.eachPair((a, b) => side.has(a) !== side.has(b) && this.room.setLink(a.peer, b.peer, "down"));
    },
    cut: (a, b) => this.room.setLink(a.peer, b.peer, "down"),
    "one-way cut": (a, b) => this.room.setOneWay(a.peer, b.peer, "down"),
    worsen: (a, b) => this.room.setLink(a.peer, b.peer, this.badNetwork()),
    heal: () => this.heal(),
    away: (a) => a.peer.setAway(this.chance.of(0.6)),
  };

  constructor(
    private readonly room: Simulation,
    private readonly chance: Chance,
  ) {}

  /** Each seed draws its own mix of faults, so that some runs are all partitions and others all churn. */
  rage(): void {
    const { room, chance } = this;
    for (const role of ["bot", "bot", chance.of(0.5) ? "bot" : "grabber"] as const) this.join(role);
    if (chance.of(0.5)) this.join("bot");
    const mix = Object.entries(this.faults).filter(() => chance.of(0.6));
    const calmMs = chance.between(1_000, 10_000);
    for (const endMs = chance.between(15_000, 50_000); room.now < endMs && this.failures.length === 0; ) {
      this.run(chance.between(0, calmMs));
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
    if (this.members.length < 2) this.join("bot");
    this.heal();
    const existing = new Set(this.members.flatMap(({ peer }) => peer.view().entities.map(({ id }) => id)));
    this.settle(existing);
    this.joins = this.members[0]?.peer.view().fasteners.filter(({ isFree, driven }) => isFree && driven).length ?? 0;
    for (const member of this.members.slice(2)) this.remove(member, () => room.crash(member.peer));
    for (const member of this.members) member.stop = startBot(member.peer).stop;

    const leastDone = (): number => Math.min(...this.members.map(({ peer }) => peer.view().progress.done));
    for (let done = 0, builtAtMs = room.now; leastDone() < room.scene.places.size && this.failures.length === 0; ) {
      this.run(500);
      if (leastDone() > done) [done, builtAtMs] = [leastDone(), room.now];
      if (room.now - builtAtMs > GIVE_UP_MS) this.failures.push(`the bots are stuck, with ${done} places done`);
    }
    this.settle(existing);
  }

  private settle(existing: Set<string>): void {
    for (const { peer, stop } of this.members) {
      stop();
      peer.setAway(false);
      for (const hand of HANDS) peer.release(hand);
    }
    this.run(SETTLE_MS);
    if (this.failures.length > 0) return;
    if (new Set(this.members.map(({ peer }) => peer.digest())).size > 1) this.failures.push("the peers disagree");
    for (const { peer } of this.members) {
      const { entities, avatars } = peer.view();
      const missing = [...existing].filter((id) => !entities.some((entity) => entity.id === id));
      if (missing.length > 0) this.failures.push(`${peer.id} has lost ${missing}`);
      if (avatars.length !== this.members.length - 1) this.failures.push(`${peer.id} shows ${avatars.length} avatars`);
      const dropped = Object.keys(peer.status().dropped);
      if (dropped.length > 0) this.failures.push(`${peer.id} refused a sound peer's data: ${dropped}`);
      this.failures.push(...faultsAtRest(peer));
    }
  }

  private run(ms: number): void {
    for (const endMs = this.room.now + ms; this.room.now < endMs && this.failures.length === 0; ) {
      this.room.advance(FRAME_MS);
      for (const { watch } of this.members) this.failures.push(...watch.check(this.room.now));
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
    const work = (): (() => void) => (room.scene.places.size > 0 ? startBot(peer).stop : startTinkerer(peer, chance));
    const stop = role === "bot" ? work() : startGrabber(peer, chance);
    this.members.push({ peer, role, stop, watch: new InvariantWatch(peer) });
  }

  /** Someone with the scene always stays, or there would be no room left to judge. */
  private remove(member: Member, how: () => void): boolean {
    if (!this.members.some((other) => other !== member && other.peer.scene)) return false;
    this.members = this.members.filter((other) => other !== member);
    how();
    return true;
  }

  private heal(): void {
    this.eachPair((a, b) => this.room.setLink(a.peer, b.peer, "transatlantic"));
  }

  private eachPair(action: (a: Member, b: Member) => unknown): void {
    for (const [index, a] of this.members.entries()) for (const b of this.members.slice(index + 1)) action(a, b);
  }

  private badNetwork(): Network {
    const delayMs = this.chance.between(0, 400);
    const share = (most: number): number => this.chance.between(0, most);
    return { delayMs, jitterMs: share(delayMs), loss: share(0.4), duplication: share(0.3) };
  }
}
