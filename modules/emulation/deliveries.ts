import { type Hint, POSE_TRAFFIC, type PoseHint, type TrafficTable, traffic } from "../../peer/pose/traffic.ts";

// The three set-ups of the gazebo study, as changes to the traffic table. They are for comparison, and not for use.

/** A pose on every tracked frame, whatever the distance and however the link is doing. */
const EVERY_FRAME = { ...traffic.near, intervalMs: 15, tolerance: 0, bytesPerSecond: Number.POSITIVE_INFINITY };
/** The receiver is as patient as it is with a far peer, whose samples are about as sparse. */
const FIVE_HERTZ = { ...EVERY_FRAME, intervalMs: 200, patience: traffic.far.patience, blend: traffic.far.blend };

const withPoses = (poses: PoseHint): TrafficTable => ({
  ...traffic,
  ...Object.fromEntries(POSE_TRAFFIC.map((kind) => [kind, poses])),
});

function withReliability(
  table: TrafficTable,
  reliability: Hint["reliability"],
  kinds = Object.keys(table),
): TrafficTable {
  const rows = Object.entries(table).map(([kind, hint]) => [
    kind,
    kinds.includes(kind) ? { ...hint, reliability } : hint,
  ]);
  return Object.fromEntries(rows);
}

export const deliveries = {
  default: traffic,
  "best-effort": withReliability(withPoses(EVERY_FRAME), "newest", ["records"]),
  "all-reliable": withReliability(withPoses(EVERY_FRAME), "ordered"),
  throttled: withReliability(withPoses(FIVE_HERTZ), "newest", ["records"]),
} satisfies Record<string, TrafficTable>;

export type DeliveryName = keyof typeof deliveries;

export const tuningFor = ({ delivery = "default", rates }: { delivery?: DeliveryName; rates?: string }) => ({
  traffic: deliveries[delivery],
  byDistance: rates !== "uniform",
});
