import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { expect } from "vitest";
import { poll } from "./polling.ts";
import { type Scope, THIS_TEST } from "./waiting.ts";

export const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));
/** The command, as `npm run build` made it. */
export const JOINERY = join(CHECKOUT, "dist/node/joinery.js");

/** Removed when the test ends. */
export function temporaryFolder({ onTestFinished } = THIS_TEST): string {
  const folder = mkdtempSync(join(tmpdir(), "joinery-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export interface StartOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  scope?: Scope;
}

/** Starts a program, which is killed if it outlasts the test. */
export function start(command: string, args: string[], options: StartOptions = {}) {
  const child = spawn(command, args, { cwd: options.cwd ?? CHECKOUT, env: { ...process.env, ...options.env } });
  (options.scope ?? THIS_TEST).onTestFinished(() => void child.kill("SIGKILL"));
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  // Not on exit, when some of its output may be still unread.
  let hasEnded = false;
  const ended = once(child, "close").then(([code, signal]) => {
    hasEnded = true;
    return { status: code ?? signal, ...output };
  });

  return {
    ended,
    child,
    output,
    /** Resolves to the first text on stdout that matches. */
    async prints(pattern: RegExp): Promise<string> {
      await poll(() => hasEnded || expect(output.stdout, output.stderr).toMatch(pattern), 120_000);
      expect(output.stdout, output.stderr).toMatch(pattern);
      return pattern.exec(output.stdout)?.[0] ?? "";
    },
    interrupt() {
      child.kill("SIGINT");
      return ended;
    },
  };
}

/** Runs a program that must succeed, and returns its stdout. */
export async function succeed(command: string, args: string[], cwd?: string, scope?: Scope): Promise<string> {
  const { status, stdout, stderr } = await start(command, args, { cwd, scope }).ended;
  expect(status, `${command} ${args.join(" ")}\n${stdout}${stderr}`).toBe(0);
  return stdout;
}

export const joinery = (...args: string[]) => start(process.execPath, [JOINERY, ...args]);

/** Runs a module that has the built library's `connect`. */
export function script(source: string, scope?: Scope) {
  const imports = `import { connect } from "${pathToFileURL(join(CHECKOUT, "dist/node/index.js"))}";`;
  return start(process.execPath, ["--input-type=module", "--eval", `${imports}\n${source}`], { scope });
}

export async function expectRefusal(args: string[], message: RegExp, scope?: Scope): Promise<void> {
  const { status, stdout, stderr } = await start(process.execPath, [JOINERY, ...args], { scope }).ended;
  expect({ status, stdout }).toEqual({ status: 1, stdout: "" });
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at /m);
}
