import type { RequestListener, ServerResponse } from "node:http";
import sirv from "sirv";
import { SERVED_SCENES_PATH, servedScenePath } from "../peer/transport/link.ts";
import type { Bridge } from "../server/rooms.ts";
import { setSecurityHeaders } from "./headers.ts";
import type { ServedScene } from "./served-scenes.ts";
import type { SignallingServer } from "./signalling-server.ts";

interface Site {
  pageDirectory: string;
  scenes: ServedScene[];
  signalling: SignallingServer;
  redis: Bridge | undefined;
  hasRealCertificate: boolean;
}

interface SceneFile {
  type: string;
  body: Uint8Array | string;
}

/** Answers every plain HTTP request: the server's health, its own scenes, and otherwise the page. */
export function routes({ pageDirectory, scenes, signalling, redis, hasRealCertificate }: Site): RequestListener {
  const page = servePage(pageDirectory);
  const sceneFiles = sceneFilesByPath(scenes);
  return (request, response) => {
    const [path = ""] = request.url?.split("?") ?? [];
    const sceneFile = sceneFiles.get(path.slice(1));
    setSecurityHeaders(request, response, hasRealCertificate);
    if (path === "/health") reportHealth(response, signalling, redis);
    else if (sceneFile) sendSceneFile(response, sceneFile);
    else page(request, response);
  };
}

function sceneFilesByPath(scenes: ServedScene[]): Map<string, SceneFile> {
  const files = new Map<string, SceneFile>(
    scenes.map(({ name, bytes }) => [servedScenePath(name), { type: "application/octet-stream", body: bytes }]),
  );
  const body = JSON.stringify(scenes.map(({ name, title }) => ({ name, title })));
  return files.set(SERVED_SCENES_PATH, { type: "application/json", body });
}

function sendSceneFile(response: ServerResponse, { type, body }: SceneFile): void {
  const headers = { "Content-Type": type, "Content-Length": Buffer.byteLength(body), "Cache-Control": "no-store" };
  response.writeHead(200, headers).end(body);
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
