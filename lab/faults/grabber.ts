import type { Peer } from "../../assembly/api.ts";
import { distance, stepToward, UNTURNED, type Vec3 } from "../../peer/math.ts";
import { HANDS, type Hand } from "../../peer/types.ts";
import type { Chance } from "./chance.ts";

const HAND_SPEED = 4;
const LONGEST_ERRAND_MS = 1_500;
/** Nonsense can put a grip past the edge of the world, where no hand may be tracked. */
export const FARTHEST = 100;

/** A participant with no plan: it snatches what others hold, pushes parts at places, works the tool either way, throws and tidies. */
export function startGrabber(peer: Peer, chance: Chance): () => void {
  let errand: { hand: Hand; to: Vec3; leftMs: number; onArrival(): void } | undefined;

  function nextErrand(): typeof errand {
    const hand = chance.pick(HANDS) ?? "right";
    const { entities, places } = peer.view();
    const held = entities.find(({ holders }) => holders.some((each) => each.peer === peer.id && each.hand === hand));
    const go = (to: Vec3 | undefined, onArrival: () => void): typeof errand =>
      to?.every((metres) => Math.abs(metres) < FARTHEST)
        ? { hand, to: [...to] as Vec3, leftMs: LONGEST_ERRAND_MS, onArrival }
        : undefined;
    if (chance.of(0.05)) peer.putBack(chance.pick(entities)?.id ?? "");
    if (chance.of(0.03)) peer.recallTool(hand);
    peer.isReversed = chance.of(0.3);
    if (!held) {
      const inHands = entities.filter(({ holders }) => holders.length > 0);
      const target = chance.pick(chance.of(0.5) && inHands.length > 0 ? inHands : entities);
      return go(chance.pick(target?.grips ?? []), () => peer.grab(hand));
    }
    if (chance.of(0.4))
      return go([chance.between(-3, 3), chance.between(-0.3, 2.5), chance.between(-2, 3)], () => peer.release(hand));
    const place = chance.pick(places.filter(({ kind, part }) => (part ? kind !== held.kind : kind === held.kind)));
    return go((place?.part ? chance.pick(place.points) : place)?.pose.position, () => {
      if (!peer.use(hand).ok) peer.changeAttachment(hand);
    });
  }

  const stop = peer.on("frame", (elapsedMs) => {
    errand ??= nextErrand();
    const at = errand && peer.body[errand.hand]?.position;
    if (!errand || !at) return;
    errand.leftMs -= elapsedMs;
    const position = errand.leftMs < 0 ? errand.to : stepToward(at, errand.to, (HAND_SPEED * elapsedMs) / 1000);
    peer.track({ ...peer.body, [errand.hand]: { position, orientation: UNTURNED } });
    if (distance(position, errand.to) > 0.01) return;
    errand.onArrival();
    errand = undefined;
  });
  return () => {
    stop();
    peer.isReversed = false;
  };
}
