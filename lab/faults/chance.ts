import type { Network } from "../../modules/emulation/networks.ts";
import { seededRandom } from "../../modules/emulation/random.ts";

export interface Chance {
  of(probability: number): boolean;
  between(low: number, high: number): number;
  pick<T>(items: readonly T[]): T | undefined;
}

export function chanceFrom(seed: string): Chance {
  const random = seededRandom(seed);
  return {
    of: (probability) => random() < probability,
    between: (low, high) => low + random() * (high - low),
    pick: (items) => items[Math.floor(random() * items.length)],
  };
}

export function badNetwork(chance: Chance): Network {
  const delayMs = chance.between(0, 400);
  const share = (most: number): number => chance.between(0, most);
  return { delayMs, jitterMs: share(delayMs), loss: share(0.4), duplication: share(0.3) };
}
