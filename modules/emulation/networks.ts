import * as v from "valibot";
import { requireKnownOptions } from "../../peer/suggestion.ts";

/** One direction of one link. Jitter is uniform within ±jitterMs. Loss is a probability. */
export interface Network {
  delayMs: number;
  jitterMs?: number;
  loss?: number;
  /** The probability that a datagram arrives twice. */
  duplication?: number;
  /** The mean number of datagrams lost in a row. Without it, each is lost or not by itself. */
  burst?: number;
  /** Kilobits a second. Without it there is no limit. */
  kbps?: number;
}

export const networks = {
  lan: { delayMs: 1, jitterMs: 0, loss: 0 },
  regional: { delayMs: 10, jitterMs: 2, loss: 0.001 },
  transatlantic: { delayMs: 45, jitterMs: 5, loss: 0.008 },
  poor: { delayMs: 100, jitterMs: 30, loss: 0.05 },
} as const satisfies Record<string, Network>;

export type NetworkName = keyof typeof networks;

function numberFrom(least: number, most: number, message: string) {
  return v.pipe(v.number(message), v.minValue(least, message), v.maxValue(most, message));
}

const milliseconds = numberFrom(0, Number.MAX_VALUE, "give milliseconds, from 0 up");
const probability = numberFrom(0, 1, "give a share from 0 to 1, such as 0.05 for 5%");

export const networkFields = {
  delayMs: milliseconds,
  jitterMs: milliseconds,
  loss: probability,
  duplication: probability,
  burst: numberFrom(0, Number.MAX_VALUE, "give a mean number of datagrams"),
  kbps: numberFrom(0, Number.MAX_VALUE, "give kilobits a second, or 0 for no limit"),
};

const networkSchema = v.object({
  delayMs: networkFields.delayMs,
  jitterMs: v.optional(networkFields.jitterMs, 0),
  loss: v.optional(networkFields.loss, 0),
  duplication: v.optional(networkFields.duplication, 0),
  burst: v.optional(networkFields.burst, 0),
  kbps: v.optional(networkFields.kbps, 0),
});

/** Throws an error that names what is wrong with it. */
export function resolveNetwork(network: Network | NetworkName): Required<Network> {
  if (typeof network === "string" && !Object.hasOwn(networks, network)) {
    throw new RangeError(`unknown network "${network}": choose ${Object.keys(networks).join(", ")}`);
  }
  if (typeof network === "object") requireKnownOptions("the network", network, Object.keys(networkFields));
  const parsed = v.safeParse(networkSchema, typeof network === "string" ? networks[network] : network);
  if (parsed.success) return parsed.output;
  const [issue] = parsed.issues;
  throw new RangeError(`the network's ${v.getDotPath(issue) ?? "description"} is not valid: ${issue.message}`);
}

/** A network, and figures that replace its own. */
export interface NetworkOptions extends Partial<Network> {
  /** By default, `lan`. */
  network?: Network | NetworkName;
}

export const NETWORK_OPTIONS = ["network", ...Object.keys(networkFields)];

export const impairmentsIn = (source: Partial<Network>): Partial<Network> =>
  Object.fromEntries(Object.entries(source).filter(([name, value]) => name in networkFields && value !== undefined));

export const networkFrom = (options: NetworkOptions): Required<Network> =>
  resolveNetwork({ ...resolveNetwork(options.network ?? "lan"), ...impairmentsIn(options) });
