import { quantileSorted } from "simple-statistics";

/** The median and one high percentile, or nulls if there are no values. */
export function percentiles(values: number[], high: number): [number | null, number | null] {
  const sorted = Array.from(Float64Array.from(values).sort());
  return values.length > 0 ? [quantileSorted(sorted, 0.5), quantileSorted(sorted, high)] : [null, null];
}
