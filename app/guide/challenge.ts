import type { ChallengeView, EntityView } from "../../assembly/api.ts";
import { FACES } from "../../assembly/challenges/cube.ts";
import type { Challenge } from "../../assembly/scene/challenge.ts";
import { dot, subtract, type Vec3 } from "../../peer/math.ts";
import type { Hand } from "../../peer/types.ts";
import type { Situation } from "./situation.ts";

/** One frame of a task that is shared by force. */
export interface Attempt extends ChallengeView {
  rules: Challenge;
  /** What hands act on. */
  body: EntityView;
}

export function attemptIn({ scene: { challenge: rules }, view }: Situation): Attempt | undefined {
  const body = view.entities.find(({ id }) => id === view.challenge?.entity);
  return rules && view.challenge && body && { ...view.challenge, rules, body };
}

export interface Effort {
  peer: string;
  hand: Hand;
  position: Vec3;
  newtons: number;
  /** From 0 to 1. A firm press is about a half. */
  share: number;
}

/** In newtons for each kilogram of what is lifted. */
const FULL_EFFORT = 35;

/** Each hand that presses or pulls. */
export function effortsIn({ me, body, scene, view }: Situation): Effort[] {
  const most = FULL_EFFORT * (scene.challenge?.bodies[0].massKg ?? 1);
  return (view.challenge?.forces ?? []).flatMap((force) => {
    const pose = (force.peer === me ? body : view.avatars.find(({ id }) => id === force.peer))?.[force.hand];
    return pose ? [{ ...force, position: pose.position, share: Math.min(1, force.newtons / most) }] : [];
  });
}

/** The outward normal of the side that is nearest to a point. */
export function faceToward({ pose }: EntityView, point: Vec3): Vec3 {
  const way = subtract(point, pose.position);
  return FACES.reduce((best, face) => (dot(way, face) > dot(way, best) ? face : best));
}

type Press = Effort & { face: Vec3 };

/** Who is pressing on the cube: this participant, and one other, who is the one opposite if any is. */
export function pressesIn(situation: Situation): { mine?: Press; theirs?: Press; isPaired: boolean } {
  const attempt = attemptIn(situation);
  if (attempt?.rules.type !== "lift") return { isPaired: false };
  const all = effortsIn(situation).map((effort) => ({ ...effort, face: faceToward(attempt.body, effort.position) }));
  const mine = all.find(({ peer }) => peer === situation.me);
  const opposite = mine && all.find(({ face }) => dot(face, mine.face) < 0);
  return { mine, theirs: opposite ?? all.find((press) => press !== mine), isPaired: opposite !== undefined };
}
