import { byId, element } from "../dom.ts";
import { asChosen, droppedFiles } from "./chosen-files.ts";
import type { Chosen } from "./chosen-scene.ts";

/** The id of each button, and of the file input that it stands for. None has `accept`, which an iPhone takes too strictly. */
const CHOOSERS = { "open-file": "file", "open-scene": "scene-file", "open-key": "key-file" };

/** Passes on the files that are chosen with the lobby's buttons, or dropped anywhere on it. */
export function offerFiles(
  mayChoose: () => boolean,
  open: (chosen: Chosen[] | Promise<Chosen[]>) => void,
  signal: AbortSignal,
): void {
  for (const [button, id] of Object.entries(CHOOSERS)) {
    const chooser = element(id, HTMLInputElement);
    const openChosen = (): void => {
      const chosen = asChosen(chooser.files ?? []);
      // Otherwise choosing the same file again would be no change.
      chooser.value = "";
      if (chosen.length > 0) open(chosen);
    };
    byId(button).addEventListener("click", () => mayChoose() && chooser.click(), { signal });
    chooser.addEventListener("change", openChosen, { signal });
  }
  onDrop(open, signal);
}

/** Passes on the files that are dropped anywhere on the page. Left to itself, a browser would leave the page for them. */
export function onDrop(open: (chosen: Promise<Chosen[]>) => void, signal: AbortSignal): void {
  const takeFiles = (event: DragEvent): void => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    if (event.type === "drop") open(droppedFiles(event.dataTransfer));
  };
  for (const type of ["dragover", "drop"] as const)
    document.documentElement.addEventListener(type, takeFiles, { signal });
}
