import { xoroshiro128plus } from "pure-rand";
import { digestOf } from "../../peer/digest.ts";

/** Uniform in [0, 1), and the same sequence for the same text. */
export function seededRandom(seed: string): () => number {
  // Hashed, because the generator's first draws are alike for seeds that are alike.
  const generator = xoroshiro128plus(Number.parseInt(digestOf(seed).slice(0, 8), 16) | 0);
  generator.unsafeJump?.();
  return () => (generator.unsafeNext() >>> 0) / 2 ** 32;
}
