import { sum } from "simple-statistics";
import type { TrialResult } from "../trial-result.ts";

export interface Measure<Trial = TrialResult> {
  /** A column's name in CSV. */
  name: string;
  label: string;
  unit: string;
  /** Nothing where it does not apply. */
  of(trial: Trial): number | null | undefined;
  /** Shown in the short table too. */
  isHeadline?: boolean;
}

const times = (value: number | null | undefined, by: number) => (typeof value === "number" ? value * by : undefined);
const secondsEach = ({ count, totalMs }: TrialResult["sharing"]["carry"]) =>
  count > 0 ? totalMs / count / 1000 : undefined;
const rate = (trial: TrialResult, what: "messages" | "bytes") =>
  sum(Object.values(trial.traffic).map((kind) => kind[what])) /
  Number(trial.conditions.peers) /
  Math.max(0.001, trial.durationMs / 1000);
const ofTask =
  (of: Measure["of"]): Measure["of"] =>
  (trial) =>
    trial.progress.total > 0 ? of(trial) : undefined;
const ofPlan = (of: Measure["of"]): Measure["of"] => ofTask((trial) => (trial.challenge ? undefined : of(trial)));

const ROWS: [name: string, label: string, unit: string, of: Measure["of"], isHeadline?: boolean][] = [
  ["completed", "Finished", "%", ofTask((t) => 100 * Number(t.completed)), true],
  ["converged", "Peers agree", "%", (t) => 100 * Number(t.converged)],
  ["built", "Built", "%", ofPlan((t) => (100 * t.progress.done) / t.progress.total), true],
  ["task_s", "Time to finish", "s", ofTask((t) => (t.completed ? t.durationMs / 1000 : undefined)), true],
  ["carry_s", "A carry", "s", (t) => secondsEach(t.sharing.carry)],
  ["fix_s", "A fix", "s", (t) => secondsEach(t.sharing.fix)],
  ["pass_s", "A pass", "s", (t) => secondsEach(t.sharing.pass)],
  [
    "lost_events",
    "Events lost",
    "%",
    ofPlan((t) => (t.events > 0 ? (100 * t.lostEvents) / t.events : undefined)),
    true,
  ],
  ["causality_violations", "Causality violations", "", ofPlan((t) => t.causalityViolations), true],
  ["event_delay_p50_ms", "Event delay, median", "ms", ofPlan((t) => t.eventDelayMs.p50)],
  ["event_delay_p99_ms", "Event delay, p99", "ms", ofPlan((t) => t.eventDelayMs.p99), true],
  ["pose_age_p50_ms", "Pose age, median", "ms", (t) => t.poseAgeMs.p50],
  ["pose_age_p99_ms", "Pose age, p99", "ms", (t) => t.poseAgeMs.p99],
  ["hand_error_p95_cm", "Hand error, p95", "cm", (t) => times(t.handErrorMetres.p95, 100)],
  ["near_hand_error_p95_cm", "Hand error within 3 m, p95", "cm", (t) => times(t.nearHandErrorMetres.p95, 100)],
  ["roughness", "Roughness", "", (t) => t.roughness],
  ["drift_p95_cm", "Drift, p95", "cm", (t) => times(t.driftMetres.p95, 100)],
  ["inconsistency_m_s", "Time-space inconsistency", "m·s", ofTask((t) => t.inconsistencyMetreSeconds)],
  ["diverged_entities", "Things that differ at the end", "", ofTask((t) => t.divergence.entities)],
  ["rollbacks", "Rollbacks", "", ofTask((t) => t.rollbacks), true],
  ["divergence_p95_mm", "Divergence, p95", "mm", (t) => times(t.challenge?.divergenceMetres.p95, 1000), true],
  ["divergence_at_rest_mm", "Divergence at rest", "mm", (t) => times(t.challenge?.divergenceMetres.atRest, 1000), true],
  ["response_ms", "Response", "ms", (t) => t.challenge?.responseMs, true],
  ["corrections", "Corrections", "", (t) => t.challenge?.corrections],
  [
    "dropped",
    "Things dropped",
    "",
    (t) => (t.challenge?.ending?.aloftMs === 0 ? t.challenge.ending.dropped.length : undefined),
  ],
  ["messages_per_s", "Messages from a peer", "/s", (t) => rate(t, "messages")],
  ["kilobytes_per_s", "Bytes from a peer", "kB/s", (t) => rate(t, "bytes") / 1000, true],
  ["processor_ms_per_s", "Processor time", "ms/s", (t) => t.processorMsPerSecond, true],
];

/** Every figure that a trial gives, as one number. */
export const MEASURES: Measure[] = ROWS.map(([name, label, unit, of, isHeadline]) => ({
  name,
  label,
  unit,
  of,
  isHeadline,
}));
