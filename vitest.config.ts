import { readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

/** The files that take longest, which must not be left to run by themselves at the end. */
const LONGEST_FIRST = [
  "bots",
  "faults",
  "forces",
  "routers",
  "page-together",
  "page-first-visit",
  "package",
  "page-sound",
  "recovery",
  "cli",
  "page-keeping",
];

/** Each runs many peers, or a shared simulation, against the product's own deadlines, which they miss when starved of the processor. */
const ALONE = ["resilience", "namespaces", "page-forces"].map((name) => `tests/real/${name}.test.ts`);

const tags = [{ name: "long", description: "Run by `npm run test:long`, to keep `npm test` under five minutes." }];

const IS_QUICK = process.argv.includes("!long");

/** Files that the tag filter would leave nothing of. Importing one only to skip it takes seconds. */
const FILTERED_OUT = readdirSync("tests/real")
  .map((name) => `tests/real/${name}`)
  .filter((path) => {
    const text = readFileSync(path, "utf8");
    if (IS_QUICK) return text.startsWith("/** @module-tag long");
    return process.argv.includes("long") && !/@module-tag long|"long"/.test(text);
  });

const REAL_TIME = { tags, testTimeout: 180_000, hookTimeout: 120_000, expect: { poll: { timeout: 60_000 } } };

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
    tags,
    projects: [
      {
        test: {
          name: "simulated",
          tags,
          include: ["tests/simulated/**/*.test.ts"],
          // Their deadlines are in virtual time, and CI gives them only the real time that is left over.
          testTimeout: 0,
          hookTimeout: 0,
          maxWorkers: "100%",
          // Files share a process, and so the code that it has compiled. Poses are short-lived, and a large nursery suits them.
          isolate: false,
          execArgv: ["--max-semi-space-size=64"],
        },
      },
      {
        // These mostly wait on real time, so three can share two cores.
        test: {
          ...REAL_TIME,
          name: "real",
          include: ["tests/real/**/*.test.ts"],
          exclude: [...ALONE, ...FILTERED_OUT],
          globalSetup: IS_QUICK ? [] : ["tests/support/install-rival.ts"],
          maxWorkers: 3,
          sequence: { groupOrder: 1 },
        },
      },
      {
        test: {
          ...REAL_TIME,
          name: "real-alone",
          include: ALONE,
          exclude: FILTERED_OUT,
          fileParallelism: false,
          sequence: { groupOrder: 2 },
        },
      },
    ],
  },
});
