import type { Dynamics, State } from "./dynamics.ts";
import type { InputLog } from "./inputs.ts";

/** How far back a run can go, and how far it will catch up. After a longer gap it goes on from where it was. */
export const HISTORY_MS = 4_000;
const SNAPSHOT_MS = 8;

export interface Snapshot {
  step: number;
  state: State;
}

/** One copy of the simulation, with its recent past. */
export class Run {
  step: number;
  state: State;
  stepsRun = 0;
  rollbacks = 0;
  /** Oldest first, and never empty. Every peer keeps the same steps, so they can be compared. */
  private history: Snapshot[];
  private readonly stride: number;
  private readonly span: number;

  constructor(
    private readonly dynamics: Dynamics,
    private readonly log: InputLog,
    start: Snapshot,
  ) {
    ({ step: this.step, state: this.state } = start);
    this.history = [start];
    this.stride = Math.ceil(SNAPSHOT_MS / dynamics.stepMs);
    this.span = HISTORY_MS / dynamics.stepMs;
  }

  runTo(end: number): void {
    if (end - this.step > this.span) this.adopt({ step: end, state: this.state });
    while (this.step < end) {
      this.state = this.dynamics.step(this.state, this.log.handsAt(this.step++));
      this.stepsRun++;
      if (this.step % this.stride === 0) this.history.push({ step: this.step, state: this.state });
    }
    const stale = this.history.findIndex(({ step }) => step >= this.step - this.span);
    if (stale > 0) this.history.splice(0, stale);
  }

  /** Goes back to `step`, or a little before. */
  rollBack(step: number): void {
    if (step >= this.step) return;
    const snapshot = this.at(step);
    this.history.length = this.history.lastIndexOf(snapshot) + 1;
    ({ step: this.step, state: this.state } = snapshot);
    this.rollbacks++;
  }

  /** Takes another's word for the state at a step. Nothing that arrives later can change what came before it. */
  adopt(snapshot: Snapshot): void {
    this.history = [snapshot];
    ({ step: this.step, state: this.state } = snapshot);
  }

  /** The latest snapshot that is not after `step`, or else the oldest. */
  at(step: number): Snapshot {
    return this.history.findLast((snapshot) => snapshot.step <= step) ?? this.history[0] ?? this;
  }

  /** The snapshots on either side of a step. */
  around(step: number): [Snapshot, Snapshot] {
    const before = this.at(step);
    return [before, this.history[this.history.lastIndexOf(before) + 1] ?? this];
  }
}
