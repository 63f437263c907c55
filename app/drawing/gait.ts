import {
  addScaled,
  capLength,
  dot,
  flat,
  length,
  mix,
  ORIGIN,
  type Quat,
  rotate,
  scale,
  subtract,
  UP,
  type Vec3,
} from "../../peer/math.ts";

const SETTLE_MS = 160;
/** Metres a second. Anything faster is a teleport. */
const FASTEST_WALK = 5;
const LONGEST_STRIDE = 0.26;
const STEPS_PER_SECOND = 3.2;

/** Only head and hands are shared, so the steps are made up from how the head travels. */
export class Gait {
  #last: Vec3 | undefined;
  #stride = ORIGIN;
  #phase = 0;

  follow(head: Vec3, elapsedMs: number): void {
    if (elapsedMs <= 0) return;
    const velocity = scale(flat(subtract(head, this.#last ?? head)), 1000 / elapsedMs);
    const wanted = length(velocity) > FASTEST_WALK ? ORIGIN : capLength(scale(velocity, 0.22), LONGEST_STRIDE);
    this.#stride = mix(this.#stride, wanted, 1 - Math.exp(-elapsedMs / SETTLE_MS));
    this.#phase += (elapsedMs / 1000) * STEPS_PER_SECOND * Math.PI;
    this.#last = head;
  }

  /** How far the foot on one side, -1 or 1, is from where it would stand. */
  footOffset(side: number, facing: Quat): Vec3 {
    const across = rotate([1, 0, 0], facing);
    // A full stride sideways would cross the legs.
    const stride = addScaled(this.#stride, across, -0.75 * dot(this.#stride, across));
    const lift = Math.max(0, side * Math.cos(this.#phase)) * length(this.#stride) * 0.35;
    return addScaled(scale(stride, side * Math.sin(this.#phase)), UP, lift);
  }
}
