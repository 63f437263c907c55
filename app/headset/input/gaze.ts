import { compose, type Pose } from "../../../peer/math.ts";
import type { AutoReach } from "./auto-reach.ts";
import { Clicker } from "./clicker.ts";
import { type InputFrame, mark, spotAlong } from "./frame.ts";
import type { Senses } from "./senses.ts";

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
  act(frame: InputFrame, { gaze: pointer, isGazeCancelled }: Senses): void {
    this.#sinceHandActedSeconds = frame.asked.hasActed ? 0 : this.#sinceHandActedSeconds + frame.seconds;
    this.#clicker.aim(frame, pointer, pointer !== undefined);
    if (pointer && !this.#pinch) {
      this.#pinch = this.#clicker.isOnBoard ? {} : { ray: compose(frame.floor, pointer) };
      this.#clicker.press(frame);
    }
    if (this.#pinch && (isGazeCancelled || this.#sinceHandActedSeconds < SAME_PINCH_SECONDS)) this.#pinch = {};
    if (pointer) return;
    const ray = this.#pinch?.ray;
    this.#pinch = undefined;
    if (!ray) return;
    if (this.isMarking) mark(frame, spotAlong(frame, ray));
    else this.autoReach.begin(frame, ray);
    this.isMarking = false;
  }
}
