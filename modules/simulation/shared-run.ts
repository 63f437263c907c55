import { mixPoses, ORIGIN, type Pose, type Vec3 } from "../../peer/math.ts";
import { type Dynamics, inflate, type State } from "./dynamics.ts";
import { InputExchange, type InputIntervals } from "./input-exchange.ts";
import { decodeInputPacket } from "./input-packet.ts";
import { InputLog } from "./inputs.ts";
import { OwnInputs, type Placing } from "./own-inputs.ts";
import { Refereeing } from "./referee.ts";
import { HISTORY_MS, Run, type Snapshot } from "./run.ts";
import type { Policy, Timing } from "./timing/policy.ts";

/** A checkpoint waits this long at most for someone's inputs. */
const LONGEST_UNSETTLED_MS = 1_500;

/** What the shared simulation has cost this peer so far. */
export interface RunStatus {
  /** With those that were replayed. */
  steps: number;
  rollbacks: number;
  /** Times that it took the referee's state in place of its own. */
  corrections: number;
  /** The mean time from an input of this participant's until the first step that has it is shown. */
  responseMs: number;
}

export interface Surroundings {
  self: string;
  localNow(): number;
  roomNow(): number;
  /** False for a viewer, whose state nobody would take. */
  mayLead(): boolean;
  /** The others who are being heard, each with its one-way latency and a margin for jitter. */
  present(): { peer: string; latencyMs: number }[];
}

/** One peer's part in a simulation that all run, at a fixed step on the room clock, from each other's inputs. */
export class SharedRun {
  private readonly log: InputLog;
  private readonly run: Run;
  private readonly policy: Policy;
  private readonly trusted: Run;
  private readonly own: OwnInputs;
  private readonly refereeing: Refereeing;
  private readonly exchanges = new Map<string, InputExchange>();
  /** Own inputs that have yet to show. */
  private readonly unshown: { step: number; madeMs: number }[] = [];
  private readonly responses = { count: 0, totalMs: 0 };

  constructor(
    private readonly dynamics: Dynamics,
    timing: Timing,
    private readonly around: Surroundings,
    start: State,
  ) {
    const log = new InputLog(dynamics.stepMs);
    const run = new Run(dynamics, log, { step: this.now, state: start });
    this.log = log;
    this.run = run;
    this.policy = timing({
      log,
      run,
      copy: () => new Run(dynamics, log, run.at(run.step)),
      steps: (ms) => this.steps(ms),
      latencyMs: () => Math.max(0, ...around.present().map(({ latencyMs }) => latencyMs)),
      everyoneThrough: () => this.everyoneThrough(),
    });
    this.trusted = this.policy.trusted ?? run;
    this.own = new OwnInputs(around.self, log, this.policy, dynamics.stepMs);
    this.refereeing = new Refereeing(around, this.trusted, this.policy.trusted !== undefined);
  }

  /** As it is shown now. */
  get state(): State {
    this.advance();
    return this.run.state;
  }

  /** The latest state that no input still to come would change, if this peer is the referee. */
  get settled(): Snapshot | undefined {
    if (!this.refereeing.isReferee) return undefined;
    return this.trusted.at(Math.max(this.everyoneThrough(), this.now - this.steps(LONGEST_UNSETTLED_MS)));
  }

  get status(): RunStatus {
    const { run, trusted, responses } = this;
    return {
      steps: run.stepsRun + (trusted === run ? 0 : trusted.stepsRun),
      rollbacks: run.rollbacks,
      corrections: this.refereeing.corrections,
      responseMs: responses.totalMs / Math.max(1, responses.count),
    };
  }

  forces(): ReturnType<Dynamics["forces"]> {
    return this.dynamics.forces(this.state, this.log.handsAt(this.run.step));
  }

  ghosts(): { peer: string; position: Vec3 }[] {
    return this.around.present().flatMap(({ peer }) => {
      const position = this.exchanges.get(peer)?.ghost;
      return position ? [{ peer, position: [...position] }] : [];
    });
  }

