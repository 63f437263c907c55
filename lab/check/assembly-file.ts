import { basename } from "node:path";
import type { Assumptions } from "../../assembly/drafting/assumptions.ts";
import { type Draft, draftLesson } from "../../assembly/drafting/draft.ts";
import type { Naming } from "../../assembly/drafting/scene-text.ts";
import { MODEL_FILE, ModelError, STEP_FILE } from "../../modules/assets/model-file.ts";
import { orDamaged } from "../../modules/gltf/document.ts";
import { reader, readModelFile } from "../../modules/gltf/read.ts";
import { readerBeside } from "../scene-file.ts";

/** Drafts a lesson from the glTF or STEP file at `path`. */
export async function draftFromFile(
  path: string,
  naming: Omit<Naming, "source">,
  given: Partial<Assumptions> = {},
): Promise<Draft> {
  const [source, readBeside] = [basename(path), readerBeside(path)];
  try {
    if (MODEL_FILE.test(source))
      return await draftLesson(await readModelFile(source, readBeside), { ...naming, source }, given);
    if (!STEP_FILE.test(source))
      throw new ModelError("is not a .glb, .gltf, .stp or .step file: export the assembly as one");
    const file = await reader(readBeside)("", source, "");
    const document = await orDamaged(async () => (await import("../../modules/gltf/step.ts")).readStep(file));
    return await draftLesson({ document, notes: [], usual: { units: "mm", up: "z" } }, { ...naming, source }, given);
  } catch (cause) {
    throw cause instanceof ModelError ? new Error(`${path} ${cause.message}.`, { cause }) : cause;
  }
}
