import type { PlaceView } from "../../assembly/api.ts";
import { runTrial } from "../trial.ts";

export interface Attempt {
  isFinished: boolean;
  durationMs: number;
  progress: { done: number; total: number };
  /** Places that were open or begun when the bots gave up. */
  stuckAt: PlaceView[];
}

/** Has so many bots work at a scene, on a good network. */
export async function attempt(scene: string, peers: number): Promise<Attempt> {
  let places: PlaceView[] = [];
  const { completed, durationMs, progress } = await runTrial(
    { scene, peers },
    {
      onStart:
        ([first]) =>
        () => {
          places = first?.view().places ?? [];
        },
    },
  );
  const stuckAt = places.filter(({ state }) => state !== "done" && state !== "waiting");
  return { isFinished: completed, durationMs, progress, stuckAt };
}
