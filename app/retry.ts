const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 15_000;

interface RetryOptions {
  /** The last failure is thrown. Without it there is no last. */
  attempts?: number;
  /** An event that makes success likely, and so ends a pause early. */
  wakeOn?: [target: EventTarget, type: string];
}

/** Calls `attempt` until it resolves, with a pause after each failure that is twice the one before. */
export async function retry<Result>(
  attempt: (failures: number) => Promise<Result>,
  { attempts = Number.POSITIVE_INFINITY, wakeOn: [target, type] = [window, "online"] }: RetryOptions = {},
): Promise<Result> {
  for (let failures = 0; ; failures++) {
    try {
      return await attempt(failures);
    } catch (error) {
      if (failures + 1 >= attempts) throw error;
    }
    await new Promise<void>((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        target.removeEventListener(type, wake);
        resolve();
      };
      const timer = setTimeout(wake, Math.min(FIRST_PAUSE_MS * 2 ** failures, LONGEST_PAUSE_MS));
      target.addEventListener(type, wake);
    });
  }
}

/** For a lazy import's `catch`. Some browsers remember that a module failed, and ask for it again only after a reload. */
export function adviseReload(cause: unknown): never {
  throw new Error("part of the page did not load. Check your connection, then reload the page", { cause });
}
