import { readdir, realpath } from "node:fs/promises";
import type { RequestListener } from "node:http";
import { isAbsolute, join, relative, sep } from "node:path";
import send from "send";

const FOLDER_FAULTS: Record<string, string> = {
  ENOENT: "there is no such folder",
  ENOTDIR: "it is a file. Give the folder that holds it",
  EACCES: "this user may not read it",
};

/** Serves the files in a folder as they are on disk at each request, but for dotfiles and links that lead out of it. */
export async function serveOwnPages(folder: string): Promise<RequestListener> {
  await readdir(folder).catch((cause: NodeJS.ErrnoException) => {
    throw new Error(`Cannot serve "${folder}": ${FOLDER_FAULTS[cause.code ?? ""] ?? cause.message}.`, { cause });
  });

  return async (request, response) => {
    const refuse = (status: number, text: string): void => {
      response.writeHead(status, { "Content-Type": "text/plain" }).end(`${text}\n`);
    };
    if (request.method !== "GET" && request.method !== "HEAD") {
      response.setHeader("Allow", "GET, HEAD");
      return refuse(405, "Only GET and HEAD are answered");
    }
    const [path = ""] = request.url?.split("?") ?? [];
    if (!(await isInside(folder, path))) return refuse(404, "Not found");
    // With no age allowed, a browser asks again on each load, and so sees each edit.
    send(request, path, { root: folder, dotfiles: "ignore", maxAge: 0 }).pipe(response);
  };
}

/** `send` refuses `..`, but follows symbolic links wherever they lead. */
async function isInside(folder: string, path: string): Promise<boolean> {
  try {
    const file = join(folder, decodeURIComponent(path), path.endsWith("/") ? "index.html" : "");
    const within = relative(await realpath(folder), await realpath(file));
    return within.split(sep)[0] !== ".." && !isAbsolute(within);
  } catch {
    return false;
  }
}
