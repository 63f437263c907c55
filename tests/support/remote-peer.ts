import { spawn } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import type { Body, Hand, Outcome, PeerStatus, View } from "../../peer/api.ts";
import type { Vec3 } from "../../peer/pose.ts";
import type { TransportStatus } from "../../peer/transport/status.ts";
import type { TestHost } from "./namespaces.ts";
import { type Scope, until } from "./waiting.ts";

const SCRIPT = fileURLToPath(new URL("remote-peer-process.js", import.meta.url));

export interface RemoteSight {
  view: View;
  body: Body;
  digest: string;
  status: PeerStatus;
  network: TransportStatus;
}

export type RemotePeer = Awaited<ReturnType<typeof remotePeer>>;

/** `connect()` in a process of its own, on this machine or on a test host. It is killed when the test ends. */
export async function remotePeer(scope: Scope, link: string, name: string, host?: TestHost) {
  const args = [SCRIPT, link, name];
  const [command, line] = host?.run(process.execPath, args) ?? [process.execPath, args];
  const child = spawn(command, line, { stdio: ["ignore", "inherit", "inherit", "ipc"] });
  const kill = () => void child.kill("SIGKILL");
  scope.onTestFinished(kill);

  const calls: { resolve(result: never): void; reject(error: Error): void }[] = [];
  const answer = <Result>() => new Promise<Result>((resolve, reject) => calls.push({ resolve, reject }));
  child.on("message", ({ call, result }: { call: number; result: never }) => calls[call].resolve(result));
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
    id: await answer<string>(),
    kill,
    look,
    move,
    release: (hand: Hand) => ask<Outcome>("release", hand),
    /** Waits until what this peer sees passes the assertions. */
    sees: <Found>(check: (sight: RemoteSight) => Found) => until(async () => check(await look())),
    /** Returns the id of what was taken. */
    take: (hand: Hand, idOrKind: string, grip = 0) =>
      until(async () => {
        const { entities } = (await look()).view;
        const entity = entities.find(({ id, kind }) => id === idOrKind || kind === idOrKind);
        if (!entity) throw new Error(`${name} sees no ${idOrKind}`);
        await move(hand, entity.grips[grip]);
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
