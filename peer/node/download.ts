import { once } from "node:events";
import { get as httpGet, type IncomingMessage } from "node:http";
import { get as httpsGet } from "node:https";

const SILENCE_MS = 8_000;
const MOST_REDIRECTS = 3;

/** The body, cut short once it is past `mostBytes`. Node's `fetch` cannot be given a certificate to trust. */
export async function download(url: URL, ca: string[] | undefined, mostBytes: number): Promise<Buffer> {
  return (await fetchResource(url, ca, mostBytes)).body;
}

export interface Resource {
  /** After any redirects. */
  url: URL;
  status: number | undefined;
  body: Buffer;
}

/** As `download`, with where the body came from. */
export async function fetchResource(
  url: URL,
  ca: string[] | undefined,
  mostBytes: number,
  redirects = 0,
): Promise<Resource> {
  const get = url.protocol === "https:" ? httpsGet : httpGet;
  const request = get(url, { ca, agent: false, timeout: SILENCE_MS });
  request.on("timeout", () => request.destroy(new Error(`${url.host} stopped answering`)));
  const [response] = (await once(request, "response")) as [IncomingMessage];
  // From here on a failure shows on the response as well.
  request.on("error", () => {});
  const { location } = response.headers;
  if (location && redirects < MOST_REDIRECTS) {
    response.destroy();
    return fetchResource(new URL(location, url), ca, mostBytes, redirects + 1);
  }
  const pieces: Buffer[] = [];
  let length = 0;
  for await (const piece of response) {
    pieces.push(piece);
    length += piece.length;
    if (length > mostBytes) break;
  }
  return { url, status: response.statusCode, body: Buffer.concat(pieces) };
}
