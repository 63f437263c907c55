import type { X509Certificate } from "node:crypto";
import type { RequestListener, ServerResponse } from "node:http";
import sirv from "sirv";
import { SERVED_SCENES_PATH, servedScenePath } from "../peer/transport/link.ts";
import type { Bridge } from "../server/rooms.ts";
import { BUILT_SCRIPT } from "./built-page.ts";
import { setSecurityHeaders } from "./headers.ts";
import type { IceService } from "./ice.ts";
import type { ServedScene } from "./served-scenes.ts";
import type { SignallingServer } from "./signalling-server.ts";

/** Beside the page, with `--lan`. */
export const AUTHORITY_PATH = "certificate.crt";
export const AFRAME_SCRIPT_PATH = "joinery-aframe.js";

interface Site {
  pageDirectory: string;
  /** Takes the place of the page and its scenes. */
  ownPages: RequestListener | undefined;
  scenes: ServedScene[];
  signalling: SignallingServer;
  ice: IceService;
  redis: Bridge | undefined;
  hasRealCertificate: boolean;
  authority: X509Certificate | undefined;
}

interface ServedFile {
  type: string;
  body: Uint8Array | string;
}

/** Answers every plain HTTP request: the server's health, its scenes, certificate and script, and otherwise the page. */
export function routes(site: Site): RequestListener {
  const { pageDirectory, ownPages, scenes, hasRealCertificate, authority } = site;
  const page = ownPages ?? serveBuilt(pageDirectory);
  const script = serveBuilt(BUILT_SCRIPT);
  const files = new Map<string, ServedFile>();
  // This type is what makes Safari offer to install it.
  if (authority) files.set(AUTHORITY_PATH, { type: "application/x-x509-ca-cert", body: authority.raw });
  return (request, response) => {
    const [path = ""] = request.url?.split("?") ?? [];
    const file = files.get(path.slice(1)) ?? (ownPages ? undefined : sceneFileAt(path.slice(1), scenes));
    const content = path === `/${AFRAME_SCRIPT_PATH}` ? "script" : ownPages ? "ownPages" : "page";
    const isDecoder = content === "page" && /^\/assets\/ktx2-worker-[\w-]+\.js$/.test(path);
    setSecurityHeaders(request, response, isDecoder ? "decoder" : content, hasRealCertificate);
    if (path === "/health") reportHealth(response, site);
    else if (file) sendFile(response, file);
    else if (content === "script") script(request, response);
    else page(request, response);
  };
}

function sceneFileAt(path: string, scenes: ServedScene[]): ServedFile | undefined {
  if (path === SERVED_SCENES_PATH)
    return { type: "application/json", body: JSON.stringify(scenes.map(({ bytes: _bytes, ...about }) => about)) };
  const scene = scenes.find(({ name }) => servedScenePath(name) === path);
  return scene && { type: "application/octet-stream", body: scene.bytes };
}

function sendFile(response: ServerResponse, { type, body }: ServedFile): void {
  const headers = { "Content-Type": type, "Content-Length": Buffer.byteLength(body), "Cache-Control": "no-store" };
  response.writeHead(200, headers).end(body);
}

function reportHealth(response: ServerResponse, { signalling, ice, redis }: Site): void {
  const ok = redis?.isConnected ?? true;
  const health = {
    ok,
    redis: redis ? (ok ? "connected" : "unreachable") : "unused",
    sockets: signalling.socketCount,
    forwarding: signalling.options.forwards ? signalling.forwarding : "off",
    ...ice.health,
    dropped: signalling.dropped,
  };
  response.writeHead(ok ? 200 : 503, { "Content-Type": "application/json", "Cache-Control": "no-store" });
  response.end(`${JSON.stringify(health)}\n`);
}

function serveBuilt(directory: string): RequestListener {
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
