import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { promisify } from "node:util";
import { cannotRun, needProgram, type Skipper } from "./services.ts";
import type { Scope } from "./waiting.ts";

/** A machine of its own, as far as the network can tell. */
export interface TestHost {
  address: string;
  namespace: string;
  /** This host's port on the bridge, in the switch's namespace: the place to put delay or loss. */
  switchPort: string;
  /** The command that runs a program on this host, as arguments for `start` or `spawn`. */
  run(program: string, args: string[]): [string, string[]];
}

const ip = (line: string, ...rest: string[]) => promisify(execFile)("ip", [...line.split(" "), ...rest]);

// Dropping on arrival is silent, as a real outage is. Dropping on the way out would give the sender an error.
const FIREWALL = `
add table ip faults;
add set ip faults cut { type ipv4_addr; };
add chain ip faults input { type filter hook input priority 0; };
add rule ip faults input ip saddr @cut drop`;

/**
 * Hosts on one bridge, each in a network namespace, all removed when the test ends. The bridge has a namespace too, so
 * nothing joins them to the real network and their addresses mean nothing outside. Needs root on Linux.
 */
export async function testNetwork(context: Scope & Skipper) {
  needProgram(context, "ip", "iproute2");
  needProgram(context, "nft", "nftables");
  const prefix = `joinery-${randomBytes(3).toString("hex")}`;
  const hosts: TestHost[] = [];

  async function addNamespace(name: string): Promise<string> {
    const namespace = `${prefix}-${name}`;
    await ip(`netns add ${namespace}`);
    context.onTestFinished(async () => void (await ip(`netns delete ${namespace}`)));
    return namespace;
  }

  const switchNamespace = await addNamespace("switch").catch(({ stderr }) =>
    cannotRun(context, `cannot make a network namespace, which takes root on Linux: ${stderr}`),
  );
  await ip(`-n ${switchNamespace} link add name lan up type bridge`);
  const nft = (host: TestHost, commands: string) => ip(`netns exec ${host.namespace} nft`, commands);

  async function cut(a: TestHost, b: TestHost): Promise<void> {
    await nft(a, `add element ip faults cut { ${b.address} }`);
    await nft(b, `add element ip faults cut { ${a.address} }`);
  }

  return {
    switchNamespace,
    cut,

    async addHost(): Promise<TestHost> {
      const number = hosts.length + 1;
      const namespace = `${prefix}-${number}`;
      const host: TestHost = {
        address: `10.77.0.${number}`,
        namespace,
        switchPort: `port${number}`,
        run: (program, args) => ["ip", ["netns", "exec", namespace, program, ...args]],
      };
      hosts.push(host);
      await addNamespace(`${number}`);
      await ip(`-n ${switchNamespace} link add ${host.switchPort} type veth peer name eth0 netns ${namespace}`);
      await ip(`-n ${switchNamespace} link set ${host.switchPort} master lan up`);
      // An IPv6 link-local address would be a way round the firewall.
      await ip(`-n ${namespace} link set eth0 addrgenmode none`);
      await ip(`-n ${namespace} address add ${host.address}/24 dev eth0`);
      for (const device of ["lo", "eth0"]) await ip(`-n ${namespace} link set ${device} up`);
      await nft(host, FIREWALL);
      return host;
    },

    async isolate(host: TestHost): Promise<void> {
      for (const other of hosts) if (other !== host) await cut(host, other);
    },

    async heal(): Promise<void> {
      await Promise.all(hosts.map((host) => nft(host, "flush set ip faults cut")));
    },
  };
}
