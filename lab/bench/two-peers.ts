import type { Network, NetworkName } from "../../modules/emulation/networks.ts";
import { seededRandom } from "../../modules/emulation/random.ts";
import { limits } from "../../peer/limits.ts";
import type { StreamTuning } from "../../peer/pose/traffic.ts";
import { openSimulation } from "../simulate.ts";
import type { Showing } from "./fidelity.ts";
import { durationOf, type Motion, type Posture, postureAt } from "./motion.ts";
import { drawTimes, meterOn, type Player, play, shownIn, WARM_UP_MS } from "./playback.ts";

export interface ShowingOptions {
  network: Network | NetworkName;
  seed: number;
  tuning?: Partial<StreamTuning>;
  /** There is no direct link, and this is each peer's link to the server. */
  throughServer?: NetworkName;
  lateness?: Player["lateness"];
}

/** The same for every system that is measured with this seed. */
export const drawTimesFor = (motion: Motion, seed: number): number[] =>
  drawTimes(durationOf(motion), seededRandom(`display ${seed}`)());

/** One peer tracks the motion, and the other stands and watches. */
export async function showMotion(motion: Motion, options: ShowingOptions): Promise<Showing> {
  const { network, seed, tuning, throughServer, lateness } = options;
  const room = await openSimulation({ scene: "plaza", network, seed });
  const [sender, watcher] = [room.join({ tuning }), room.join({ tuning })];
  if (throughServer) {
    room.setDirect(sender, watcher, false);
    room.setServer(throughServer);
  }
  // As if it stood beside the sender, wherever the motion goes.
  watcher.setAura({ focus: limits.coordinateMetres });
  sender.track(postureAt(motion, 0));
  room.advance(WARM_UP_MS);

  const shown: Posture[] = [];
  const meter = meterOn(room, sender);
  play(room, [{ peer: sender, motion, lateness }], drawTimesFor(motion, seed), (atMs) => {
    shown.push(shownIn(watcher.view(), sender.id, atMs));
  });
  return { motion, shown, sent: meter() };
}
