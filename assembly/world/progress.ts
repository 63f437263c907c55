import type { ChallengeView, Ending, PlaceView, View } from "../api.ts";
import type { World } from "./world.ts";

export function progressOf(places: PlaceView[], challenge: ChallengeView | undefined): View["progress"] {
  if (challenge) return { done: challenge.ending?.succeeded ? 1 : 0, total: 1 };
  let done = 0;
  for (const place of places) if (place.state === "done") done++;
  return { done, total: places.length };
}

export function endingIn(world: World | undefined): Ending | undefined {
  if (!world?.ending) return undefined;
  const { succeeded, durationMs, aloftMs, offPathMetres, dropped } = world.ending;
  return { succeeded, durationMs, aloftMs, offPathMetres, dropped: [...dropped] };
}
