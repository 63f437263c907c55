import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer as createHttpServer, type RequestListener, type ServerResponse } from "node:http";
import { createServer as createHttpsServer } from "node:https";
import { createRequire } from "node:module";
import { type AddressInfo, isIPv6, type Socket } from "node:net";
import { networkInterfaces } from "node:os";
import { dirname, join } from "node:path";
import sirv from "sirv";
import { limits } from "../peer/limits.ts";
import { SERVED_SCENES_PATH, servedScenePath } from "../peer/transport/link.ts";
import { certificateFor, readCredentials } from "./certificate.ts";
import { setSecurityHeaders } from "./headers.ts";
import { type IceSettings, iceIssuer } from "./ice.ts";
import { type Bridge, Rooms } from "./rooms.ts";
import { type ServerLimits, SignallingServer } from "./signalling-server.ts";

const LOOPBACK = "127.0.0.1";
/** Found through the package's own name, which holds from source and from the bundle alike. */
export const BUILT_PAGE = join(dirname(createRequire(import.meta.url).resolve("joinery-xr/package.json")), "dist/page");

export function requireBuiltPage(): void {
  if (!existsSync(join(BUILT_PAGE, "index.html"))) throw new Error("The page is not built. Run `npm run build` first.");
}

export interface ServedScene {
  name: string;
  title: string;
  bytes: Uint8Array;
}

export interface ServerOptions extends IceSettings {
  /** 0, the default, takes any free port. */
  port?: number;
  /** By default loopback for HTTP, and every IPv4 interface for HTTPS. */
  host?: string;
  /** Serves HTTPS with a self-signed certificate. */
  lan?: boolean;
  /** The paths of a certificate chain and its key, with which to serve HTTPS. */
  cert?: string;
  key?: string;
  /** The URL of a Redis through which to share rooms with other servers. */
  redis?: string;
  pageDirectory?: string;
  /** Offered beside the built-in ones. */
  scenes?: ServedScene[];
  /** In place of the usual ones. */
  limits?: Partial<ServerLimits>;
  log?(line: string): void;
}

export interface RunningServer {
  port: number;
  /** The page's address on this machine, ending in a slash. */
  url: string;
  /** The page's addresses for other devices. Empty without `lan`. */
  lanUrls: string[];
  close(): Promise<void>;
}

/** Serves the built page and signalling on one port, so that one acceptance of the certificate covers both. */
export async function startServer(options: ServerOptions = {}): Promise<RunningServer> {
  const { port = 0, lan = false, cert, key, pageDirectory = BUILT_PAGE, log = () => {} } = options;
  const ice = iceIssuer(options);
  const addresses = lan ? lanAddresses() : [];
  const given = cert || key ? await readCredentials(cert, key) : undefined;
  const credentials = given ?? (lan ? await certificateFor([LOOPBACK, ...addresses]) : undefined);
  const { host = credentials ? "0.0.0.0" : LOOPBACK } = options;
  const redis = options.redis ? await (await import("./redis-bridge.ts")).connectRedis(options.redis, log) : undefined;

  const serverLimits = { ...limits, ...options.limits };
  const signalling = new SignallingServer({ rooms: new Rooms(serverLimits.peers, redis), ice, limits: serverLimits });
  const page = servePage(pageDirectory);
  const sceneFiles = filesFor(options.scenes ?? []);
  const respond: RequestListener = (request, response) => {
    const [path = ""] = request.url?.split("?") ?? [];
    const sceneFile = sceneFiles.get(path.slice(1));
    setSecurityHeaders(request, response, given !== undefined);
    if (path === "/health") reportHealth(response, signalling, redis);
    else if (sceneFile) {
      const { type, body } = sceneFile;
      response
        .writeHead(200, {
          "Content-Type": type,
          "Content-Length": Buffer.byteLength(body),
          "Cache-Control": "no-store",
        })
        .end(body);
    } else page(request, response);
  };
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

  const bound = (server.address() as AddressInfo).port;
  const urlAt = (name: string) => `${credentials ? "https" : "http"}://${isIPv6(name) ? `[${name}]` : name}:${bound}/`;
  return {
    port: bound,
    url: urlAt([LOOPBACK, "0.0.0.0", "::"].includes(host) ? "localhost" : host),
    lanUrls: addresses.map(urlAt),
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      for (const socket of sockets) socket.destroy();
      await Promise.all([closed, redis?.close()]);
    },
  };
}

function filesFor(scenes: ServedScene[]): Map<string, { type: string; body: Uint8Array | string }> {
  const files = new Map<string, { type: string; body: Uint8Array | string }>(
    scenes.map(({ name, bytes }) => [servedScenePath(name), { type: "application/octet-stream", body: bytes }]),
  );
  const body = JSON.stringify(scenes.map(({ name, title }) => ({ name, title })));
  return files.set(SERVED_SCENES_PATH, { type: "application/json", body });
}

function reportHealth(response: ServerResponse, signalling: SignallingServer, redis: Bridge | undefined): void {
  const ok = redis?.isConnected ?? true;
  const health = {
    ok,
    redis: redis ? (ok ? "connected" : "unreachable") : "unused",
    sockets: signalling.socketCount,
    dropped: signalling.dropped,
  };
  response.writeHead(ok ? 200 : 503, { "Content-Type": "application/json", "Cache-Control": "no-store" });
  response.end(`${JSON.stringify(health)}\n`);
}

function servePage(directory: string): RequestListener {
  // `dev` looks on disk for each request. Without it, a rebuild under a running server crashes sirv.
  const files = sirv(directory, { dev: true, etag: true, brotli: true, gzip: true });
  return (request, response) => {
    // sirv throws on a backwards range, and the page asks for none.
    request.headers.range = undefined;
    files(request, response, () => {
      response.writeHead(404, { "Content-Type": "text/plain" }).end("Not found\n");
    });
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
