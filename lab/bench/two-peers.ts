import { limits } from "../../peer/limits.ts";
import type { Network, NetworkName } from "../../peer/network/networks.ts";
import { seededRandom } from "../../peer/random.ts";
import type { StreamTuning } from "../../peer/streams/traffic.ts";
import { openSimulation } from "../simulate.ts";
import type { Showing } from "./measures.ts";
import { drawTimes, meterOn, play, shownIn, WARM_UP_MS } from "./playback.ts";
import { durationOf, type Moment, momentAt, type Recording } from "./recording.ts";

export interface Conditions {
  network: Network | NetworkName;
  seed: number;
  tuning?: Partial<StreamTuning>;
}

/** The same for every system that is measured with this seed. */
export const drawTimesFor = (recording: Recording, seed: number): number[] =>
  drawTimes(durationOf(recording), seededRandom(`display ${seed}`)());

/** One peer tracks the recording, and the other stands and watches. */
export async function showRecording(recording: Recording, { network, seed, tuning }: Conditions): Promise<Showing> {
  const room = await openSimulation({ scene: "plaza", network, seed });
  const [sender, watcher] = [room.join({ tuning }), room.join({ tuning })];
  // As if it stood beside the sender, wherever the recording goes.
  watcher.setAura({ focus: limits.coordinateMetres });
  sender.track(momentAt(recording, 0));
  room.advance(WARM_UP_MS);

  const shown: Moment[] = [];
  const meter = meterOn(room, sender);
  play(room, [{ peer: sender, recording }], drawTimesFor(recording, seed), (atMs) => {
    shown.push(shownIn(watcher.view(), sender.id, atMs));
  });
  return { recording, shown, sent: meter() };
}
