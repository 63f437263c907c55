import type { Peer } from "../../assembly/api.ts";
import { add, distance } from "../../peer/math.ts";
import type { Simulation } from "../simulate.ts";
import type { Chance } from "./chance.ts";

const IN_PLACE = 0.005;
/** Half the room's round trip would be the most that unequal delays could explain. */
const SAME_TIME_MS = 45;
const ARRIVAL_MS = 1_500;

/** R4: each peer steps aside and says a line. Returns what the others then fail to show. */
export function faultsOfCompany(room: Simulation, peers: Peer[], chance: Chance): string[] {
  const heard = peers.map((peer) => {
    const lines: string[] = [];
    return { lines, stop: peer.on("chat", ({ text }) => lines.push(text)) };
  });
  for (const peer of peers) {
    const { head } = peer.body;
    const position = add(head.position, [chance.between(0.2, 0.5), 0, chance.between(-0.5, 0.5)]);
    peer.track({ ...peer.body, head: { ...head, position } });
    peer.say(peer.id);
  }
  room.advance(ARRIVAL_MS);
  const ids = peers.map(({ id }) => id).sort();
  return peers.flatMap((peer, index) => {
    const { lines = [], stop } = heard[index] ?? {};
    stop?.();
    return [...misplaced(peer, peers), ...(lines.sort().join() === ids.join() ? [] : [`${peer.id} read "${lines}"`])];
  });
}

/** S5 */
export function faultsOfClocks(peers: Peer[]): string[] {
  const times = peers.map((peer) => peer.view().elapsedMs);
  return Math.max(...times) - Math.min(...times) > SAME_TIME_MS ? [`the team's time reads ${times}`] : [];
}

/** Someone who has gone may still be shown, while what a bad line held up of theirs is arriving. */
function misplaced(viewer: Peer, peers: Peer[]): string[] {
  const { avatars } = viewer.view();
  return peers.flatMap(({ id, body }) => {
    const avatar = avatars.find((each) => each.id === id);
    if (!avatar) return id === viewer.id ? [] : [`${viewer.id} does not show ${id}`];
    return (["head", "left", "right"] as const).flatMap((part) => {
      const [shown, real] = [avatar[part], body[part]];
      const isRight = shown && real ? distance(shown.position, real.position) < IN_PLACE : shown === real;
      return isRight
        ? []
        : [`${viewer.id} shows the ${part} of ${avatar.id} at ${shown?.position}, not ${real?.position}`];
    });
  });
}
