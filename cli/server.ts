import type { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { createServer as createHttpsServer } from "node:https";
import type { AddressInfo, Socket } from "node:net";
import { networkInterfaces } from "node:os";
import { limits } from "../peer/limits.ts";
import { bracketed } from "../server/addresses.ts";
import { Rooms } from "../server/rooms.ts";
import { SiteKey } from "../server/site-key.ts";
import { BUILT_PAGE } from "./built-page.ts";
import { readCredentials, watchExpiry } from "./certificate.ts";
import { IceService, type IceSettings } from "./ice.ts";
import { certificateFor } from "./lan-certificate.ts";
import { serveOwnPages } from "./own-pages.ts";
import { routes } from "./routes.ts";
import type { ServedScene } from "./served-scenes.ts";
import { type ServerLimits, SignallingServer } from "./signalling-server.ts";
import { visitorAddresses } from "./visitor-address.ts";

const LOOPBACK = "127.0.0.1";
export interface ServerOptions extends IceSettings {
  /** 0, the default, takes any free port. */
  port?: number;
  /** By default loopback for HTTP, and every IPv4 interface for HTTPS. */
  host?: string;
  /** Serves HTTPS with a certificate of its own making. */
  lan?: boolean;
  /** The paths of a certificate chain and its key, with which to serve HTTPS. */
  cert?: string;
  key?: string;
  /** The URL of a Redis through which to share rooms with other servers. */
  redis?: string;
  /** Passes on data for peers who have no direct link. True by default. */
  forwarding?: boolean;
  /** Needed to be the first in a room. */
  siteKey?: string;
  /** Proxies whose X-Forwarded-For is believed. */
  trustProxy?: string[];
  socketsPerAddress?: number;
  roomsPerAddress?: number;
  pageDirectory?: string;
  /** A folder of the user's own pages, to serve in place of Joinery's. */
  root?: string;
  /** Offered beside the built-in ones. */
  scenes?: ServedScene[];
  /** In place of the usual ones. */
  limits?: Partial<ServerLimits & Record<"stunRequestsPerSecond", number>>;
  log?(line: string): void;
}

export interface RunningServer {
  port: number;
  /** The page's address on this machine, ending in a slash. */
  url: string;
  /** The page's addresses for other devices. Empty without `lan`. */
  lanUrls: string[];
  /** With `lan`, the certificate that a device can install. */
  authority: X509Certificate | undefined;
  close(): Promise<void>;
}

/** Serves the built page and signalling on one port, so that one acceptance of the certificate covers both. */
export async function startServer(options: ServerOptions = {}): Promise<RunningServer> {
  const { port = 0, lan = false, cert, key, pageDirectory = BUILT_PAGE, scenes = [], log = () => {} } = options;
  const { forwarding = true, trustProxy, socketsPerAddress, roomsPerAddress } = options;
  const siteKey = options.siteKey === undefined ? undefined : new SiteKey(options.siteKey);
  const addressOf = visitorAddresses({ trustProxy, isStrict: Boolean(socketsPerAddress ?? roomsPerAddress), log });
  const ownPages = options.root === undefined ? undefined : await serveOwnPages(options.root);
  const ice = new IceService(options);
  const addresses = lan ? lanAddresses() : [];
  const given = cert || key ? await readCredentials(cert, key) : undefined;
  const own = lan && !given ? await certificateFor([LOOPBACK, ...addresses]) : undefined;
  const credentials = given ?? own;
  const { host = credentials ? "0.0.0.0" : LOOPBACK } = options;
  const redis = options.redis
    ? await (await import("../server/redis-bridge.ts")).connectRedis(options.redis, log)
    : undefined;

  const serverLimits = {
    ...limits,
    socketsPerAddress: socketsPerAddress ?? limits.socketsPerAddress,
    roomsPerAddress: roomsPerAddress ?? limits.roomsPerAddress,
    ...options.limits,
  };
  const rooms = new Rooms(serverLimits.peers, redis);
  const signalling = new SignallingServer(
    { rooms, ice, siteKey, limits: serverLimits, forwards: forwarding },
    addressOf,
  );
  const respond = routes({
    pageDirectory,
    ownPages,
    scenes,
    signalling,
    ice,
    redis,
    hasRealCertificate: given !== undefined,
    authority: own?.authority,
  });
  const server = credentials ? createHttpsServer(credentials, respond) : createHttpServer(respond);
  // The rest is for loading the page, and for telling the one too many why it is refused.
  server.maxConnections = 2 * limits.serverSockets;
  server.on("upgrade", (request, socket, head) => signalling.upgrade(request, socket, head));
  const sockets = new Set<Socket>();
  server.on("connection", (socket: Socket) => {
    sockets.add(socket);
    socket.on("close", () => sockets.delete(socket));
  });

  await once(server.listen(port, host), "listening").catch(async (cause: NodeJS.ErrnoException) => {
    await redis?.close();
    throw new Error(listenFailure(host, port, cause), { cause });
  });

  const listening = server.address() as AddressInfo;
  await ice.start({ address: listening.address, port }, serverLimits.stunRequestsPerSecond, log);
  const stopWatching = given && watchExpiry(given, log);

  const bound = listening.port;
  const urlAt = (name: string) => `${credentials ? "https" : "http"}://${bracketed(name)}:${bound}/`;
  return {
    port: bound,
    url: urlAt([LOOPBACK, "0.0.0.0", "::"].includes(host) ? "localhost" : host),
    lanUrls: addresses.map(urlAt),
    authority: own?.authority,
    async close() {
      stopWatching?.();
      const closed = new Promise((resolve) => server.close(resolve));
      for (const socket of sockets) socket.destroy();
      await Promise.all([closed, ice.close(), redis?.close()]);
    },
  };
}

function lanAddresses(): string[] {
  const isHomeNetwork = (address: string) => Number(address.startsWith("192.168."));
  return Object.values(networkInterfaces())
    .flatMap((entries) => entries ?? [])
    .filter(({ family, internal }) => family === "IPv4" && !internal)
    .map(({ address }) => address)
    .sort((a, b) => isHomeNetwork(b) - isHomeNetwork(a));
}

function listenFailure(host: string, port: number, error: NodeJS.ErrnoException): string {
  if (error.code === "EADDRINUSE") return `Port ${port} is already in use. Choose another with --port.`;
  if (error.code === "EACCES") return `This user may not listen on port ${port}. Choose one above 1023 with --port.`;
  if (error.code === "EADDRNOTAVAIL" || error.code === "ENOTFOUND") return `${host} is not an address of this machine.`;
  return `Cannot listen on port ${port}: ${error.message}`;
}
