import { fetchResource, type Resource } from "../../peer/node/download.ts";
import { signallingNamedIn } from "../../peer/node/static-page.ts";
import { parseLink } from "../../peer/transport/link.ts";
import { isLoopback } from "../../server/addresses.ts";
import { AFRAME_SCRIPT_PATH } from "../routes.ts";
import type { CertificateCheck } from "./certificate.ts";
import { causeOf, type Finding, findingsAbout, type Report } from "./finding.ts";

/** All that is looked for is at the top. */
const MOST_BYTES = 100_000;
const { ok, note, fault } = findingsAbout("page");

/** Resolves to the signalling address that the page would use, if there is a page. */
export async function checkPage(site: URL, certificates: CertificateCheck, report: Report): Promise<URL | undefined> {
  if (!(await certificates.passes(site))) return undefined;
  // The address may be an invitation, whose code does not belong in output that gets passed around.
  const address = new URL(site.pathname, site.origin);
  const page = await fetchResource(address, certificates.ca, MOST_BYTES).catch((error: unknown) => {
    report(fault(`${address} cannot be fetched (${causeOf(error)}). ${remedyFor(causeOf(error), address)}`));
  });
  if (!page || !(await certificates.passes(page.url))) return undefined;

  const html = page.body.toString();
  if (page.status !== 200 || !html.includes("<title>Joinery")) {
    // With --root the pages are the host's own, and the server is known by the script that it offers.
    if (await isScript(new URL(AFRAME_SCRIPT_PATH, page.url), certificates.ca)) {
      const beside = new URL(parseLink(page.url.href).signalling);
      const missing = note(`${page.url} answers with status ${page.status}. With --root, it needs an index.html.`);
      report(page.status === 200 ? judgeAddresses(page.url, beside) : missing);
      return beside;
    }
    const what = page.status === 200 ? "a page that is not Joinery's" : `status ${page.status}`;
    report(fault(`${page.url} answers with ${what}. Check the path, and that any proxy leads to a running server.`));
    return undefined;
  }
  const signalling = new URL(signallingNamedIn(html) ?? parseLink(page.url.href).signalling);
  report((await scriptFault(page, certificates.ca)) ?? judgeAddresses(page.url, signalling));
  return signalling;
}

function remedyFor(cause: string, { protocol, host }: URL): string {
  if (cause === "ENOTFOUND" || cause === "EAI_AGAIN") return "Check the name's spelling, and its DNS record.";
  if (cause === "ECONNRESET" && protocol === "http:") return `If it serves HTTPS, try https://${host}/`;
  return "Check that the server is running, that --host lets others in, and that its TCP port is open.";
}

async function scriptFault({ url, body }: Resource, ca: string[] | undefined): Promise<Finding | undefined> {
  const source = /<script[^>]* src="([^"]+)"/.exec(body.toString())?.[1];
  const canFetch = source !== undefined && URL.canParse(source, url.href);
  if (canFetch && (await isScript(new URL(source, url), ca))) return undefined;
  return fault(`${url} lacks its script. End the address with a slash, and serve the page's whole folder.`);
}

async function isScript(url: URL, ca: string[] | undefined): Promise<boolean> {
  const script = await fetchResource(url, ca, 1).catch(() => undefined);
  // Some hosts answer for a missing file with the page.
  return script?.status === 200 && script.body.length > 0 && !script.body.toString().startsWith("<");
}

function judgeAddresses(page: URL, signalling: URL): Finding {
  if (isLoopback(page.hostname)) return note(`${page} loads, but this address works on this machine alone.`);
  if (page.protocol === "http:") {
    return fault(
      `${page} is not HTTPS, so no browser can join a room. Use --lan, --cert or a proxy with a certificate.`,
    );
  }
  if (signalling.protocol === "ws:" || isLoopback(signalling.hostname)) {
    return fault(
      `${page} names ${signalling}, which visitors' browsers cannot use. Run \`joinery static\` again, with the ` +
        "server's public https address as --server.",
    );
  }
  return ok(`${page} loads.`);
}