  /** Where a body was shown `agoMs` ago, with what has been learnt since. */
  poseOf(body: number, agoMs: number): Pose | undefined {
    const present = this.state.bodies[body];
    if (agoMs <= 0) return present;
    const step = this.run.step - agoMs / this.dynamics.stepMs;
    const [before, after] = this.run.around(step);
    const [from, to] = [before.state.bodies[body], after.state.bodies[body]];
    return from && to && mixPoses(from, to, Math.max(0, step - before.step) / Math.max(1, after.step - before.step));
  }

  place(placings: Placing[]): void {
    const step = this.own.place(placings, this.now);
    if (step !== undefined) this.unshown.push({ step, madeMs: this.around.localNow() });
  }

  /** Goes on from a state that the document has, which no peer who is here has got as far as. */
  resume(state: State): void {
    for (const run of [this.run, this.trusted]) run.adopt({ step: run.step, state });
  }

  intervalFor(peer: string, intervals: InputIntervals): number {
    return this.exchangeWith(peer).intervalMs(
      this.own.all,
      this.own.closedThrough(this.now),
      Boolean(this.policy.waitsForAll),
      intervals,
    );
  }

  write(peer: string, room: number): Uint8Array | undefined {
    const shown = this.state.bodies[0]?.position ?? ORIGIN;
    const through = this.own.promise(this.now);
    return this.exchangeWith(peer).write(this.own.all, through, shown, this.settled, this.around.localNow(), room);
  }

  /** Returns false if it is malformed. Of one that does not count, only its acknowledgement is taken. */
  read(peer: string, bytes: Uint8Array, counts = true): boolean {
    const packet = decodeInputPacket(bytes);
    const state = packet?.checkpoint && inflate(this.dynamics.start, packet.checkpoint.numbers);
    if (!packet || (packet.checkpoint && !state)) return false;
    // What a policy does with an input depends on when it arrived, and must not depend on when the last frame was.
    this.advance();
    const inputs = this.exchangeWith(peer).read(packet);
    if (!counts) return true;
    for (const input of inputs) {
      this.log.add(peer, { ...input, step: this.policy.place?.(input.step, this.now) ?? input.step });
    }
    this.log.complete(peer, packet.through);
    if (packet.checkpoint && state) this.refereeing.hear(peer, { step: packet.checkpoint.step, state });
    return true;
  }

  forget(isKnown: (peer: string) => boolean): void {
    this.log.forgetBefore(this.now - this.steps(HISTORY_MS));
    for (const peer of this.exchanges.keys()) if (!isKnown(peer)) this.exchanges.delete(peer);
  }

  private get now(): number {
    return Math.floor(this.around.roomNow() / this.dynamics.stepMs);
  }

  private steps(ms: number): number {
    return Math.ceil(ms / this.dynamics.stepMs);
  }

  private advance(): void {
    const { now, run } = this;
    this.policy.advance(now);
    if (this.refereeing.consider()) this.policy.advance(now);
    for (let next = this.unshown[0]; next && next.step < run.step; next = this.unshown[0]) {
      // Less the time since the run would have reached it, had it been looked at then.
      const waitedMs =
        this.around.localNow() - next.madeMs - (run.step === now ? (now - next.step - 1) * this.dynamics.stepMs : 0);
      this.responses.totalMs += waitedMs;
      this.responses.count++;
      this.unshown.shift();
    }
  }

  /** Someone who has sent nothing yet has no scene, or has only just come, and is not waited for. */
  private everyoneThrough(): number {
    const heard = this.around.present().map(({ peer }) => this.log.of(peer).through);
    return Math.min(...heard.filter((through) => through >= 0));
  }

  private exchangeWith(peer: string): InputExchange {
    const exchange = this.exchanges.get(peer) ?? new InputExchange();
    this.exchanges.set(peer, exchange);
    return exchange;
  }
}
