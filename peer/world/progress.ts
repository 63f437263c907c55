import type { ChallengeView, PlaceView, View } from "../api.ts";

export function progressOf(places: PlaceView[], challenge: ChallengeView | undefined): View["progress"] {
  if (challenge) return { done: challenge.ending?.succeeded ? 1 : 0, total: 1 };
  let done = 0;
  for (const place of places) if (place.state === "done") done++;
  return { done, total: places.length };
}
