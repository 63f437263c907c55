import { SERVED_SCENES_PATH } from "../../peer/transport/link.ts";
import { builtInScenes } from "../../scenes/index.ts";

export interface OfferedScene {
  name: string;
  title: string;
}

/** Those that the page's server was given, then the built-in ones. */
export const offeredScenes: Promise<OfferedScene[]> = fetch(SERVED_SCENES_PATH)
  .then(async (response) => [...(await response.json()), ...builtInScenes.values()])
  .catch(() => [...builtInScenes.values()]);
