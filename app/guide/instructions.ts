import { whenRead } from "../read-asset.ts";
import type { Step } from "./next-step.ts";
import type { Situation } from "./situation.ts";

/** What the scene's author has to say now. */
export interface Instructions {
  text: string;
  warning: string;
  /** Its hash tells whoever compares two of these as JSON that it has changed. */
  picture: { hash: string; bitmap: ImageBitmap } | undefined;
}

const bitmapOf = whenRead(async (bytes) => createImageBitmap(new Blob([bytes.slice()])), "A picture cannot be read.");

/** A point says what its place says, unless it has something of its own. A test keeps only the warning. */
export function instructionsFor({ scene, view, isTest }: Situation, toward: Step["toward"]): Instructions {
  const place = scene.places.get(toward?.place ?? "");
  const point = place?.points[toward?.point ?? -1];
  const instruction = !isTest && (point?.instruction ?? place?.instruction);
  const file = isTest ? undefined : (point?.picture ?? place?.picture);
  const bitmap = file && bitmapOf(file);
  return {
    text: [view.elapsedMs === 0 && scene.description, instruction].filter(Boolean).join("\n"),
    warning: point?.warning ?? place?.warning ?? "",
    picture: file && bitmap && { hash: file.hash, bitmap },
  };
}
