import { renderUnicodeCompact } from "uqr";
import { keptCertificatePaths } from "../lab/kept-certificate.ts";
import { requireBuiltPage } from "./built-page.ts";
import { interrupted } from "./interrupted.ts";
import { type ServerOptions, startServer } from "./server.ts";

export async function serve({ scene: files, ...options }: ServerOptions & { scene?: string[] }): Promise<void> {
  requireBuiltPage();
  const scenes = files ? await (await import("./served-scenes.ts")).loadServedScenes(files) : [];
  const server = await startServer({ ...options, scenes, log: console.error });
  const stopped = interrupted();
  console.log(`Joinery is at ${server.url}`);
  for (const { name, title } of scenes) console.log(`${title} is at ${server.url}?scene=${encodeURIComponent(name)}`);
  if (options.lan) console.log(lanDirections(server.lanUrls));
  else if (!options.cert && !options.host) console.log("For a headset or another computer, add --lan.");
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
