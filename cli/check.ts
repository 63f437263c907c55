import { minutesAndSeconds } from "../assembly/duration.ts";
import { type Scene, SceneError } from "../assembly/scene/scene.ts";
import { counted } from "../assembly/wording.ts";
import { attempt } from "../lab/check/attempt.ts";
import { openScene } from "../lab/scene-file.ts";

const MOST_BOTS = 3;
const PLACES_NAMED = 6;

export async function check(nameOrPath: string, { bots }: { bots: boolean }): Promise<void> {
  try {
    const { scene, warnings } = await openScene(nameOrPath);
    for (const warning of warnings) console.log(`warning: ${warning}`);
    console.log(`${scene.title} has no mistakes: ${contentsOf(scene)}.`);
    if (scene.places.size === 0 && !scene.challenge) console.log("It has no plan, so there is nothing to finish.");
    else if (bots && !(await prove(nameOrPath))) process.exitCode = 1;
  } catch (error) {
    if (!(error instanceof SceneError)) throw error;
    console.error(error.message);
    process.exitCode = 1;
  }
}

function contentsOf({ kinds, places, models, radius }: Scene): string {
  const points = [...places.values()].flatMap((place) => place.points);
  return [
    counted(kinds.size, "kind"),
    counted(places.size, "place"),
    counted(points.length, "fastening point"),
    `${counted(models.size, "model")}, within ${radius.toFixed(1)} m of the centre`,
  ].join(", ");
}

async function prove(scene: string): Promise<boolean> {
  for (let bots = 1; bots <= MOST_BOTS; bots++) {
    const { isFinished, durationMs, progress, stuckAt } = await attempt(scene, bots);
    if (isFinished) {
      console.log(`${counted(bots, "bot")} finished it in ${minutesAndSeconds(durationMs)}.`);
      console.log(`It needs ${counted(bots, "person", "people")}.`);
      return true;
    }
    const ids = stuckAt.slice(0, PLACES_NAMED).map(({ id }) => id);
    const where =
      ids.length > 0 ? `built ${progress.done} of ${progress.total} places, and stuck at ${ids.join(", ")}` : "failed";
    console.log(`${counted(bots, "bot")} ${where}.`);
  }
  console.error(
    "Bots could not finish it. See that those places and their points are above the ground, within reach, and apart.",
  );
  return false;
}
