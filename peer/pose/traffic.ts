/** What a datagram costs beyond its payload: IP, UDP, DTLS, SCTP and a bundled acknowledgement. */
export const PACKET_OVERHEAD_BYTES = 94;

export interface Hint {
  /**
   * `reliable`: in the document, and repeated in datagrams until acknowledged. `repeated`: the latest value is
   * repeated until acknowledged. `newest`: never sent twice, since the next sample is better.
   * `ordered`: on the document's reliable channel alone, behind whatever is there.
   */
  reliability: "reliable" | "repeated" | "newest" | "ordered";
  /** The least time between two datagrams sent for its sake. */
  intervalMs: number;
  /** On a narrow link the highest number is shed first. 0 is never shed. */
  priority: number;
}

export interface PoseHint extends Hint {
  /** On the wire, to each receiver, in the long run. */
  bytesPerSecond: number;
  /** A sample is sent when the receiver would otherwise be this many metres out. */
  tolerance: number;
  /** How much longer the receiver predicts, to cover the longer wait between samples. */
  patience: number;
  /** How much longer it takes over a correction. Two carriers' views agree better when that is short. */
  blend: number;
}

/** Every kind of traffic, and what it asks of a link. All that is due to one peer shares one datagram. */
export const traffic = {
  records: { reliability: "reliable", intervalMs: 0, priority: 0 },
  presence: { reliability: "repeated", intervalMs: 100, priority: 0 },
  acknowledgement: { reliability: "newest", intervalMs: 30, priority: 0 },
  /** The sample with which motion ended. */
  rest: { reliability: "repeated", intervalMs: 60, priority: 0 },
  /** Clocks and link measures. */
  report: { reliability: "newest", intervalMs: 240, priority: 0 },
  heartbeat: { reliability: "newest", intervalMs: 250, priority: 0 },
  /** Poses, to someone who shares an object or is about to, and then by distance. */
  partner: {
    reliability: "newest",
    intervalMs: 9,
    priority: 1,
    bytesPerSecond: 9_000,
    tolerance: 0.0008,
    patience: 1,
    blend: 0.7,
  },
  near: {
    reliability: "newest",
    intervalMs: 9,
    priority: 2,
    bytesPerSecond: 5_700,
    tolerance: 0.0012,
    patience: 1,
    blend: 1,
  },
  middle: {
    reliability: "newest",
    intervalMs: 70,
    priority: 3,
    bytesPerSecond: 1_500,
    tolerance: 0.006,
    patience: 2,
    blend: 1.4,
  },
  far: {
    reliability: "newest",
    intervalMs: 180,
    priority: 4,
    bytesPerSecond: 650,
    tolerance: 0.02,
    patience: 4,
    blend: 2,
  },
} as const satisfies Record<string, Hint | PoseHint>;

export const POSE_TRAFFIC = ["partner", "near", "middle", "far"] as const;
export type PoseTraffic = (typeof POSE_TRAFFIC)[number];

export type TrafficTable = Record<keyof typeof traffic, Hint> & Record<PoseTraffic, PoseHint>;

/** How poses are predicted and sent. The defaults are the best that the benchmark measured; the rest are its rivals. */
export interface StreamTuning {
  /** 0 holds the newest sample, 1 goes on at its velocity, and 2 at its acceleration too. */
  order: 0 | 1 | 2;
  /** How what is shown comes round to a new prediction. */
  convergence: "snap" | "linear" | "cubic";
  /** When false, everyone gets the rate of someone near. */
  byDistance: boolean;
  traffic: TrafficTable;
}

export const DEFAULT_TUNING: StreamTuning = { order: 1, convergence: "cubic", byDistance: true, traffic };
