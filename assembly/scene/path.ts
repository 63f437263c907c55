import { addScaled, clamp, distance, dot, flat, normalise, ORIGIN, subtract, type Vec3 } from "../../peer/math.ts";

/** A line of straight legs on the ground. */
export class Path {
  private readonly legs: { from: Vec3; way: Vec3; metres: number; startsAt: number }[] = [];
  readonly metres: number = 0;

  constructor(readonly corners: Vec3[]) {
    for (const [index, to] of corners.slice(1).entries()) {
      const from = corners[index] ?? to;
      const metres = distance(from, to);
      this.legs.push({ from, way: normalise(subtract(to, from)), metres, startsAt: this.metres });
      this.metres += metres;
    }
  }

  /** How far along the path its nearest point is, and how far that is from the ground below `position`. */
  nearest(position: Vec3): { along: number; away: number } {
    let best = { along: 0, away: Number.POSITIVE_INFINITY };
    for (const { from, way, metres, startsAt } of this.legs) {
      const along = clamp(dot(subtract(position, from), way), 0, metres);
      const away = distance(flat(position), addScaled(from, way, along));
      if (away < best.away) best = { along: startsAt + along, away };
    }
    return best;
  }

  /** Past either end, it goes straight on. */
  at(along: number): Vec3 {
    const leg = this.legs.findLast(({ startsAt }) => startsAt <= along) ?? this.legs[0];
    return leg ? addScaled(leg.from, leg.way, along - leg.startsAt) : ORIGIN;
  }
}
