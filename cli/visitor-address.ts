import type { IncomingMessage } from "node:http";
import ipaddr from "ipaddr.js";
import proxyAddress from "proxy-addr";
import { isPrivate } from "../server/addresses.ts";

interface ProxySettings {
  /** Addresses or subnets, or `loopback`, whose X-Forwarded-For is believed. */
  trustProxy?: string[];
  /** The host has chosen a limit for each address. */
  isStrict: boolean;
  log(line: string): void;
}

/** Returns a function that gives the address that a visitor is counted under, or undefined if that cannot be told. */
export function visitorAddresses({ trustProxy = [], isStrict, log }: ProxySettings) {
  let isTrusted: (address: string, hop: number) => boolean;
  try {
    isTrusted = proxyAddress.compile(trustProxy);
  } catch (cause) {
    throw new Error("--trust-proxy takes addresses or subnets, such as 127.0.0.1 or 10.0.0.0/8.", { cause });
  }
  let hasWarned = false;
  return (request: IncomingMessage): string | undefined => {
    // A socket that has already been reset has no address, and is about to close.
    if (request.socket.remoteAddress === undefined) return undefined;
    const nearest = plain(request.socket.remoteAddress);
    const seemsProxied = trustProxy.length === 0 && "x-forwarded-for" in request.headers && isPrivate(nearest);
    if (seemsProxied && !hasWarned)
      log(
        `${nearest} seems to be a proxy. Add --trust-proxy ${nearest}, so that its visitors' addresses can be limited.`,
      );
    hasWarned ||= seemsProxied;
    // Otherwise all who come through the proxy would share one address's limits.
    return seemsProxied && !isStrict ? undefined : networkOf(proxyAddress(request, isTrusted));
  };
}

const plain = (address: string): string => (ipaddr.isValid(address) ? ipaddr.process(address).toString() : address);

/** One household has a whole /64 of IPv6. Some proxies add the visitor's port. */
function networkOf(given: string): string {
  const address = plain(given.replace(/^\[(.*)\](:\d+)?$|^([\d.]+):\d+$/, "$1$3"));
  return ipaddr.IPv6.isValid(address) ? ipaddr.IPv6.networkAddressFromCIDR(`${address}/64`).toString() : address;
}
