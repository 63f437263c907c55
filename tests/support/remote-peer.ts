import { spawn } from "node:child_process";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { expect } from "vitest";
import type { Outcome, PeerStatus, View } from "../../assembly/api.ts";
import { add, distance, type Vec3 } from "../../peer/math.ts";
import type { LinkState, TransportStatus } from "../../peer/transport/status.ts";
import type { Body, Hand, Verdict } from "../../peer/types.ts";
import type { TestHost } from "./namespaces.ts";
import { poll } from "./polling.ts";
import { CHECKOUT } from "./programs.ts";
import type { Scope } from "./waiting.ts";

const SCRIPT = join(CHECKOUT, "tests/support/remote-peer-process.js");

export interface RemoteSight {
  view: View;
  body: Body;
  digest: string;
  status: PeerStatus;
  network: TransportStatus;
  /** Every line so far, as "Ada: hello". */
  chat: string[];
}

export type RemotePeer = Awaited<ReturnType<typeof remotePeer>>;

/** `connect()` in a process of its own, on this machine or on a test host. It is killed when the test ends. */
export async function remotePeer(scope: Scope, link: string, name: string, host?: TestHost, certificate?: string) {
  const args = [SCRIPT, link, name, ...(certificate ? [certificate] : [])];
  const [command, line] = host?.run(process.execPath, args) ?? [process.execPath, args];
  const child = spawn(command, line, { stdio: ["ignore", "inherit", "inherit", "ipc"] });
  const kill = () => void child.kill("SIGKILL");
  scope.onTestFinished(kill);

  const calls: { resolve(result: never): void; reject(error: Error): void }[] = [];
  const answer = <Result>() => new Promise<Result>((resolve, reject) => calls.push({ resolve, reject }));
  child.on("message", ({ call, result }: { call: number; result: never }) => calls[call]?.resolve(result));
  child.on("exit", (code, signal) => {
    for (const { reject } of calls) reject(new Error(`${name}'s process ended with ${code ?? signal}`));
  });

  function ask<Result>(command: string, ...args: unknown[]): Promise<Result> {
    child.send({ call: calls.length, command, args });
    return answer<Result>();
  }

  const look = () => ask<RemoteSight>("look");
  const move = (part: Hand | "head", position: Vec3) => ask<void>("move", part, position);
  return {
    ...(await answer<{ id: string; joinStartedMs: number }>()),
    name,
    kill,
    look,
    move,
    release: (hand: Hand) => ask<Outcome>("release", hand),
    say: (text: string) => ask<Verdict>("say", text),
    /** Hands the peer over to a bot. */
    work: () => ask<void>("work"),
    /** Stops the whole process for that long, as a device's sleep does. */
    async sleep(forMs: number): Promise<void> {
      child.kill("SIGSTOP");
      await delay(forMs);
      child.kill("SIGCONT");
    },
    /** Waits until what this peer sees passes the assertions. */
    sees: <Found>(check: (sight: RemoteSight) => Found) => poll(async () => check(await look())),
    /** Returns the id of what was taken. */
    take: (hand: Hand, idOrKind: string, grip = 0) =>
      poll(async () => {
        const { entities } = (await look()).view;
        const position = entities.find(({ id, kind }) => id === idOrKind || kind === idOrKind)?.grips[grip];
        if (!position) throw new Error(`${name} sees no ${idOrKind}`);
        await move(hand, position);
        const outcome = await ask<Outcome>("grab", hand);
        expect(outcome).toMatchObject({ ok: true });
        return outcome.ok ? outcome.entity : "";
      }),
  };
}

export const namesIn = (view: View): string[] => view.avatars.map(({ name }) => name).sort();

export const holdersIn = (view: View, entity: string): string[] | undefined =>
  view.entities
    .find(({ id }) => id === entity)
    ?.holders.map(({ peer }) => peer)
    .sort();

/** Waits until each sees all the others, and all have one state. */
export async function agree(...peers: RemotePeer[]): Promise<void> {
  await poll(async () => {
    const sights = await Promise.all(peers.map((peer) => peer.look()));
    expect(new Set(sights.map(({ digest }) => digest)).size).toBe(1);
    expect(sights.map(({ view }) => view.avatars.length)).toEqual(peers.map(() => peers.length - 1));
  });
}

/** The mover takes a step, so that no pose sent earlier can pass for the new one. */
export async function seesMove(watcher: RemotePeer, mover: RemotePeer): Promise<void> {
  const to = add((await mover.look()).body.head.position, [0.5, 0, 0]);
  await mover.move("head", to);
  await watcher.sees(({ view }) => {
    const head = view.avatars.find(({ id }) => id === mover.id)?.head.position;
    expect(head && distance(head, to)).toBeLessThan(0.01);
  });
}

export const seeEachOtherMove = (a: RemotePeer, b: RemotePeer) => Promise.all([seesMove(a, b), seesMove(b, a)]);

/** Waits until both ends say so. */
export async function linkIs(a: RemotePeer, b: RemotePeer, state: LinkState): Promise<void> {
  const stateAt = async (from: RemotePeer, to: RemotePeer) =>
    (await from.look()).network.links.find(({ peer }) => peer === to.id)?.state;
  await poll(async () => expect([await stateAt(a, b), await stateAt(b, a)]).toEqual([state, state]));
}
