import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { promisify } from "node:util";
import { cannotRun, needProgram, type Skipper } from "./services.ts";
import type { Scope } from "./waiting.ts";

/** A machine of its own, as far as the network can tell. */
export interface TestHost {
  address: string;
  namespace: string;
  /** This host's port on its bridge, in the namespace of its switch or router: the place to put delay or loss. */
  switchPort: string;
  /** The command that runs a program on this host, as arguments for `start` or `spawn`. */
  run(program: string, args: string[]): [string, string[]];
}

const ip = (line: string, ...rest: string[]) => promisify(execFile)("ip", [...line.split(" "), ...rest]);
const nft = (namespace: string, commands: string) => ip(`netns exec ${namespace} nft`, commands);
const setForwarding = (namespace: string, isOn: boolean) =>
  ip(`netns exec ${namespace} sh -c`, `echo ${Number(isOn)} > /proc/sys/net/ipv4/ip_forward`);

// Dropping on arrival is silent, as a real outage is. Dropping on the way out would give the sender an error.
const FIREWALL = `
add table ip faults;
add set ip faults cut { type ipv4_addr; };
add chain ip faults input { type filter hook input priority 0; };
add rule ip faults input ip saddr @cut drop`;

const PACKETS = {
  multicast: "ip daddr 224.0.0.0/4",
  // The first bit of a DNS header's flags marks an answer.
  "mDNS answers": "udp dport 5353 @th,80,1 1",
  "the server's STUN": "udp sport 443",
};

/** From now on, such packets never reach the host. */
export async function dropAt({ namespace }: TestHost, packets: keyof typeof PACKETS): Promise<void> {
  await nft(namespace, `add rule ip faults input ${PACKETS[packets]} drop`);
}

/** How each kind of router translates addresses, and what it lets out. */
const ROUTERS = {
  ordinary: { translation: "masquerade", allowed: "" },
  // Each destination sees a different port, so the one that STUN reports is of no use to a peer.
  symmetric: { translation: "masquerade fully-random", allowed: "" },
  "TCP 443 only": { translation: "masquerade", allowed: "tcp dport 443" },
};
export type RouterKind = keyof typeof ROUTERS;

const routerRules = (kind: RouterKind) => `
add table ip router;
add chain ip router leaving { type nat hook postrouting priority 100; };
add rule ip router leaving oifname eth0 ${ROUTERS[kind].translation};
add chain ip router arriving { type filter hook input priority 0; };
add rule ip router arriving iifname eth0 drop;
add chain ip router passing { type filter hook forward priority 0; policy drop; };
add rule ip router passing ct state established,related accept;
add rule ip router passing iifname lan oifname lan accept;
add rule ip router passing iifname lan ${ROUTERS[kind].allowed} accept`;

/** The last byte of a bridge's own address. */
const GATEWAY = 254;

/** Skips the test unless this user can make network namespaces, which takes root on Linux. */
export async function needNamespaces(context: Skipper): Promise<void> {
  needProgram(context, "ip", "iproute2");
  needProgram(context, "nft", "nftables");
  const namespace = newName();
  await ip(`netns add ${namespace}`).catch(({ stderr }) =>
    cannotRun(context, `cannot make a network namespace, which takes root on Linux: ${stderr}`),
  );
  await ip(`netns delete ${namespace}`);
}

const newName = () => `joinery-${randomBytes(4).toString("hex")}`;

async function addNamespace(scope: Scope): Promise<string> {
  const namespace = newName();
  await ip(`netns add ${namespace}`);
  scope.onTestFinished(async () => void (await ip(`netns delete ${namespace}`)));
  await ip(`-n ${namespace} link set lo up`);
  return namespace;
}

/** A bridge in that namespace, and the hosts plugged into it. `prefix` is the first three bytes of their addresses. */
async function addSubnet(scope: Scope, bridgeNamespace: string, prefix: string) {
  await ip(`-n ${bridgeNamespace} link add name lan up type bridge mcast_snooping 0`);
  await ip(`-n ${bridgeNamespace} address add ${prefix}.${GATEWAY}/24 dev lan`);
  const hosts: TestHost[] = [];
  let leases = 0;

  const addDefaultRoute = ({ namespace }: TestHost) => ip(`-n ${namespace} route add default via ${prefix}.${GATEWAY}`);

  return {
    hosts,

    async addHost({ hasDefaultRoute = true } = {}): Promise<TestHost> {
      const number = ++leases;
      const namespace = await addNamespace(scope);
      const host: TestHost = {
        address: `${prefix}.${number}`,
        namespace,
        switchPort: `port${number}`,
        run: (program, args) => ["ip", ["netns", "exec", namespace, program, ...args]],
      };
      await ip(`-n ${bridgeNamespace} link add ${host.switchPort} type veth peer name eth0 netns ${namespace}`);
      await ip(`-n ${bridgeNamespace} link set ${host.switchPort} master lan up`);
      // An IPv6 link-local address would be a way round the firewall.
      await ip(`-n ${namespace} link set eth0 addrgenmode none`);
      await ip(`-n ${namespace} address add ${host.address}/24 dev eth0`);
      await ip(`-n ${namespace} link set eth0 up`);
      if (hasDefaultRoute) await addDefaultRoute(host);
      await nft(namespace, FIREWALL);
      hosts.push(host);
      return host;
    },

    /** As on joining another Wi-Fi network: the host's open sockets go dead, and nothing tells either end. */
    async changeAddress(host: TestHost): Promise<void> {
      await ip(`-n ${host.namespace} address flush dev eth0`);
      host.address = `${prefix}.${++leases}`;
      await ip(`-n ${host.namespace} address add ${host.address}/24 dev eth0`);
      await addDefaultRoute(host);
    },
  };
}

/**
 * Hosts and routers on one bridge, each in a network namespace, all removed when the test ends. The bridge has a
 * namespace too, so nothing joins them to the real network and their addresses mean nothing outside.
 */
export async function testNetwork(context: Scope & Skipper) {
  await needNamespaces(context);
  const switchNamespace = await addNamespace(context);
  // Whatever is sent to a private address ends here in silence, as it does on the internet.
  await setForwarding(switchNamespace, false);
  const { hosts, addHost } = await addSubnet(context, switchNamespace, "10.77.0");
  let routers = 0;

  async function cut(a: TestHost, b: TestHost): Promise<void> {
    await nft(a.namespace, `add element ip faults cut { ${b.address} }`);
    await nft(b.namespace, `add element ip faults cut { ${a.address} }`);
  }

  return {
    switchNamespace,
    addHost,
    cut,

    /** A router with a private network behind it. */
    async addRouter(kind: RouterKind) {
      const { namespace } = await addHost();
      await setForwarding(namespace, true);
      await nft(namespace, routerRules(kind));
      return addSubnet(context, namespace, `192.168.${++routers}`);
    },

    async isolate(host: TestHost): Promise<void> {
      for (const other of hosts) if (other !== host) await cut(host, other);
    },

    async heal(): Promise<void> {
      await Promise.all(hosts.map(({ namespace }) => nft(namespace, "flush set ip faults cut")));
    },
  };
}
