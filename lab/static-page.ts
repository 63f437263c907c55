import { once } from "node:events";
import { get as httpGet, type IncomingMessage } from "node:http";
import { get as httpsGet } from "node:https";
import { SIGNALLING_META } from "../peer/transport/link.ts";

const PATIENCE_MS = 8_000;
const MOST_REDIRECTS = 3;
/** The element is at the top of the page. */
const MOST_CHARACTERS = 100_000;
const NAMING = new RegExp(`<meta name="${SIGNALLING_META}" content="(wss?://[^"]+)"`);

/** The signalling address that `joinery static` wrote into the page at `link`, if that page can be had and has one. */
export async function signallingNamedByPage(link: string, ca: string[] | undefined): Promise<string | undefined> {
  const named = NAMING.exec(await readPage(new URL(link), ca).catch(() => ""))?.[1];
  return named && URL.canParse(named) ? named : undefined;
}

/** Node's `fetch` cannot be given a certificate to trust. */
async function readPage(url: URL, ca: string[] | undefined, redirects = 0): Promise<string> {
  const get = url.protocol === "https:" ? httpsGet : httpGet;
  const request = get(url, { ca, agent: false, signal: AbortSignal.timeout(PATIENCE_MS) });
  const [response] = (await once(request, "response")) as [IncomingMessage];
  // From here on a failure shows on the response as well.
  request.on("error", () => {});
  const { location } = response.headers;
  if (location && redirects < MOST_REDIRECTS) {
    response.destroy();
    return readPage(new URL(location, url), ca, redirects + 1);
  }
  let page = "";
  for await (const text of response.setEncoding("utf8")) {
    page += text;
    if (page.length > MOST_CHARACTERS) break;
  }
  return page;
}
