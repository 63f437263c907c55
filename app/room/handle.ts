import type { Peer } from "../../peer/api.ts";
import type { Stance } from "../input/stance.ts";
import type { Stage } from "./stage.ts";

/** For looking at a running page from the console or from a test. */
export interface Handle {
  peer: Peer;
  stage: Stage;
  stance: Stance;
}

declare global {
  interface Window {
    joinery?: Handle;
  }
}
