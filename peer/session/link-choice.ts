import { limits } from "../limits.ts";
import { distance, type Vec3 } from "../math.ts";

/** In metres. A link is kept a little further, so that standing at the edge changes nothing. */
export const EARSHOT = 10;
const KEPT_UNTIL = 12;
/** A link that is up is kept until another is this much better. */
const INCUMBENCY = 0.7;

export interface Candidate {
  id: string;
  /** Undefined for one who has no avatar. */
  position: Vec3 | undefined;
  isLinked: boolean;
  isPartner: boolean;
}

/** The two on either side by id. They keep the room connected wherever people stand, and both ends always agree. */
export function ringOf(self: string, others: Candidate[]): string[] {
  const ids = [self, ...others.map(({ id }) => id)].sort();
  const at = ids.indexOf(self);
  return [...new Set([ids.at(at - 1), ids[(at + 1) % ids.length]])].filter((id): id is string => id !== self);
}

/**
 * R5: those that this peer wants links to. A link is made only if both want it, so a pair is ranked by whichever of the
 * two has fewer others nearer, which both can work out. Then even someone at the edge of a crowd gets their nearest.
 */
export function wantedLinks(self: string, position: Vec3 | undefined, others: Candidate[]): string[] {
  const placed = others.flatMap((other) => (position && other.position ? [{ ...other, at: other.position }] : []));
  const nearest = placed
    .map((other) => ({ ...other, away: distance(other.at, position ?? other.at) }))
    .filter(({ away, isLinked }) => away < (isLinked ? KEPT_UNTIL : EARSHOT))
    .sort((a, b) => a.away - b.away)
    .slice(0, 2 * limits.links);
  const ranked = nearest.map(({ id, at, away, isLinked }, ourRank) => {
    let theirRank = -1;
    for (const third of placed) if (distance(third.at, at) < away) theirRank++;
    const rank = 1 + Math.min(ourRank, theirRank) + Math.max(ourRank, theirRank) / (2 * limits.peers);
    return { id, rank: rank * (isLinked ? INCUMBENCY : 1) };
  });
  const inOrder = [...others.filter(({ isPartner }) => isPartner), ...ranked.sort((a, b) => a.rank - b.rank)];
  return [...new Set([...ringOf(self, others), ...inOrder.map(({ id }) => id)])].slice(0, limits.links);
}
