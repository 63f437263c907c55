import { compose, type Pose } from "../../../peer/math.ts";
import type { AutoReach } from "./auto-reach.ts";
import { Clicker } from "./clicker.ts";
import { type InputFrame, mark, spotAlong } from "./frame.ts";

/** The system and the hand's own joints may disagree by this much about when a pinch began. */
const SAME_PINCH_SECONDS = 0.3;

/** Looking at something and pinching. A button answers at once, and the garden when the pinch ends. */
export class Gaze {
  /** The next pinch on the garden marks the spot. */
  isMarking = false;
  readonly #clicker = new Clicker();
  /** `ray` is where the eyes looked, in the garden. It is gone if the pinch was for something else. */
  #pinch: { ray?: Pose } | undefined;
  #sinceHandActedSeconds = Number.POSITIVE_INFINITY;

  constructor(private readonly autoReach: AutoReach) {}

  toggleMarking(): void {
    this.isMarking = !this.isMarking;
  }

  /** Called after the hands have had their turn. */
  act(turn: InputFrame, pointer: Pose | undefined): void {
    this.#sinceHandActedSeconds = turn.asked.hasActed ? 0 : this.#sinceHandActedSeconds + turn.seconds;
    this.#clicker.aim(turn, pointer, pointer !== undefined);
    if (pointer && !this.#pinch) {
      this.#pinch = this.#clicker.isOnBoard ? {} : { ray: compose(turn.floor, pointer) };
      this.#clicker.press(turn);
    }
    if (this.#pinch && this.#sinceHandActedSeconds < SAME_PINCH_SECONDS) this.#pinch = {};
    if (pointer) return;
    const ray = this.#pinch?.ray;
    this.#pinch = undefined;
    if (!ray) return;
    if (this.isMarking) mark(turn, spotAlong(turn, ray));
    else this.autoReach.begin(turn, ray);
    this.isMarking = false;
  }
}
