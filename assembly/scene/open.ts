import { type Node, parseTree } from "jsonc-parser";
import { MODEL_FILE, type ReadBeside, STEP_FILE } from "../../modules/assets/model-file.ts";
import { decodeText, lineAt, parseLooseJson, TextFileError } from "../../modules/assets/text-file.ts";
import { limits } from "../../peer/limits.ts";
import { isNewer, isObject } from "./form.ts";
import { measureModels } from "./measuring.ts";
import { collect, type KeyPath, MISTAKES_SHOWN, type Mistake, SceneError, wordsFor } from "./mistakes.ts";
import { checkPlacing } from "./placing.ts";
import { examineScene, readScene, type Scene } from "./scene.ts";
import { checkWorkability } from "./workability.ts";

export interface OpenedScene {
  scene: Scene;
  /** What looks wrong but stops nothing, each with its line. */
  warnings: string[];
}

/** Opens a scene file as someone saved it. Throws a `SceneError` that gives every mistake as `name:line: …`. */
export async function openSceneFile(name: string, bytes: Uint8Array, readBeside: ReadBeside): Promise<OpenedScene> {
  if (MODEL_FILE.test(name) || STEP_FILE.test(name))
    throw new SceneError(
      `${name}: it is a model, not a scene. \`joinery init lesson.jsonc --from ${name}\` makes one of it`,
    );
  const { text, json } = parse(name, bytes);
  const gathered = await measureModels(isNewer(json) ? {} : json, readBeside);
  const { mistakes, outline, file: inMetres } = examineScene(json);
  const all = [...mistakes, ...collect((note) => checkWorkability(outline, note)), ...gathered.mistakes];
  if (all.length > 0 || !inMetres || !isObject(json)) throw new SceneError(withLines(name, text, all).join("\n"));
  const { $schema: _forEditors, ...file } = json;
  const scene = readScene(file, gathered.models);
  const doubts = [...gathered.warnings, ...collect((note) => checkPlacing(inMetres, scene, note))];
  return { scene, warnings: withLines(name, text, doubts) };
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

/** In the file's order. A name that is misspelt the same way throughout is told once. */
function withLines(name: string, text: string, mistakes: Mistake[]): string[] {
  const tree = parseTree(text, [], { allowTrailingComma: true });
  const alike = new Map<unknown, { mistake: Mistake; offsets: [number, ...number[]] }>();
  for (const mistake of mistakes.slice(0, MISTAKES_SHOWN)) {
    const key = mistake.message.startsWith("unknown") ? mistake.message : mistake;
    const offset = tree ? offsetOf(tree, mistake.path) : 0;
    if (alike.has(key)) alike.get(key)?.offsets.push(offset);
    else alike.set(key, { mistake, offsets: [offset] });
  }
  const lines = [...alike.values()]
    .sort((a, b) => a.offsets[0] - b.offsets[0])
    .map(({ mistake, offsets }) => {
      const [line, ...others] = new Set(offsets.map((offset) => lineAt(text, offset)));
      const also = others.length > 0 ? ` Also on line${others.length > 1 ? "s" : ""} ${others.join(", ")}.` : "";
      return `${name}:${line}: ${wordsFor(mistake)}${also}`;
    });
  return mistakes.length > MISTAKES_SHOWN ? [...lines, `${name}: there are more: mend these first`] : lines;
}

/** Of what the path names, or of the nearest thing round it that is there. */
function offsetOf(node: Node, [step, ...rest]: KeyPath): number {
  const named = node.type === "object" && node.children?.find((each) => each.children?.[0]?.value.normalize() === step);
  if (named && rest.length === 0) return named.offset;
  const inner = named ? named.children?.[1] : node.type === "array" && node.children?.[Number(step)];
  return inner ? offsetOf(inner, rest) : node.offset;
}
