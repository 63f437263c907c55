import type { EntityView } from "../../../assembly/api.ts";
import { add, addScaled, capLength, clamp, flat, normalise, ORIGIN, subtract, type Vec3 } from "../../../peer/math.ts";
import { carriersOf, type Holding } from "../../guide/situation.ts";
import { Cushion } from "../cushion.ts";

const BEHIND_HANDLE = 0.7;
const HEIGHT = 1;
/** How far above or below the other handle this one is held, and how far it hangs below the hand. */
const MOST_TILT = 0.1;
const SAG = 0.06;
/** How far the feet may get ahead of their handle. */
export const MOST_LEAD = 0.3;

/** Where someone stands to hold a handle. */
export const standBy = ({ pose }: EntityView, handle: Vec3): Vec3 =>
  addScaled(flat(handle), normalise(flat(subtract(handle, pose.position))), BEHIND_HANDLE);

/** How far feet at `spot` have gone from their place by the handle. */
export const leadOf = ({ entity, grip }: Holding, spot: Vec3): Vec3 => subtract(spot, standBy(entity, grip));

/** A hand on a stretcher, for someone who has no tracked hands. It follows the feet gently, and keeps level. */
export class Bearing {
  readonly #cushion = new Cushion();

  next(hand: Vec3, holding: Holding, spot: Vec3, isOver: boolean, seconds: number): Vec3 {
    const { entity, grip } = holding;
    const isShared = carriersOf(entity) > 1;
    const otherEnd = 2 * entity.pose.position[1] - grip[1];
    const height = isShared ? clamp(isOver ? 0 : HEIGHT, otherEnd - MOST_TILT, otherEnd + MOST_TILT) + SAG : otherEnd;
    // Alone, it would only drag the load off its table.
    const [x, , z] = add(grip, isShared ? capLength(leadOf(holding, spot), MOST_LEAD) : ORIGIN);
    return this.#cushion.follow(hand, [x, height, z], seconds);
  }
}
