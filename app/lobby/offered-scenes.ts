import { SERVED_SCENES_PATH } from "../../peer/transport/link.ts";
import { builtInScenes } from "../../scenes/index.ts";
import { retry } from "../retry.ts";

export interface OfferedScene {
  name: string;
  title: string;
  isBuiltIn?: boolean;
  /** Of one that the server was given: the last sound version of its file, and what is wrong with the file now. */
  hash?: string;
  mistakes?: string[];
}

/** The lobby waits for these, so it gives up within two seconds. */
const ATTEMPTS = 3;

export async function servedScenes(): Promise<OfferedScene[]> {
  const response = await fetch(SERVED_SCENES_PATH);
  if (response.status >= 500) throw new Error(`the server answered ${response.status}`);
  return response.ok ? response.json() : [];
}

const builtIn = Array.from(builtInScenes.values(), ({ name, title }) => ({ name, title, isBuiltIn: true }));

/** Those that the page's server was given, then the built-in ones. */
export const offeredScenes: Promise<OfferedScene[]> = retry(servedScenes, { attempts: ATTEMPTS })
  .then((served) => [...served, ...builtIn])
  .catch(() => builtIn);
