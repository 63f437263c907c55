import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { DOMParser, parseHTML } from "linkedom";
import { report } from "../../cli/report.ts";
import { temporaryFolder } from "./programs.ts";

/** Saves each input as 1.json, 2.json and so on, in a folder of their own. */
export function saved(...inputs: (object | string | Uint8Array)[]) {
  const folder = temporaryFolder();
  const files = inputs.map((input, index) => {
    const file = join(folder, `${index + 1}.json`);
    writeFileSync(file, typeof input === "string" || input instanceof Uint8Array ? input : JSON.stringify(input));
    return file;
  });
  return { folder, files, out: join(folder, "report") };
}

/** Runs `joinery report` on these, and reads back what it wrote. */
export async function reportOn(...inputs: Parameters<typeof saved>) {
  const { files, out } = saved(...inputs);
  await report(files, { out });
  const text = (name: string) => readFileSync(join(out, name), "utf8");
  const { document: page } = parseHTML(text("report.html"));
  return {
    out,
    page,
    text,
    plots: readdirSync(join(out, "plots")),
    csv: (name: string): Record<string, string>[] => parse(text(`${name}.csv`), { columns: true }),
    json: (name: string) => JSON.parse(text(`${name}.json`)),
    /** The cells of the first row in the page with this heading. */
    row: (heading: string) =>
      [...page.querySelectorAll("tr")]
        .map((row) => [...row.children].map((cell) => cell.textContent))
        .find(([first]) => first === heading)
        ?.slice(1),
    wordsIn(plot: string) {
      const svg = new DOMParser().parseFromString(text(`plots/${plot}.svg`), "image/svg+xml");
      return [...svg.querySelectorAll("text")].map((node) => node.textContent);
    },
  };
}
