import type { Hand } from "../../../peer/types.ts";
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
  ) {}

  /** Whatever is held stays, whether or not the hand is closed. */
  latch(): void {
    this.#letsGoOnOpening = false;
  }

  squeeze(frame: InputFrame): void {
    if (holdingOf(frame, this.hand)) {
      this.#letsGoOnOpening = true;
      return;
    }
    const outcome = frame.peer.grab(this.hand);
    frame.messages.report(outcome);
    frame.asked.hasActed = true;
    this.#letsGoOnOpening = outcome.ok && !frame.settings.values.gripToggles;
  }

  /** Called in each frame before any `squeeze`. The hand must stay open for `doubtSeconds` to be believed. */
  keep(frame: InputFrame, isClosed: boolean, doubtSeconds = 0): void {
    this.#openSeconds = isClosed ? 0 : this.#openSeconds + frame.seconds;
    if (!holdingOf(frame, this.hand)) this.latch();
    if (!this.#letsGoOnOpening || isClosed || this.#openSeconds < doubtSeconds || !this.steady.isSettled) return;
    this.latch();
    frame.messages.report(frame.peer.release(this.hand));
  }
}
