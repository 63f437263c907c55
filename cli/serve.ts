import type { X509Certificate } from "node:crypto";
import { renderUnicodeCompact } from "uqr";
import { keptCertificatePaths } from "../peer/node/kept-certificate.ts";
import { requireBuiltPage } from "./built-page.ts";
import { interrupted } from "./interrupted.ts";
import { AUTHORITY_PATH } from "./routes.ts";
import { type RunningServer, type ServerOptions, startServer } from "./server.ts";

export async function serve({ scene: files, ...options }: ServerOptions & { scene?: string[] }): Promise<void> {
  requireBuiltPage();
  const scenes = files ? await (await import("./served-scenes.ts")).loadServedScenes(files, console.error) : [];
  const server = await startServer({ ...options, scenes, log: console.error });
  const stopped = interrupted();
  console.log(options.root ? `The pages in ${options.root} are at ${server.url}` : `Joinery is at ${server.url}`);
  for (const { name, title } of scenes) console.log(`${title} is at ${server.url}?scene=${encodeURIComponent(name)}`);
  if (options.lan) console.log(lanDirections(server));
  else if (!options.cert && !options.host) console.log("For a headset or another computer, add --lan.");
  await stopped;
  await server.close();
}

function lanDirections({ lanUrls: urls, authority }: RunningServer): string {
  const [likeliest] = urls;
  if (!likeliest) return "This machine is on no network, so no other device can reach it.";
  return [
    `On a headset or another computer on this network, open ${urls.join(" or ")}`,
    renderUnicodeCompact(likeliest, { border: 2 }),
    "The browser will warn that the certificate is self-signed: choose Advanced, then Proceed.",
    iPhoneDirections(likeliest, authority),
    `The certificate is kept in ${keptCertificatePaths().certificate}`,
  ].join("\n\n");
}

function iPhoneDirections(url: string, authority: X509Certificate | undefined): string {
  if (!authority) {
    return (
      "An iPhone or iPad cannot install this certificate, which an earlier Joinery made. For one that it can, delete " +
      "the file below and start again. Other devices must then accept the new one."
    );
  }
  const name = authority.subject.replace("CN=", "");
  return [
    "An iPhone or iPad must install the certificate, which is valid for this machine's addresses only:",
    `  1. In Safari, open ${url}${AUTHORITY_PATH} and allow the download.`,
    "  2. In Settings, open Profile Downloaded. Install it if More Details shows this SHA-256 fingerprint:",
    `     ${authority.fingerprint256.replaceAll(":", " ")}`,
    `  3. In Settings > General > About > Certificate Trust Settings, turn on "${name}".`,
  ].join("\n");
}
