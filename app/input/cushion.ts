import { addScaled, capLength, ORIGIN, scale, subtract, type Vec3 } from "../../peer/math.ts";

const RADIANS_A_SECOND = 5;
/** Under half of what makes a loose load slide, in m/s². */
const MOST_ACCELERATION = 1.7;
const LONGEST_STEP_SECONDS = 0.01;

/** A damped spring that takes the jerks out of a device's movements, as a bearer's arms do. */
export class Cushion {
  #velocity: Vec3 = ORIGIN;

  /** Where something at `from` has got to, on its way to `goal`. */
  follow(from: Vec3, goal: Vec3, seconds: number): Vec3 {
    const steps = Math.ceil(seconds / LONGEST_STEP_SECONDS);
    let position = from;
    for (let step = 0; step < steps; step++) {
      const pull = addScaled(
        scale(subtract(goal, position), RADIANS_A_SECOND ** 2),
        this.#velocity,
        -2 * RADIANS_A_SECOND,
      );
      this.#velocity = addScaled(this.#velocity, capLength(pull, MOST_ACCELERATION), seconds / steps);
      position = addScaled(position, this.#velocity, seconds / steps);
    }
    return position;
  }
}
