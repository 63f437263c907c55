import { once } from "node:events";
import { createServer as createHttpServer, type RequestListener } from "node:http";
import { createServer as createHttpsServer } from "node:https";
import { createRequire } from "node:module";
import type { AddressInfo, Socket } from "node:net";
import { networkInterfaces } from "node:os";
import { dirname, join } from "node:path";
import sirv from "sirv";
import { certificateFor } from "./certificate.ts";
import { createSignallingServer } from "./signalling-server.ts";

const LOOPBACK = "127.0.0.1";
/** Found through the package's own name, which holds from source and from the bundle alike. */
export const BUILT_PAGE = join(dirname(createRequire(import.meta.url).resolve("joinery-xr/package.json")), "dist/page");

export interface ServerOptions {
  /** 0, the default, takes any free port. */
  port?: number;
  /** Serves HTTPS on every interface, in place of HTTP on loopback. */
  lan?: boolean;
  pageDirectory?: string;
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
  const { port = 0, lan = false, pageDirectory = BUILT_PAGE } = options;
  const addresses = lan ? lanAddresses() : [];
  const page = servePage(pageDirectory);
  const server = lan ? createHttpsServer(await certificateFor([LOOPBACK, ...addresses]), page) : createHttpServer(page);

  const signalling = createSignallingServer();
  server.on("upgrade", (request, socket, head) => {
    signalling.handleUpgrade(request, socket, head, (client) => signalling.emit("connection", client, request));
  });
  const sockets = new Set<Socket>();
  server.on("connection", (socket: Socket) => {
    sockets.add(socket);
    socket.on("close", () => sockets.delete(socket));
  });

  await once(server.listen(port, lan ? "0.0.0.0" : LOOPBACK), "listening").catch((cause: NodeJS.ErrnoException) => {
    throw new Error(listenFailure(port, cause), { cause });
  });

  const bound = (server.address() as AddressInfo).port;
  const urlAt = (host: string) => `${lan ? "https" : "http"}://${host}:${bound}/`;
  return {
    port: bound,
    url: urlAt("localhost"),
    lanUrls: addresses.map(urlAt),
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        for (const socket of sockets) socket.destroy();
      }),
  };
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

function listenFailure(port: number, error: NodeJS.ErrnoException): string {
  if (error.code === "EADDRINUSE") return `Port ${port} is already in use. Choose another with --port.`;
  if (error.code === "EACCES") return `This user may not listen on port ${port}. Choose one above 1023 with --port.`;
  return `Cannot listen on port ${port}: ${error.message}`;
}
