import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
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
        // Real sockets and browsers need the processor to themselves, so these run one file at a time, last.
        test: {
          name: "real",
          include: ["tests/real/**/*.test.ts"],
          testTimeout: 180_000,
          hookTimeout: 120_000,
          fileParallelism: false,
          sequence: { groupOrder: 1 },
        },
      },
    ],
  },
});
