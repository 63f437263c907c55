import { SIGNALLING_META } from "../transport/link.ts";
import { download } from "./download.ts";

/** The element is at the top of the page. */
const MOST_BYTES = 100_000;
const NAMING = new RegExp(`<meta name="${SIGNALLING_META}" content="(wss?://[^"]+)"`);

/** The signalling address that `joinery static` wrote into the page at `link`, if that page can be had and has one. */
export async function signallingNamedByPage(link: string, ca: string[] | undefined): Promise<string | undefined> {
  return signallingNamedIn(await download(new URL(link), ca, MOST_BYTES).then(String, () => ""));
}

export function signallingNamedIn(html: string): string | undefined {
  const named = NAMING.exec(html)?.[1];
  return named && URL.canParse(named) ? named : undefined;
}
