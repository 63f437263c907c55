import { basename } from "node:path";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

/** The files that take longest, which must not be left to run by themselves at the end. */
const LONGEST_FIRST = [
  "bots",
  "faults",
  "page-together",
  "page-with-bot",
  "resilience",
  "namespaces",
  "page-keeping",
  "package",
];

function rankOf({ moduleId }: TestSpecification): number {
  const name = basename(moduleId, ".test.ts");
  if (LONGEST_FIRST.includes(name)) return LONGEST_FIRST.indexOf(name);
  return LONGEST_FIRST.length + (name.startsWith("page-") ? 0 : 1);
}

class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    return (await super.sort(files)).toSorted((a, b) => rankOf(a) - rankOf(b));
  }
}

export default defineConfig({
  test: {
    sequence: { sequencer: LongestFirst },
    projects: [
      {
        test: {
          name: "simulated",
          include: ["tests/simulated/**/*.test.ts"],
          testTimeout: 120_000,
          maxWorkers: "100%",
        },
      },
      {
        // These mostly wait on real time, so three share two cores. They start once the simulations have let go of both.
        test: {
          name: "real",
          include: ["tests/real/**/*.test.ts"],
          testTimeout: 180_000,
          hookTimeout: 120_000,
          expect: { poll: { timeout: 60_000 } },
          maxWorkers: 3,
          sequence: { groupOrder: 1 },
        },
      },
    ],
  },
});
