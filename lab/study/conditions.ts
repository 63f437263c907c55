import * as v from "valibot";
import { type DeliveryName, deliveries, tuningFor } from "../../modules/emulation/deliveries.ts";
import type { Budget } from "../../modules/emulation/inbox.ts";
import {
  impairmentsIn,
  type Network,
  type NetworkName,
  type NetworkOptions,
  networkFields,
  networkFrom,
  networks,
  resolveNetwork,
} from "../../modules/emulation/networks.ts";
import { TIMING_NAMES } from "../../modules/simulation/timing/names.ts";
import { limits } from "../../peer/limits.ts";

export function integerFrom(least: number, most: number) {
  const message = `give a whole number from ${least} to ${most}`;
  return v.pipe(v.number(message), v.integer(message), v.minValue(least, message), v.maxValue(most, message));
}

const above0 = v.pipe(
  v.number("give a number above 0"),
  v.gtValue(0, "give a number above 0"),
  v.finite("give a number above 0"),
);
const oneOf = <const Name extends string>(names: readonly Name[]) => v.picklist(names, `choose ${names.join(", ")}`);
const peerNumber = integerFrom(1, limits.peers);
const network = oneOf(Object.keys(networks) as NetworkName[]);
const impairments = v.partial(v.object(networkFields)).entries;

/** Each of these can be a list in a study, which makes a sweep. The impairments replace the named network's. */
export const factors = {
  scene: v.pipe(v.string("give a scene's name or path"), v.nonEmpty("give a scene's name or path")),
  peers: v.optional(peerNumber, 2),
  network: v.optional(network, "lan"),
  ...impairments,
  /** Messages a second that each receiver can take in, and the datagrams that may wait for it. */
  budget: v.optional(above0),
  queue: v.optional(integerFrom(1, 1_000_000)),
  delivery: v.optional(oneOf(Object.keys(deliveries) as DeliveryName[])),
  timing: v.optional(oneOf(TIMING_NAMES)),
  rates: v.optional(oneOf(["by-region", "uniform"])),
  transport: v.optional(oneOf(["simulated", "webrtc"])),
  /** Ends the trial, finished or not. A scene with no task runs for this long. */
  seconds: v.optional(above0),
};

/** Peers are numbered from 1. It sets both directions, unless it is `oneWay`. */
const linkSchema = v.strictObject({
  from: peerNumber,
  to: peerNumber,
  oneWay: v.optional(v.boolean()),
  network: v.optional(network),
  ...impairments,
});

export const seedSchema = integerFrom(0, 2 ** 32 - 1);

export const conditionsSchema = v.strictObject({
  ...factors,
  links: v.optional(v.array(linkSchema), []),
  seed: v.optional(seedSchema, 1),
});

/** All that decides one trial. */
export type Conditions = v.InferOutput<typeof conditionsSchema>;

/** One direction, between peers that are numbered from 1. A later entry in `links` overrides an earlier one. */
export function networkBetween(
  conditions: Pick<Conditions, "links"> & NetworkOptions,
  from: number,
  to: number,
): Required<Network> {
  const applies = (link: Conditions["links"][number]): boolean =>
    (link.from === from && link.to === to) || (!link.oneWay && link.from === to && link.to === from);
  let network: Network = networkFrom(conditions);
  for (const layer of conditions.links.filter(applies)) {
    network = { ...(layer.network ? networks[layer.network] : network), ...impairmentsIn(layer) };
  }
  return resolveNetwork(network);
}

const USUAL_QUEUE = 32;

/** The conditions that set up a room. The rest say who is in it, and for how long. */
export const roomConditionsSchema = v.pick(conditionsSchema, ["budget", "queue", "delivery", "rates", "links"]);
export type RoomConditions = v.InferOutput<typeof roomConditionsSchema>;

export const budgetFor = ({
  budget,
  queue = USUAL_QUEUE,
}: Pick<RoomConditions, "budget" | "queue">): Budget | undefined =>
  budget ? { messagesPerSecond: budget, queue } : undefined;

export const peerSettingsFor = (conditions: RoomConditions) => ({
  tuning: tuningFor(conditions),
  budget: budgetFor(conditions),
});
