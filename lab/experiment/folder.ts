import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import {
  EVENTS_FILE,
  eventSchema,
  NO_PROGRESS,
  type Progress,
  progressAfter,
  RECORDING_FILE,
  type SentPiece,
  type StudyEvent,
} from "../../assembly/experiment/protocol.ts";
import { limits } from "../../peer/limits.ts";
import { DESIGN_FORMAT, type Design, designSchema } from "./design.ts";

const DESIGN_FILE = "experiment.json";
const WITHDRAWN_FILE = "withdrawn";

/** An experiment's folder: its design, and a folder for each participant. Whatever is written is on disk on return. */
export class ExperimentFolder {
  constructor(readonly path: string) {}

  readDesign(): Design | undefined {
    const file = join(this.path, DESIGN_FILE);
    if (!existsSync(file)) return undefined;
    const json = jsonIn(readFileSync(file, "utf8"));
    if (v.is(v.object({ format: v.pipe(v.number(), v.gtValue(DESIGN_FORMAT)) }), json))
      throw new Error(`${file} is from a newer Joinery: update to open it`);
    const parsed = v.safeParse(designSchema, json);
    if (!parsed.success) throw new Error(`${file} is damaged, at ${v.getDotPath(parsed.issues[0]) ?? "its start"}`);
    return parsed.output;
  }

  /** It holds every participant's link, so only its owner may read it. */
  writeDesign(design: Design): void {
    const file = join(this.path, DESIGN_FILE);
    mkdirSync(this.path, { recursive: true });
    writeFileSync(`${file}.new`, `${JSON.stringify(design, null, 2)}\n`, { mode: 0o600, flush: true });
    renameSync(`${file}.new`, file);
  }

  /** Oldest first. A line that a crash cut short is left out. */
  eventsOf(id: string): StudyEvent[] {
    if (existsSync(join(this.path, id, WITHDRAWN_FILE))) return [{ type: "withdrew" }];
    const lines = this.#filesOf(id, EVENTS_FILE).flatMap((file) =>
      readFileSync(join(this.path, id, file), "utf8").split("\n"),
    );
    return lines.map(jsonIn).filter((json) => v.is(eventSchema, json));
  }

  progressOf(id: string): Progress {
    return this.eventsOf(id).reduce(progressAfter, NO_PROGRESS);
  }

  /** Oldest first. A reload begins another part. */
  recordingsOf(id: string): { run: number; part: string; path: string }[] {
    return this.#filesOf(id, RECORDING_FILE).map((file) => {
      const [, run, part = ""] = RECORDING_FILE.exec(file) ?? [];
      return { run: Number(run), part, path: join(this.path, id, file) };
    });
  }

  /** Appends what the file lacks of a piece. After a crash, one may come twice, or before those that it follows. */
  append(id: string, { file, offset, bytes, keptFrom }: SentPiece): "stored" | "too soon" | "left out" {
    const sizeOf = (name: string): number => statSync(join(this.path, id, name), { throwIfNoEntry: false })?.size ?? 0;
    const used = this.#filesOf(id, /./).reduce((sum, name) => sum + sizeOf(name), 0);
    const [size, content] = [sizeOf(file), Buffer.from(bytes, "base64")];
    if (keptFrom > size || used + content.length > limits.participantBytes) return "left out";
    if (offset > size) return "too soon";
    mkdirSync(join(this.path, id), { recursive: true });
    appendFileSync(join(this.path, id, file), content.subarray(size - offset), { flush: true });
    return "stored";
  }

  /** Their partners' recordings show them too, so those go as well. It may be done again, after a crash. */
  withdraw(id: string, partners: string[]): void {
    mkdirSync(join(this.path, id), { recursive: true });
    writeFileSync(join(this.path, id, WITHDRAWN_FILE), "", { flush: true });
    for (const file of this.#filesOf(id, /./))
      if (file !== WITHDRAWN_FILE) rmSync(join(this.path, id, file), { recursive: true });
    for (const partner of partners) for (const { path } of this.recordingsOf(partner)) rmSync(path);
  }

  #filesOf(id: string, pattern: RegExp): string[] {
    const folder = join(this.path, id);
    return existsSync(folder)
      ? readdirSync(folder)
          .filter((name) => pattern.test(name))
          .sort()
      : [];
  }
}

function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
