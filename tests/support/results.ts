import { RESULTS_FORMAT, type StudyResult, TRAFFIC_KINDS, type TrialResult } from "../../lab/trial-result.ts";

const trafficOver = (seconds: number) =>
  Object.fromEntries(
    TRAFFIC_KINDS.map((kind, index) => [kind, { messages: seconds * 2 * index, bytes: seconds * 2_000 * index }]),
  ) as TrialResult["traffic"];

/** A made-up trial of four seconds, with round figures. */
export function trialOf(conditions: TrialResult["conditions"], figures: Partial<TrialResult> = {}): TrialResult {
  const episodes = { count: 2, totalMs: 3_000 };
  return {
    format: RESULTS_FORMAT,
    conditions: { scene: "archway", peers: 2, seed: 1, ...conditions },
    completed: true,
    converged: true,
    durationMs: 4_000,
    progress: { done: 4, total: 4 },
    violations: [],
    digest: "0",
    sharing: { carry: episodes, fix: episodes, pass: { count: 0, totalMs: 0 } },
    events: 50,
    lostEvents: 0,
    causalityViolations: 0,
    eventDelayMs: { p50: 20, p99: 40 },
    poseAgeMs: { p50: 30, p99: 60 },
    handErrorMetres: { p50: 0.01, p95: 0.02 },
    nearHandErrorMetres: { p50: null, p95: null },
    roughness: 1,
    driftMetres: { p50: 0.01, p95: 0.02 },
    inconsistencyMetreSeconds: 0,
    divergence: { entities: 0, metres: 0 },
    rollbacks: 0,
    traffic: trafficOver(4),
    timeline: [1, 2, 3, 4].map((done) => ({
      atMs: 1_000 * done,
      done,
      poseAgeMs: 30,
      driftMetres: 0.01,
      traffic: trafficOver(1),
    })),
    ...figures,
  };
}

export const studyOf = (trials: TrialResult[], title = "A study", notes: string[] = []): StudyResult => ({
  format: RESULTS_FORMAT,
  title,
  notes,
  trials,
});
