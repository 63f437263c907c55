import { type Node, parseTree } from "jsonc-parser";
import { limits } from "../limits.ts";
import type { ReadBeside } from "../models/pack.ts";
import { decodeText, lineAt, parseLooseJson, TextFileError } from "../text-file.ts";
import { examineScene, readScene, type Scene } from "../world/scene.ts";
import { isObject } from "./form.ts";
import { collect, type Mistake, type Path, SceneError, wordsFor } from "./mistakes.ts";
import { gatherModels } from "./models.ts";
import { checkWorkability } from "./workability.ts";

const MISTAKES_SHOWN = 100;

export interface OpenedScene {
  scene: Scene;
  /** What looks wrong but stops nothing, each with its line. */
  warnings: string[];
}

/** Opens a scene file as someone saved it. Throws a `SceneError` that gives every mistake as `name:line: …`. */
export async function openSceneFile(name: string, bytes: Uint8Array, readBeside: ReadBeside): Promise<OpenedScene> {
  const { text, json } = parse(name, bytes);
  const { mistakes, outline } = examineScene(json);
  const gathered = await gatherModels(outline, readBeside);
  const all = [...mistakes, ...collect((note) => checkWorkability(outline, note)), ...gathered.mistakes];
  if (all.length > 0 || !isObject(json)) throw new SceneError(withLines(name, text, all).join("\n"));
  const { $schema: _forEditors, ...file } = json;
  return { scene: readScene(file, gathered.models), warnings: withLines(name, text, gathered.warnings) };
}

function parse(name: string, bytes: Uint8Array): { text: string; json: unknown } {
  try {
    if (bytes.length > limits.sceneBytes)
      throw new TextFileError(`it is too large: the limit for a scene file is ${limits.sceneBytes / 2 ** 20} MB`);
    const text = decodeText(bytes);
    return { text, json: composed(parseLooseJson(text)) };
  } catch (error) {
    if (!(error instanceof TextFileError)) throw error;
    throw new SceneError(`${name}${error.line ? `:${error.line}` : ""}: ${error.message}`);
  }
}

/** An accented letter can be saved as one character or two. This makes it one. */
function composed(value: unknown): unknown {
  if (typeof value === "string") return value.normalize();
  if (Array.isArray(value)) return value.map(composed);
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key.normalize(), composed(inner)]));
}

function withLines(name: string, text: string, mistakes: Mistake[]): string[] {
  const tree = parseTree(text, [], { allowTrailingComma: true });
  const lines = mistakes
    .slice(0, MISTAKES_SHOWN)
    .map((mistake) => ({ mistake, offset: tree ? offsetOf(tree, mistake.path) : 0 }))
    .sort((a, b) => a.offset - b.offset)
    .map(({ mistake, offset }) => `${name}:${lineAt(text, offset)}: ${wordsFor(mistake)}`);
  const unshown = mistakes.length - lines.length;
  return unshown > 0 ? [...lines, `${name}: and ${unshown} more`] : lines;
}

/** Of what the path names, or of the nearest thing round it that is there. */
function offsetOf(node: Node, [step, ...rest]: Path): number {
  const named = node.type === "object" && node.children?.find((each) => each.children?.[0]?.value.normalize() === step);
  if (named && rest.length === 0) return named.offset;
  const inner = named ? named.children?.[1] : node.type === "array" && node.children?.[Number(step)];
  return inner ? offsetOf(inner, rest) : node.offset;
}
