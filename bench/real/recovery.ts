import { max, median, min } from "simple-statistics";
import { pairApart, pairBehind } from "../../tests/support/hosted-rooms.ts";
import type { RouterKind } from "../../tests/support/namespaces.ts";
import { agree, linkIs, type RemotePeer, seeEachOtherMove } from "../../tests/support/remote-peer.ts";
import { printTable, type Section, type Target } from "../section.ts";
import { type Defer, scoped } from "./cast.ts";

const RUNS = 3;
const ROUTER_KINDS: RouterKind[] = ["ordinary", "symmetric", "TCP 443 only"];
const ROUTES = [
  { state: "direct", routers: "ordinary" },
  { state: "forwarded", routers: "symmetric" },
] as const;

type Scope = Parameters<typeof pairBehind>[0];
type Pair = Awaited<ReturnType<typeof pairBehind>>;

interface Case {
  what: string;
  mostSeconds?: number;
  /** Returns the time at which the clock started. It stops when this returns. */
  run(scope: Scope): Promise<number>;
}

const meeting = (kind: RouterKind): Case => ({
  what: `Meeting, behind ${kind} routers`,
  mostSeconds: 5,
  run: async (scope) => meet(await pairBehind(scope, kind)),
});

const afterFault = (fault: string, mostSeconds: number, cause: (pair: Pair) => Promise<void>): Case[] =>
  ROUTES.map(({ state, routers }) => ({
    what: `Moving again after ${fault}, on a ${state} link`,
    mostSeconds,
    async run(scope) {
      const pair = await pairBehind(scope, routers);
      const { ada, bob } = pair;
      await linkIs(ada, bob, state);
      await seeEachOtherMove(ada, bob);
      await cause(pair);
      const startedMs = Date.now();
      await seeEachOtherMove(ada, bob);
      return startedMs;
    },
  }));

const CASES: Case[] = [
  ...ROUTER_KINDS.map(meeting),
  ...afterFault("a change of address", 3, (pair) => pair.changeBobsAddress()),
  { what: "Meeting, at a round trip of 2 s", run: async (scope) => meet(await pairApart(scope, 2_000)) },
  {
    what: "A direct link, at a round trip of 2 s",
    async run(scope) {
      const { ada, bob } = await pairApart(scope, 2_000);
      await linkIs(ada, bob, "direct");
      return bob.joinStartedMs;
    },
  },
  ...afterFault("a stop of 5 s", 5, ({ bob }) => bob.sleep(5_000)),
  ...afterFault("a stop of 70 s", 5, ({ bob }) => bob.sleep(70_000)),
];

/** How long two Node peers in network namespaces take to meet, and to see each other move again after a fault. */
export const recovery: Section = async () => {
  const rows = [["Case", "Target, s", "Least, s", "Median, s", "Most, s"]];
  const targets: Target[] = [];
  for (const { what, mostSeconds, run } of CASES) {
    const seconds: number[] = [];
    while (seconds.length < RUNS) {
      seconds.push(await scoped((defer) => run(scopeOf(defer)).then((startedMs) => (Date.now() - startedMs) / 1000)));
    }
    const figures = [min, median, max].map((statistic) => statistic(seconds).toFixed(1));
    rows.push([what, `${mostSeconds ?? ""}`, ...figures]);
    console.error(`Ran: ${what}: ${figures.join(", ")}`);
    if (mostSeconds) targets.push({ what, measured: max(seconds), most: mostSeconds, unit: "s" });
  }
  printTable(rows);
  return targets;
};

async function meet({ ada, bob }: { ada: RemotePeer; bob: RemotePeer }): Promise<number> {
  await agree(ada, bob);
  return bob.joinStartedMs;
}

const scopeOf = (defer: Defer): Scope => ({
  onTestFinished: (finish) => defer(finish as () => unknown),
  skip: (reason?: unknown): never => {
    throw new Error(`this section ${reason}`);
  },
});
