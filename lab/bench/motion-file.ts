import { readFile } from "node:fs/promises";
import { parse as parsePath } from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { type Info, parse } from "csv-parse/sync";
import { limits } from "../../peer/limits.ts";
import { type Pose, type Quat, unit } from "../../peer/math.ts";
import { BODY_PARTS, type BodyPart, type Motion, type Posture, postureOf } from "./motion.ts";

const COLUMNS = [
  "t",
  ...BODY_PARTS.flatMap((part) => ["x", "y", "z", "qx", "qy", "qz", "qw"].map((of) => `${part}_${of}`)),
];
const SHORTEST_MS = 1_000;
/** A longer gap is a second take, or a time that is not in milliseconds. */
const LONGEST_GAP_MS = 5_000;
const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

/** Throws an error that names the file, the line and the cause. */
export async function readMotion(path: string): Promise<Motion> {
  const bytes = await readFile(path).catch((cause: NodeJS.ErrnoException) => {
    const reasons: Record<string, string> = { ENOENT: "there is no such file", EISDIR: "it is a folder" };
    throw new Error(`cannot read ${path}: ${reasons[cause.code ?? ""] ?? cause.message}`, { cause });
  });
  try {
    return { name: parsePath(path).name, postures: parsePostures(legacyHookDecode(bytes)) };
  } catch (cause) {
    throw new Error(`${path}: ${cause instanceof Error ? cause.message : cause}`, { cause });
  }
}

export function parsePostures(text: string): Posture[] {
  const lines = text.split(/\r\n?|\n/);
  // A spreadsheet may put a title above the header, and separates cells as its language does.
  const headerAt = lines.findIndex((line) => /head_x/i.test(line));
  if (headerAt < 0) throw new Error(`no line is a header. A recording is CSV with the columns ${COLUMNS.join(", ")}`);
  const delimiter = /[,;\t|]/.exec(lines[headerAt] ?? "")?.[0] ?? ",";
  const rows: { cells: string[]; line: number }[] = [];
  parse(lines.join("\n"), {
    delimiter,
    from_line: headerAt + 1,
    trim: true,
    relax_column_count: true,
    skip_records_with_empty_values: true,
    on_record: (cells: string[], { lines: line }: Info) => void rows.push({ cells, line }),
  });

  const header = rows.shift()?.cells.map((cell) => cell.toLowerCase()) ?? [];
  for (const column of COLUMNS) {
    const count = header.filter((name) => name === column).length;
    if (count !== 1) throw new Error(`line ${headerAt + 1}: the column ${column} is ${count ? "repeated" : "missing"}`);
  }
  const postures: Posture[] = [];
  for (const { cells, line } of rows) {
    const fail = (cause: string): never => {
      throw new Error(`line ${line}: ${cause}`);
    };
    if (cells.slice(header.length).some(Boolean)) fail(`there are ${cells.length} cells for ${header.length} columns`);
    const posture = readPosture((column) => cells[header.indexOf(column)], delimiter !== ",", fail);
    const gapMs = posture.atMs - (postures.at(-1) ?? posture).atMs;
    if (gapMs < 0) fail(`t goes back, from ${postures.at(-1)?.atMs} to ${posture.atMs}`);
    if (gapMs > LONGEST_GAP_MS) fail(`t jumps by ${gapMs} ms, and the limit is ${LONGEST_GAP_MS}`);
    if (gapMs === 0) postures.pop();
    postures.push(posture);
  }
  if (postures.length === 0) throw new Error("there are no rows under the header");
  const startMs = postures[0]?.atMs ?? 0;
  const lengthMs = (postures.at(-1)?.atMs ?? 0) - startMs;
  if (lengthMs < SHORTEST_MS)
    throw new Error(`it lasts ${lengthMs} ms, and needs ${SHORTEST_MS}: t is in milliseconds`);
  return postures.map((posture) => ({ ...posture, atMs: posture.atMs - startMs }));
}

function readPosture(
  cellOf: (column: string) => string | undefined,
  hasDecimalCommas: boolean,
  fail: (cause: string) => never,
): Posture {
  const number = (column: string): number => {
    const cell = cellOf(column) || fail(`${column} is empty`);
    const plain = (hasDecimalCommas ? cell.replace(",", ".") : cell).replace("−", "-");
    return NUMBER.test(plain) && Number.isFinite(+plain)
      ? +plain
      : fail(`${column} is "${cell}", which is not a number`);
  };
  const metres = (column: string): number =>
    Math.abs(number(column)) <= limits.coordinateMetres
      ? number(column)
      : fail(`${column} is ${number(column)}, and the limit is ${limits.coordinateMetres} m`);
  const poseOf = (part: BodyPart): Pose => {
    const turn: Quat = [number(`${part}_qx`), number(`${part}_qy`), number(`${part}_qz`), number(`${part}_qw`)];
    const size = Math.hypot(...turn);
    if (Math.abs(size - 1) > 0.05) fail(`the quaternion of ${part} has length ${size.toFixed(2)}, and should have 1`);
    return { position: [metres(`${part}_x`), metres(`${part}_y`), metres(`${part}_z`)], orientation: unit(turn) };
  };
  return postureOf(number("t"), poseOf);
}
