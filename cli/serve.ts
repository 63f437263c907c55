import { existsSync } from "node:fs";
import { join } from "node:path";
import { renderUnicodeCompact } from "uqr";
import { keptCertificatePaths } from "../lab/kept-certificate.ts";
import { interrupted } from "./interrupted.ts";
import { BUILT_PAGE, startServer } from "./server.ts";

export async function serve(options: { port: number; lan?: boolean }): Promise<void> {
  if (!existsSync(join(BUILT_PAGE, "index.html"))) throw new Error("The page is not built. Run `npm run build` first.");
  const server = await startServer(options);
  const stopped = interrupted();
  console.log(`Joinery is at ${server.url}`);
  console.log(options.lan ? lanDirections(server.lanUrls) : "For a headset or another computer, add --lan.");
  await stopped;
  await server.close();
}

function lanDirections(urls: string[]): string {
  const [likeliest] = urls;
  if (!likeliest) return "This machine is on no network, so no other device can reach it.";
  return [
    `On a headset or another computer on this network, open ${urls.join(" or ")}`,
    renderUnicodeCompact(likeliest, { border: 2 }),
    "The browser will warn that the certificate is self-signed: choose Advanced, then Proceed.",
    `The certificate is kept in ${keptCertificatePaths().certificate}`,
  ].join("\n\n");
}
