import { whenRead } from "../read-asset.ts";
import { retry } from "../retry.ts";

const LOADING_ATTEMPTS = 5;

export const surfacesOf = whenRead(
  async (bytes) => (await retry(() => import("./surfaces.ts"), { attempts: LOADING_ATTEMPTS })).readSurfaces(bytes),
  "A model cannot be read, and is drawn as a box.",
);
