import { mkdir, mkdtemp, readdir, readFile, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { stringify } from "csv-stringify/sync";
import { causeOf } from "../file-fault.ts";
import { pageOf } from "./page.ts";
import type { Cell, DataTable, Report } from "./report.ts";

const PAGE = "report.html";
const PLOTS = "plots";

/** Writes every file or none, and never over one of `sources`. Returns the page's path. */
export async function writeReport(report: Report, folder: string, sources: string[] = []): Promise<string> {
  const files = new Map([[PAGE, pageOf(report)], ...report.data.flatMap(dataFiles)]);
  for (const { name, svg } of report.sections.flatMap(({ figures = [] }) => figures)) {
    files.set(join(PLOTS, `${name}.svg`), `${svg}\n`);
  }
  try {
    await refuseToReplace([...files.keys()], folder, sources);
    await writeTogether(files, folder);
  } catch (error) {
    throw new Error(`cannot write the report to ${folder}: ${causeOf(error)}`, { cause: error });
  }
  return join(folder, PAGE);
}

/** A spreadsheet would run text that starts like a formula, so that gets an apostrophe. Numbers do not. */
const asText = (cell: Cell): Cell =>
  typeof cell === "string" && /^([\t\r]|\s*[=+\-@＝＋－＠])/.test(cell) ? `'${cell}` : cell;

/** Without the noise that arithmetic leaves in the last digits. */
const tidied = (cell: Cell): Cell => {
  if (typeof cell !== "number" || Number.isInteger(cell)) return cell;
  return Number.isFinite(cell) ? Number(cell.toPrecision(12)) : null;
};

function dataFiles({ name, columns, rows }: DataTable): [string, string][] {
  const cells = rows.map((row) => row.map(tidied));
  const records = cells.map((row) => JSON.stringify(Object.fromEntries(columns.map((key, at) => [key, row[at]]))));
  return [
    [
      `${name}.csv`,
      stringify(
        [columns, ...cells].map((row) => row.map(asText)),
        { quoted_match: /[;\t\r]/ },
      ),
    ],
    [`${name}.json`, `[\n${records.join(",\n")}\n]\n`],
  ];
}

async function refuseToReplace(names: string[], folder: string, sources: string[]): Promise<void> {
  const read = await Promise.all(sources.map((source) => realpath(source).catch(() => source)));
  for (const path of names.map((name) => join(folder, name))) {
    const found = await stat(path).catch(() => undefined);
    if (found?.isDirectory()) throw new Error(`${path} is a folder`);
    if (found && read.includes(await realpath(path)))
      throw new Error(`it would replace ${path}, which it is made from`);
  }
}

async function writeTogether(files: Map<string, string>, folder: string): Promise<void> {
  if (folder === "") throw new Error("the folder has no name");
  const made = await mkdir(join(folder, PLOTS), { recursive: true });
  let draft: string | undefined;
  try {
    draft = await mkdtemp(join(folder, ".draft-"));
    await mkdir(join(draft, PLOTS));
    for (const [name, content] of files) await writeFile(join(draft, name), content);
    await removeEarlierPlots(join(folder, PLOTS));
    // The page goes last, once all that it speaks of is there.
    for (const name of [...files.keys()].reverse()) await rename(join(draft, name), join(folder, name));
  } catch (error) {
    if (made) await rm(made, { recursive: true, force: true });
    throw error;
  } finally {
    if (draft) await rm(draft, { recursive: true, force: true });
  }
}

/** An earlier report's would pass for this one's. Anything else in the folder is someone's own. */
async function removeEarlierPlots(folder: string): Promise<void> {
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (!entry.isFile() || !entry.name.endsWith(".svg")) continue;
    const path = join(folder, entry.name);
    if (/^<svg [^>]*class="joinery-plot"/.test(await readFile(path, "utf8"))) await rm(path);
  }
}
