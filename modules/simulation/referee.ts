import { flatten, type State } from "./dynamics.ts";
import type { Run, Snapshot } from "./run.ts";

export const CHECKPOINT_MS = 400;
/** With no checkpoint worth following for this long, a peer makes its own. */
const VACANCY_MS = 1_500;
/** States whose work differs by less than this are one state that has drifted. */
export const SAME_WORK_MS = 500;

const isSameState = (a: State, b: State): boolean => flatten(a).join() === flatten(b).join();

/**
 * Inputs alone cannot bring in a late joiner, nor settle how many of a dead peer's were heard. So one peer at a time
 * sends its state. It decides nothing that the inputs decide, and any peer takes over when it goes.
 */
export class Refereeing {
  isReferee = false;
  /** Checkpoints that differed from this peer's own state. */
  corrections = 0;
  private followedMs: number;
  private hasFollowed = false;
  private waiting: { from: string; snapshot: Snapshot; heardMs: number } | undefined;

  constructor(
    private readonly around: { self: string; localNow(): number; mayLead(): boolean },
    private readonly run: Run,
    /** Otherwise a checkpoint only brings a peer in. */
    private readonly repairs: boolean,
  ) {
    this.followedMs = around.localNow();
  }

  /** One from ahead of this peer's run waits for it, and is not pushed aside by the next. */
  hear(from: string, snapshot: Snapshot): void {
    if (this.waiting && this.around.localNow() - this.waiting.heardMs < VACANCY_MS) return;
    this.waiting = { from, snapshot, heardMs: this.around.localNow() };
  }

  /** Returns whether the run was set back. */
  consider(): boolean {
    const mayLead = this.around.mayLead();
    this.isReferee = mayLead && (this.isReferee || this.around.localNow() - this.followedMs > VACANCY_MS);
    if (!this.waiting || this.waiting.snapshot.step > this.run.step) return false;
    const { from, snapshot } = this.waiting;
    this.waiting = undefined;
    const mine = this.run.at(snapshot.step);
    const lead = snapshot.state.workedMs - mine.state.workedMs;
    // With no repair, states drift as far as they like, and that is no reason to prefer one.
    const isNews = this.repairs || !(this.hasFollowed || this.isReferee);
    const isOutworked = isNews && Math.abs(lead) > SAME_WORK_MS;
    this.isReferee = isOutworked ? lead < 0 && mayLead : this.isReferee && this.around.self < from;
    if (this.isReferee) return false;
    this.followedMs = this.around.localNow();
    // One from before this peer's history is stale, unless it is the first.
    const isStale = mine.step > snapshot.step && this.hasFollowed && !isOutworked;
    this.hasFollowed = true;
    if (!isNews || isStale || (mine.step === snapshot.step && isSameState(mine.state, snapshot.state))) return false;
    this.run.adopt(snapshot);
    this.corrections++;
    return true;
  }
}
