import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import type { TestContext } from "vitest";
import { start, temporaryFolder } from "./programs.ts";

export type Skipper = Pick<TestContext, "skip">;

/** Skips the test with the reason, except in `.ci/run`, where everything must run. */
export function cannotRun(context: Skipper, reason: string): never {
  if (process.env.JOINERY_SKIP_NOTHING) throw new Error(reason);
  return context.skip(reason);
}

export function needProgram(context: Skipper, program: string, debianPackage: string): void {
  if (spawnSync(program, ["--version"]).error) cannotRun(context, `needs ${program}, from Debian's ${debianPackage}`);
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** A Redis on loopback that keeps nothing on disk. */
export async function startRedis(scope: TestContext, wantedPort?: number) {
  needProgram(scope, "redis-server", "redis-server");
  const port = wantedPort ?? (await freePort());
  const flags = ["--bind", "127.0.0.1", "--port", `${port}`, "--save", ""];
  const redis = start("redis-server", flags, { cwd: temporaryFolder(scope), scope });
  await redis.prints(/Ready to accept connections/);
  return { port, url: `redis://127.0.0.1:${port}`, stop: redis.interrupt };
}
