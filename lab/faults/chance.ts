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
