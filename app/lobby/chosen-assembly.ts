import { draftLesson } from "../../assembly/drafting/draft.ts";
import { openSceneFile } from "../../assembly/scene/open.ts";
import { ModelError } from "../../modules/assets/model-file.ts";
import { readModelFile } from "../../modules/gltf/read.ts";
import { type Chosen, readerBeside } from "./chosen-scene.ts";
import type { Visit } from "./visit.ts";

const [SCENE, MODEL] = ["lesson.jsonc", "lesson.parts.glb"];

/** Drafts a lesson as `joinery init --from` does. Rejects with a message fit to show. */
export async function openChosenAssembly(
  assembly: Chosen,
  all: Chosen[],
): Promise<Pick<Visit, "describedScene" | "draft">> {
  const source = assembly.file.name;
  try {
    const naming = { name: "lesson", title: source.replace(/(?<=.)\.\w+$/, ""), source, model: MODEL };
    const { text, model, said } = await draftLesson(await readModelFile(source, readerBeside(assembly, all)), naming);
    const bytes = new TextEncoder().encode(text);
    const { scene } = await openSceneFile(SCENE, bytes, async () => model);
    return { describedScene: scene, draft: { files: { [SCENE]: bytes, [MODEL]: model }, said } };
  } catch (cause) {
    throw cause instanceof ModelError ? new Error(`${source} ${cause.message}`, { cause }) : cause;
  }
}
