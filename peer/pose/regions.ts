import type { Vec3 } from "../math.ts";
import type { PoseTraffic } from "./traffic.ts";

const SIDE = 4;
/** Someone stays in a region until they are this far outside it, so that standing on a border changes nothing. */
const HYSTERESIS = 0.5;
/** Counted in regions. Neighbours are near, which covers everyone within 3 m even at the worst of the hysteresis. */
const NEAR_RINGS = 1;
const MIDDLE_RINGS = 3;

/** Which square of the ground someone is in. */
export class Region {
  private x = Number.NaN;
  private z = Number.NaN;

  follow(position: Vec3): void {
    this.x = settle(this.x, position[0]);
    this.z = settle(this.z, position[2]);
  }

  /** Someone whose place is not known yet counts as near. */
  trafficTo(other: Region): PoseTraffic {
    const rings = Math.max(Math.abs(this.x - other.x), Math.abs(this.z - other.z));
    return rings > MIDDLE_RINGS ? "far" : rings > NEAR_RINGS ? "middle" : "near";
  }
}

const settle = (index: number, metres: number): number =>
  Math.abs(metres - index * SIDE) <= SIDE / 2 + HYSTERESIS ? index : Math.round(metres / SIDE);
