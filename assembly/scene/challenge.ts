import type { TimingName } from "../../modules/simulation/timing/names.ts";
import { limits } from "../../peer/limits.ts";
import { fromDegrees, type Pose, raise, type Vec3 } from "../../peer/math.ts";
import type { Kind } from "./kind.ts";
import { Path } from "./path.ts";
import type { SceneFile } from "./schema.ts";

export interface SimulatedBody {
  id: string;
  kind: Kind;
  pose: Pose;
  massKg: number;
}

interface Common {
  timing: TimingName;
  limitMs: number;
  /** The one that hands act on, then any that lie loose on it. */
  bodies: [SimulatedBody, ...SimulatedBody[]];
}

/** Keep the underside above `line` for `holdMs`. */
export type Lift = Common & { type: "lift"; line: number; holdMs: number };
/** Bring the middle into the square `goal`, with two people holding it. */
export type Carry = Common & { type: "carry"; path: Path; goal: { position: Vec3; size: number } };

/** A task that is shared by force, in place of a plan. */
export type Challenge = Lift | Carry;

/** More than from one corner of the world to the other. */
export const FURTHEST_OFF_PATH_METRES = 4 * limits.coordinateMetres;

type ChallengeFile = NonNullable<SceneFile["challenge"]>;

export function readChallenge(
  file: ChallengeFile,
  kindNamed: (name: string) => Kind,
  uniqueId: (name: string) => string,
): Challenge {
  const bodyOf = ({ kind: name, massKg, position, rotation }: ChallengeFile["body"]): SimulatedBody => {
    const kind = kindNamed(name);
    return {
      id: uniqueId(name),
      kind,
      massKg,
      pose: raise({ position, orientation: fromDegrees(rotation) }, kind.size[1] / 2),
    };
  };
  const common = { timing: file.timing, limitMs: 1000 * file.limitSeconds };
  const body = bodyOf(file.body);
  if (file.type === "lift")
    return { ...common, type: "lift", bodies: [body], line: file.line, holdMs: 1000 * file.holdSeconds };
  const path = new Path(file.path.map(([x, , z]) => [x, 0, z]));
  return {
    ...common,
    type: "carry",
    bodies: [body, ...file.load.map(bodyOf)],
    path,
    goal: { position: path.at(path.metres), size: file.goalSize },
  };
}

/** Only the handles of what is carried can be taken. */
export const canBeHeld = (challenge: Challenge | undefined, id: string): boolean =>
  challenge?.type === "carry" && challenge.bodies[0].id === id;
