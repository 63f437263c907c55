import type { EntityView } from "../../assembly/api.ts";
import { distance, type Vec3 } from "../../peer/math.ts";
import type { TrialResult } from "../trial-result.ts";
import { percentiles } from "./percentiles.ts";

/** Drift below this is taken to go unnoticed. */
const THRESHOLD = 0.05;
/** At rest, peers that agree show the very same pose. */
const SAME_PLACE = 0.001;

type Shown = Pick<EntityView, "id" | "pose" | "holders" | "fixed">;

export function widestGap(positions: Vec3[]): number {
  let widest = 0;
  for (const a of positions) for (const b of positions) widest = Math.max(widest, distance(a, b));
  return widest;
}

/** Each thing, as every peer that has it shows it. */
function byThing(views: Shown[][]): Shown[][] {
  const things = new Map<string, Shown[]>();
  for (const entities of views) {
    for (const entity of entities) {
      const shown = things.get(entity.id);
      if (shown) shown.push(entity);
      else things.set(entity.id, [entity]);
    }
  }
  return [...things.values()];
}

const gapOf = (shown: Shown[]): number => widestGap(shown.map(({ pose }) => pose.position));

/** How far apart peers show the same things, at the same instants. */
export class DriftMeter {
  /** Of the things that anyone shows in a hand. */
  readonly gaps: number[] = [];
  private inconsistency = 0;

  /** `views` has each peer's entities, and stands for the `elapsedMs` since the last look. */
  look(views: Shown[][], elapsedMs: number): void {
    for (const shown of byThing(views)) {
      const gap = gapOf(shown);
      if (shown.some(({ holders }) => holders.length > 0)) this.gaps.push(gap);
      if (gap > THRESHOLD) this.inconsistency += (gap * elapsedMs) / 1000;
    }
  }

  result(atRest: Shown[][]): Pick<TrialResult, "driftMetres" | "inconsistencyMetreSeconds" | "divergence"> {
    const things = byThing(atRest);
    const stateOf = ({ fixed, holders }: Shown): string => JSON.stringify([fixed, holders]);
    const differs = (shown: Shown[]): boolean =>
      shown.length < atRest.length || gapOf(shown) > SAME_PLACE || new Set(shown.map(stateOf)).size > 1;
    const [p50, p95] = percentiles(this.gaps, 0.95);
    return {
      driftMetres: { p50, p95 },
      inconsistencyMetreSeconds: this.inconsistency,
      divergence: {
        entities: things.filter(differs).length,
        metres: things.reduce((most, shown) => Math.max(most, gapOf(shown)), 0),
      },
    };
  }
}
