import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished } from "vitest";

export const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));

/** Removed when the test ends. */
export function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "joinery-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Starts a program, which is killed if it outlasts the test. */
export function start(command: string, args: string[], options: { cwd?: string; env?: NodeJS.ProcessEnv } = {}) {
  const child = spawn(command, args, { cwd: options.cwd ?? CHECKOUT, env: { ...process.env, ...options.env } });
  onTestFinished(() => void child.kill("SIGKILL"));
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  const ended = once(child, "close").then(([code, signal]) => ({ status: code ?? signal, ...output }));

  return {
    ended,
    child,
    output,
    /** Resolves to the first text on stdout that matches. */
    async prints(pattern: RegExp): Promise<string> {
      const isSettled = () => pattern.test(output.stdout) || child.exitCode !== null;
      await expect.poll(isSettled, { timeout: 120_000 }).toBe(true);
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
export async function succeed(command: string, args: string[], cwd?: string): Promise<string> {
  const { status, stdout, stderr } = await start(command, args, { cwd }).ended;
  expect(status, `${command} ${args.join(" ")}\n${stdout}${stderr}`).toBe(0);
  return stdout;
}
