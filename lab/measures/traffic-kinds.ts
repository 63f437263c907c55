/** A datagram counts under the first of these that it carries. */
export const TRAFFIC_KINDS = ["document", "events", "inputs", "poses", "upkeep"] as const;
export type TrafficKind = (typeof TRAFFIC_KINDS)[number];
