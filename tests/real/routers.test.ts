// Two homes and a server, in network namespaces. These run what `npm run build` made.
/** @module-tag long */
import { expect, test, vi } from "vitest";
import { pairBehind } from "../support/hosted-rooms.ts";
import { agree, linkIs, seeEachOtherMove } from "../support/remote-peer.ts";

const WHOLE_TASK_MS = 420_000;

test.concurrent.for([
  ["ordinary", "direct"],
  ["symmetric", "forwarded"],
  ["TCP 443 only", "forwarded"],
] as const)(
  "R1: behind %s routers the link is %s, and two bots finish the archway",
  { timeout: WHOLE_TASK_MS + 120_000 },
  async ([kind, state], scope) => {
    const { ada, bob } = await pairBehind(scope, kind);
    await agree(ada, bob);
    await seeEachOtherMove(ada, bob);

    await Promise.all([ada.work(), bob.work()]);
    for (const peer of [ada, bob]) {
      const isFinished = async () => expect((await peer.look()).view.progress).toEqual({ done: 8, total: 8 });
      await vi.waitFor(isFinished, { timeout: WHOLE_TASK_MS, interval: 1_000 });
    }
    await agree(ada, bob);
    // Only now, since every link starts as forwarded.
    await linkIs(ada, bob, state);
  },
);
