import { cp, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { parseLink, SIGNALLING_META } from "../peer/transport/link.ts";
import { BUILT_PAGE, requireBuiltPage } from "./built-page.ts";
import { contentSecurityPolicy } from "./headers.ts";

const CHARSET = /<meta charset[^>]*>/;

/** Copies the built page, and writes into it its signalling server and its policy, since a static host sends neither. */
export async function writeStaticPage(folder: string, server: string): Promise<void> {
  const signalling = signallingAt(server);
  requireBuiltPage();
  await refuseOtherFiles(folder);
  const elements = [
    `<meta http-equiv="Content-Security-Policy" content="${contentSecurityPolicy(new URL(signalling).origin)}" />`,
    `<meta name="${SIGNALLING_META}" content="${signalling}" />`,
    '<meta name="referrer" content="no-referrer" />',
  ];
  // A host that prefers compressed copies would serve the pages as they were before this change.
  await cp(BUILT_PAGE, folder, { recursive: true, filter: (path) => !/\.html(\.\w+)?$/.test(path) });
  for (const name of ["index.html", "check.html"]) {
    const page = await readFile(join(BUILT_PAGE, name), "utf8");
    await writeFile(
      join(folder, name),
      page.replace(CHARSET, (charset) => [charset, ...elements].join("\n    ")),
    );
  }
  console.log(`The page is in ${folder}. It signals through ${signalling}`);
}

function signallingAt(server: string): string {
  if (/^https?:\/\/[\w.:[\]-]+(\/[\w.~%/-]*)?$/.test(server) && URL.canParse(server)) {
    return parseLink(server.endsWith("/") ? server : `${server}/`).signalling;
  }
  throw new Error(`"${server}" is not a server's address. One looks like https://joinery.example.org/`);
}

async function refuseOtherFiles(folder: string): Promise<void> {
  const names = await readdir(folder).catch((): string[] => []);
  if (!names.includes("index.html")) return;
  if ((await readFile(join(folder, "index.html"), "utf8")).includes(SIGNALLING_META)) return;
  throw new Error(`${folder} has another site's index.html. Choose a folder of its own for the page.`);
}
