import type { Peer } from "../../assembly/api.ts";
import { ELBOW_ROOM, freeStart } from "../../assembly/scene/starts.ts";
import { distance, flat, type Pose } from "../../peer/math.ts";
import { headingOf, type Stance } from "../input/stance.ts";

/** After this long, someone who has not moved is no newcomer. */
const ARRIVING_MS = 3_000;

/**
 * Stands a person at their start. Those who were here first may be heard of only later, so the function that it returns
 * moves a newcomer off a start that turns out to be taken. Of two newcomers, the one with the later id moves first.
 */
export function takeStart(peer: Peer, stance: Stance): (elapsedMs: number) => void {
  const standAt = ({ position, orientation }: Pose): Pose["position"] => {
    Object.assign(stance, { spot: flat(position), heading: headingOf(orientation) });
    return stance.spot;
  };
  let start = standAt(peer.body.head);
  let [sinceMs, crowdedMs] = [0, 0];
  return (elapsedMs) => {
    sinceMs += elapsedMs;
    if (sinceMs > ARRIVING_MS || distance(start, stance.spot) > 0 || !peer.scene) return;
    const { avatars } = peer.view();
    const rivals = avatars.filter(({ head }) => distance(flat(head.position), start) < ELBOW_ROOM);
    crowdedMs = rivals.length > 0 ? crowdedMs + elapsedMs : 0;
    if (crowdedMs <= (rivals.some(({ id }) => id < peer.id) ? 400 : 1_000)) return;
    const others = avatars.map(({ head }) => head.position);
    start = standAt(freeStart(peer.scene, others, (feet) => peer.obstacles.canStand(feet)));
  };
}
