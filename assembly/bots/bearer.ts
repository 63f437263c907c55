import {
  addScaled,
  clamp,
  distance,
  dot,
  flat,
  length,
  mix,
  normalise,
  ORIGIN,
  stepToward,
  subtract,
  type Vec3,
} from "../../peer/math.ts";
import type { EntityView, Peer } from "../api.ts";
import type { Carry } from "../scene/challenge.ts";
import { CARRYING_HEIGHT } from "./carrying.ts";
import { Figure } from "./figure.ts";

const AT_HANDLE = 0.04;
/** How far above or below its partner's end it will hold its own. */
const MOST_TILT = 0.06;
/** How far it pulls ahead of its handle, and how long it takes to get up to that, so that nothing slides. */
const LEAD = 0.13;
const SETTING_OFF_MS = 1_200;
const LOOK_AHEAD = 0.5;

/** Takes a handle, keeps level with whoever has the other, and steers its end along the path. */
export class Bearer {
  private readonly figure: Figure;
  private sharedMs = 0;

  constructor(
    private readonly peer: Peer,
    private readonly carry: Carry,
  ) {
    this.figure = new Figure(peer);
  }

  step(elapsedMs: number): void {
    const { peer, figure } = this;
    const { challenge, entities } = peer.view();
    const stretcher = entities.find(({ id }) => id === challenge?.entity);
    const mine = stretcher?.holders.find((holder) => holder.peer === peer.id);
    const theirs = stretcher?.holders.find((holder) => holder.peer !== peer.id);
    this.sharedMs = mine && theirs ? this.sharedMs + elapsedMs : 0;
    figure.goal = undefined;
    if (stretcher && mine) {
      const ends = [
        stretcher.grips[mine.grip] ?? ORIGIN,
        stretcher.grips[theirs?.grip ?? mine.grip] ?? ORIGIN,
      ] as const;
      const position = theirs ? this.lead(...ends, challenge?.ending !== undefined) : this.figure.handAt("right");
      figure.goal = { hand: "right", position, isUrgent: true };
      if (challenge?.ending && (!theirs || ends[0][1] < 0.1)) peer.release("right");
    } else if (stretcher && !challenge?.ending) this.fetch(stretcher);
    figure.step(elapsedMs);
  }

  private fetch({ grips, holders }: EntityView): void {
    const { peer } = this;
    const free = grips.filter((_, index) => holders.every(({ grip }) => grip !== index));
    const earlier = peer
      .view()
      .avatars.filter(({ id, away }) => id < peer.id && !away && holders.every((holder) => holder.peer !== id));
    // With one handle left, anyone may be the one who comes.
    const position = free[Math.min(earlier.length, free.length - 1)];
    if (!position) return;
    this.figure.goal = { hand: "right", position };
    if (distance(this.figure.handAt("right"), position) < AT_HANDLE) peer.grab("right");
  }

  private lead(mine: Vec3, theirs: Vec3, isOver: boolean): Vec3 {
    const { path } = this.carry;
    const sag = this.figure.handAt("right")[1] - mine[1];
    const height = clamp(isOver ? 0 : CARRYING_HEIGHT, theirs[1] - MOST_TILT, theirs[1] + MOST_TILT) + sag;
    const half = length(flat(subtract(mine, theirs))) / 2;
    const along = Math.min(path.metres, path.nearest(mix(mine, theirs, 0.5)).along + LOOK_AHEAD);
    const [front, back] = [path.at(along + half), path.at(along - half)];
    const forward = normalise(subtract(front, back));
    const middle = mix(path.at(along), mix(front, back, 0.5), 0.5);
    const goal = addScaled(middle, forward, dot(subtract(mine, theirs), forward) < 0 ? -half : half);
    const eagerness = isOver ? 0 : clamp((this.sharedMs - SETTING_OFF_MS) / SETTING_OFF_MS, 0, 1);
    const [x, , z] = stepToward(flat(mine), goal, LEAD * eagerness);
    return [x, height, z];
  }
}
