import { isIP } from "node:net";
import { isIceUrl } from "../peer/transport/signalling-frames.ts";
import { bracketed, isLoopback, unbracketed } from "./addresses.ts";
import type { TransportAddress } from "./stun-message.ts";
import { type StunServer, startStunServer } from "./stun-server.ts";

const STANDARD_PORT = 3478;

export interface BuiltInStun extends StunServer {
  /** Its address for a visitor whose request had this `Host` header, unless they could not reach it. */
  urlFor(host: string | undefined): string | undefined;
}

const browsersAllow = (port: number): boolean => port >= 1_024 || [53, 80, 443].includes(port);

/** Reads `3478`, `203.0.113.7:3478` or `[::]:3478`. A port alone is on every IPv4 interface. */
export function parseStunListen(text: string): TransportAddress {
  const [, host = "0.0.0.0", digits] = /^(?:([\d.]+|\[.+\]):)?(\d+)$/.exec(text) ?? [];
  const [address, port] = [unbracketed(host), Number(digits)];
  if (!isIP(address) || !(port <= 65_535)) {
    throw new Error(`--stun-listen takes a port, an address and port such as 0.0.0.0:3478, or no. "${text}" is none.`);
  }
  if (port !== 0 && !browsersAllow(port)) {
    throw new Error(`Browsers refuse STUN on port ${port}. Give --stun-listen 53, 80, 443 or a port above 1023.`);
  }
  return { address, port };
}

/** The page's own address and port number, so that two servers on one machine never want the same. 0 is any. */
export function besidePage({ address, port }: TransportAddress): TransportAddress {
  return { address, port: port === 0 || browsersAllow(port) ? port : STANDARD_PORT };
}

/** Undefined, with the reason logged, if the port cannot be opened: people can work without it. */
export async function startBuiltInStun(
  at: TransportAddress,
  requestsPerSecond: number,
  log: (line: string) => void,
): Promise<BuiltInStun | undefined> {
  const server = await startStunServer(at, requestsPerSecond).catch((error: NodeJS.ErrnoException) => {
    log(
      `STUN is off, since UDP port ${at.port} of ${at.address} cannot be opened: ${whyNot(error)}. People on ` +
        "different networks will get no direct link. Choose another place with --stun-listen.",
    );
  });
  if (!server) return undefined;

  let hasWarned = false;
  return {
    ...server,
    urlFor(host = "") {
      if (!URL.canParse(`http://${host}`)) return undefined;
      const { hostname } = new URL(`http://${host}`);
      const url = `stun:${hostname}:${server.port}`;
      // Peers drop a whole frame for one bad address, and the TURN servers with it.
      if (!isIceUrl(url, "stun")) return undefined;
      if (!isLoopback(server.address) || isLoopback(hostname)) return url;
      if (!hasWarned) {
        log(
          `Visitors come through a proxy, and cannot reach STUN at ${bracketed(server.address)}:${server.port}. ` +
            `For direct links between networks, add --stun-listen ${STANDARD_PORT} and open that UDP port.`,
        );
      }
      hasWarned = true;
      return undefined;
    },
  };
}

function whyNot({ code, message }: NodeJS.ErrnoException): string {
  if (code === "EADDRINUSE") return "another program has it";
  if (code === "EACCES") return "this user may not listen there";
  return code === "EADDRNOTAVAIL" ? "that is not an address of this machine" : message;
}
