import { distance, length, scale, subtract, type Vec3 } from "../../peer/math.ts";
import type { TrialResult } from "../trial-result.ts";
import { percentiles } from "./percentiles.ts";

const NEAR = 3;

/** One person's hand, as it is and as one other peer shows it. */
export interface Sighting {
  /** The same for that hand and that viewer, from frame to frame. */
  key: string;
  real: Vec3;
  shown: Vec3;
  /** From the viewer. */
  range: number;
  /** Since the newest sample that the viewer has was taken. */
  ageMs: number;
}

/** Sums a point's squared accelerations. */
class Shake {
  sum = 0;
  position: Vec3 | undefined;
  private velocity: Vec3 | undefined;

  follow(position: Vec3, elapsedMs: number): void {
    const velocity = this.position && scale(subtract(position, this.position), 1 / elapsedMs);
    if (velocity && this.velocity) this.sum += (length(subtract(velocity, this.velocity)) / elapsedMs) ** 2;
    this.position = position;
    this.velocity = velocity;
  }
}

/** Compares shown hands with real ones. Error and age count only while a hand moves: a still one is right at any age. */
export class HandMeter {
  readonly agesMs: number[] = [];
  private readonly errors: number[] = [];
  private readonly nearErrors: number[] = [];
  private readonly shakes = new Map<string, { real: Shake; shown: Shake }>();

  see({ key, real, shown, range, ageMs }: Sighting, elapsedMs: number): void {
    const shakes = this.shakes.get(key) ?? { real: new Shake(), shown: new Shake() };
    this.shakes.set(key, shakes);
    if (distance(real, shakes.real.position ?? real) > 0) {
      this.agesMs.push(ageMs);
      this.errors.push(distance(real, shown));
      if (range < NEAR) this.nearErrors.push(distance(real, shown));
    }
    shakes.real.follow(real, elapsedMs);
    shakes.shown.follow(shown, elapsedMs);
  }

  result(): Pick<TrialResult, "poseAgeMs" | "handErrorMetres" | "nearHandErrorMetres" | "roughness"> {
    const spreadOf = (values: number[]) => {
      const [p50, p95] = percentiles(values, 0.95);
      return { p50, p95 };
    };
    const shakeOf = (side: "real" | "shown"): number =>
      [...this.shakes.values()].reduce((sum, shakes) => sum + shakes[side].sum, 0);
    const [p50, p99] = percentiles(this.agesMs, 0.99);
    return {
      poseAgeMs: { p50, p99 },
      handErrorMetres: spreadOf(this.errors),
      nearHandErrorMetres: spreadOf(this.nearErrors),
      roughness: shakeOf("real") > 0 ? Math.sqrt(shakeOf("shown") / shakeOf("real")) : null,
    };
  }
}
