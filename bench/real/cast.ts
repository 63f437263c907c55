import { spawn } from "node:child_process";
import { fileURLToPath } from "node:url";
import type { TestHost } from "../../tests/support/namespaces.ts";
import type { Commands } from "./actor.ts";

const ACTOR = fileURLToPath(new URL("actor.js", import.meta.url));

/** Runs `finish` when the scope ends. */
export type Defer = (finish: () => unknown) => void;

/** Whatever `work` defers is undone afterwards, last first, even if it fails or is interrupted. */
export async function scoped<Result>(work: (defer: Defer) => Promise<Result>): Promise<Result> {
  const deferred: (() => unknown)[] = [];
  const interrupted = new Promise<never>((_, reject) => {
    const stop = (): void => reject(new Error("interrupted"));
    process.on("SIGINT", stop);
    deferred.push(() => process.off("SIGINT", stop));
  });
  try {
    return await Promise.race([work((finish) => deferred.push(finish)), interrupted]);
  } finally {
    for (const finish of deferred.reverse()) await finish();
  }
}

export type Actor = <Name extends keyof Commands>(
  name: Name,
  ...args: Parameters<Commands[Name]>
) => Promise<Awaited<ReturnType<Commands[Name]>>>;

/** Starts a process for peers, on this machine or in a host's network namespace. */
export function startActor(defer: Defer, host?: TestHost): Actor {
  const [command, line] = host?.run(process.execPath, [ACTOR]) ?? [process.execPath, [ACTOR]];
  const child = spawn(command, line, { stdio: ["ignore", "inherit", "inherit", "ipc"] });
  defer(() => child.kill("SIGKILL"));
  const calls: { resolve(result: never): void; reject(error: Error): void }[] = [];
  const failAll = (error: Error): void => {
    for (const { reject } of calls) reject(error);
  };
  child.on("message", ({ call, result, failure }: { call: number; result: never; failure?: string }) =>
    failure ? calls[call]?.reject(new Error(failure)) : calls[call]?.resolve(result),
  );
  child.on("error", failAll);
  child.on("exit", (code, signal) => failAll(new Error(`a peer's process ended with ${code ?? signal}`)));
  return (name, ...args) =>
    new Promise((resolve, reject) => child.send({ call: calls.push({ resolve, reject }) - 1, name, args }));
}
