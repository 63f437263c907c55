import { onTestFinished, type TestContext, vi } from "vitest";

/** Waits for assertions to pass. Unlike `eventually`, it works in tests that run concurrently. */
export const until = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 60_000, interval: 50 });

/** Whose end closes what a helper opens. A test that runs concurrently must pass its own context. */
export type Scope = Pick<TestContext, "onTestFinished">;
export const THIS_TEST: Scope = { onTestFinished };
