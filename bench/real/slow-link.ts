import { execFile, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import type { Network } from "../../modules/emulation/networks.ts";
import { type TestHost, testNetwork } from "../../tests/support/namespaces.ts";
import type { Defer } from "./cast.ts";

const ETHERNET_HEADER_BYTES = 14;
const STARTING_MS = 5_000;

const ip = (line: string) => promisify(execFile)("ip", line.split(" "));

/** Two hosts in network namespaces, with every packet between them delayed, reordered and lost by wirefilter. */
export async function hostsApart(defer: Defer, network: Required<Pick<Network, "delayMs" | "jitterMs" | "loss">>) {
  const { switchNamespace, addHost } = await testNetwork({
    onTestFinished: (finish) => defer(finish as () => unknown),
    skip: (reason?: unknown): never => {
      throw new Error(`this section ${reason}`);
    },
  });
  const [near, far] = [await addHost(), await addHost()];
  for (const line of [
    "link add name slow up type bridge",
    "tuntap add inner mode tap",
    "tuntap add outer mode tap",
    `link set ${far.switchPort} master slow`,
    "link set inner master slow up",
    "link set outer master lan up",
  ]) {
    await ip(`-n ${switchNamespace} ${line}`);
  }

  const folder = await mkdtemp(join(tmpdir(), "joinery-"));
  defer(() => rm(folder, { recursive: true, force: true }));
  const socket = join(folder, "hub");
  // Both programs stop when their input closes, so it is a pipe that stays open.
  const start = (...line: string[]): void => {
    const child = spawn("ip", ["netns", "exec", switchNamespace, ...line], { stdio: ["pipe", "ignore", "inherit"] });
    defer(() => child.kill("SIGKILL"));
  };
  start("vde_switch", "--hub", "--tap", "inner", "--sock", socket);
  for (let waitedMs = 0; !existsSync(join(socket, "ctl")); waitedMs += 50) {
    if (waitedMs > STARTING_MS) throw new Error("this section needs Debian's vde-switch and vde-wirefilter");
    await setTimeout(50);
  }
  const faults = ["--delay", `${network.delayMs}+${network.jitterMs}`, "--loss", `${100 * network.loss}`, "--nofifo"];
  start("wirefilter", "-v", `${socket}:tap://outer`, ...faults);
  return { near, far };
}

/** Every IP packet that the host has sent, as the kernel counted them. */
export async function sentBy({ namespace }: TestHost): Promise<{ packets: number; bytes: number }> {
  const { stdout } = await ip(`-n ${namespace} -json -statistics link show eth0`);
  const [{ stats64 }]: [{ stats64: { tx: { packets: number; bytes: number } } }] = JSON.parse(stdout);
  return { packets: stats64.tx.packets, bytes: stats64.tx.bytes - ETHERNET_HEADER_BYTES * stats64.tx.packets };
}
