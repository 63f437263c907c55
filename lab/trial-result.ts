import * as v from "valibot";

/** Of what `joinery trial --json` prints, for one trial or a study. */
export const RESULTS_FORMAT = 1;

/** A datagram counts under the first of these that it carries. */
export const TRAFFIC_KINDS = ["document", "events", "inputs", "poses", "upkeep"] as const;
export type TrafficKind = (typeof TRAFFIC_KINDS)[number];

const number = v.pipe(v.number(), v.finite());
/** Null when there was nothing to measure. */
const figure = v.nullable(number);
const latencies = v.object({ p50: figure, p99: figure });
const distances = v.object({ p50: figure, p95: figure });
const episodes = v.object({ count: number, totalMs: number });
const traffic = v.object(v.entriesFromList(TRAFFIC_KINDS, v.object({ messages: number, bytes: number })));

const challenge = v.object({
  ending: v.optional(
    v.object({
      succeeded: v.boolean(),
      durationMs: number,
      aloftMs: number,
      offPathMetres: number,
      dropped: v.array(v.string()),
    }),
  ),
  /** The furthest apart that two peers show one body: over the frames from the first touch to the end, and at rest. */
  divergenceMetres: v.object({ p50: number, p95: number, atRest: number }),
  /** These four are means over the peers. See `RunStatus`. */
  responseMs: number,
  steps: number,
  rollbacks: number,
  corrections: number,
});

/** docs/lab.md defines each measure. */
export const trialResultSchema = v.object({
  format: v.literal(RESULTS_FORMAT),
  /** What was set, by the name that it has in a study file. `seed` is among them. */
  conditions: v.record(v.string(), v.union([v.string(), number])),
  completed: v.boolean(),
  converged: v.boolean(),
  durationMs: number,
  progress: v.object({ done: number, total: number }),
  /** The first few things that a peer showed and never should have. */
  violations: v.array(v.string()),
  digest: v.string(),
  sharing: v.object({ carry: episodes, fix: episodes, pass: episodes }),
  /** Counted once for each peer that should get it. */
  events: number,
  lostEvents: number,
  causalityViolations: number,
  eventDelayMs: latencies,
  poseAgeMs: latencies,
  handErrorMetres: distances,
  nearHandErrorMetres: distances,
  roughness: figure,
  driftMetres: distances,
  inconsistencyMetreSeconds: number,
  divergence: v.object({ entities: number, metres: number }),
  rollbacks: number,
  /** Sent by all peers until the task ended. */
  traffic,
  /** Equal intervals, each ending at `atMs`. Its traffic is what was sent in it. */
  timeline: v.array(v.object({ atMs: number, done: number, poseAgeMs: figure, driftMetres: number, traffic })),
  challenge: v.optional(challenge),
  /** Only in a study, since it differs from run to run: processor time for each second of the trial. */
  processorMsPerSecond: v.optional(number),
});

export type TrialResult = v.InferOutput<typeof trialResultSchema>;
export type ChallengeResult = v.InferOutput<typeof challenge>;

export const studyResultSchema = v.object({
  format: v.literal(RESULTS_FORMAT),
  title: v.string(),
  /** The study's assumptions, in its author's words. */
  notes: v.array(v.string()),
  trials: v.array(trialResultSchema),
});

export type StudyResult = v.InferOutput<typeof studyResultSchema>;
