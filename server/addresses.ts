import { BlockList, isIP, isIPv6 } from "node:net";

function subnets(...ranges: string[]): (address: string) => boolean {
  const familyOf = (address: string) => (isIPv6(address) ? "ipv6" : "ipv4");
  const list = new BlockList();
  for (const [network = "", prefix] of ranges.map((range) => range.split("/"))) {
    list.addSubnet(network, Number(prefix), familyOf(network));
  }
  return (address) => isIP(address) !== 0 && list.check(address, familyOf(address));
}

const LOOPBACK = ["127.0.0.0/8", "::1/128"];
const isLoopbackAddress = subnets(...LOOPBACK);

/** Whether the internet has no route to this IP address. */
export const isPrivate = subnets(
  ...LOOPBACK,
  ...["10.0.0.0/8", "100.64.0.0/10", "169.254.0.0/16", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7", "fe80::/10"],
);

/** Whether this name or address means, to every machine, that machine itself. */
export const isLoopback = (host: string): boolean =>
  /(^|\.)localhost$/.test(host) || isLoopbackAddress(unbracketed(host));

/** As a URL spells it. */
export const bracketed = (host: string): string => (isIPv6(host) ? `[${host}]` : host);

/** As a socket takes it. */
export const unbracketed = (host: string): string => host.replace(/^\[(.*)\]$/, "$1");
