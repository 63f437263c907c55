import type { Hand } from "../../../peer/types.ts";
import type { Target } from "../../input/screen/targets.ts";
import type { FarReach } from "./far-reach.ts";
import { holdingOf, type InputFrame } from "./frame.ts";
import type { SteadyHand } from "./steady-hand.ts";

/**
 * Taking and letting go, for a button or a bare hand. Only the end of a squeeze that was seen to start lets go, so
 * what came to the hand in any other way stays until the next one.
 */
export class Grip {
  #letsGoOnOpening = false;
  #openSeconds = 0;

  constructor(
    private readonly hand: Hand,
    private readonly steady: SteadyHand,
    readonly far: FarReach,
  ) {}

  get isLatched(): boolean {
    return !this.#letsGoOnOpening;
  }

  /** Whatever is held stays, whether or not the hand is closed. */
  latch(): void {
    this.#letsGoOnOpening = false;
  }

  /** With a `distant` grip, the hand goes out to take that. */
  squeeze(frame: InputFrame, distant?: Target): void {
    if (holdingOf(frame, this.hand)) this.#letsGoOnOpening = true;
    else if (distant) this.far.send(distant, (later) => this.#take(later));
    else this.#take(frame);
  }

  #take(frame: InputFrame): void {
    const outcome = frame.peer.grab(this.hand);
    frame.messages.report(outcome);
    frame.asked.hasActed = true;
    const taken = frame.situation.view.entities.find(({ id }) => outcome.ok && id === outcome.entity);
    // Nobody could keep a squeeze up for as long as the tool is needed.
    this.#letsGoOnOpening = outcome.ok && !frame.settings.values.gripToggles && !taken?.attachment;
  }

  /** Called in each frame before any `squeeze`. The hand must stay open for `doubtSeconds` to be believed. */
  keep(frame: InputFrame, isClosed: boolean, doubtSeconds = 0): void {
    this.#openSeconds = isClosed ? 0 : this.#openSeconds + frame.seconds;
    if (!holdingOf(frame, this.hand)) this.latch();
    if (!this.#letsGoOnOpening || isClosed || this.#openSeconds < doubtSeconds) return;
    if (!this.steady.isSettled || !this.far.isSettled) return;
    this.latch();
    frame.messages.report(frame.peer.release(this.hand));
  }
}
