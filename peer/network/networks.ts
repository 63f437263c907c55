import * as v from "valibot";

/** One direction of one link. Jitter is uniform within ±jitterMs. Loss is a probability. */
export interface Network {
  delayMs: number;
  jitterMs?: number;
  loss?: number;
  /** The probability that a datagram arrives twice. */
  duplication?: number;
}

export const networks = {
  lan: { delayMs: 1, jitterMs: 0, loss: 0 },
  regional: { delayMs: 10, jitterMs: 2, loss: 0.001 },
  transatlantic: { delayMs: 45, jitterMs: 5, loss: 0.008 },
  poor: { delayMs: 100, jitterMs: 30, loss: 0.05 },
} as const satisfies Record<string, Network>;

export type NetworkName = keyof typeof networks;

const milliseconds = v.pipe(v.number(), v.finite(), v.minValue(0));
const probability = v.optional(v.pipe(v.number(), v.minValue(0), v.maxValue(1)), 0);
const networkSchema = v.object({
  delayMs: milliseconds,
  jitterMs: v.optional(milliseconds, 0),
  loss: probability,
  duplication: probability,
});

/** Throws an error that names what is wrong with it. */
export function resolveNetwork(network: Network | NetworkName): Required<Network> {
  if (typeof network === "string" && !Object.hasOwn(networks, network)) {
    throw new RangeError(`unknown network "${network}": choose ${Object.keys(networks).join(", ")}`);
  }
  const parsed = v.safeParse(networkSchema, typeof network === "string" ? networks[network] : network);
  if (parsed.success) return parsed.output;
  const [issue] = parsed.issues;
  throw new RangeError(`the network's ${v.getDotPath(issue) ?? "description"} is not valid: ${issue.message}`);
}
