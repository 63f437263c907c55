import {
  addScaled,
  clamp,
  cross,
  distance,
  dot,
  flat,
  HAND_HEIGHT,
  length,
  normalise,
  subtract,
  UP,
  type Vec3,
} from "../../peer/math.ts";
import type { Peer } from "../api.ts";
import { FACES, PALM_RADIUS } from "../challenges/cube.ts";
import type { Lift } from "../scene/challenge.ts";
import { Figure } from "./figure.ts";

const PRESS = 0.03;
/** Its hand waits this far off the face. */
const HOVER = 0.08;
/** It walks round the cube at this distance from the middle. */
const BERTH = 1.2;
const GRIP_MS = 400;
/** How far its hand goes above the cube's middle, to lead it up. */
const LEAD = 0.075;
const CLEARANCE = 0.12;

/** Presses on the face opposite its partner's, and lifts when it sees them press too. */
export class Lifter {
  private readonly figure: Figure;
  private gripMs = 0;
  /** Where the cube was when both began to press. Following the cube itself, two would walk off with it. */
  private origin: Vec3 | undefined;

  constructor(
    private readonly peer: Peer,
    private readonly lift: Lift,
  ) {
    this.figure = new Figure(peer);
  }

  step(elapsedMs: number): void {
    const position = this.aim(elapsedMs);
    this.figure.goal = position && { hand: "right", position, isUrgent: true };
    this.figure.step(elapsedMs);
  }

  private aim(elapsedMs: number): Vec3 | undefined {
    const { peer, lift } = this;
    const { challenge, entities, avatars } = peer.view();
    const cube = entities.find(({ id }) => id === challenge?.entity)?.pose.position;
    if (!challenge || !cube) return undefined;
    const { size } = lift.bodies[0].kind;
    const faceToward = (point: Vec3): Vec3 =>
      FACES.reduce((a, b) => (dot(subtract(point, cube), b) > dot(subtract(point, cube), a) ? b : a));
    const pressing = challenge.forces.filter((force) => force.peer !== peer.id);
    const isPressing = pressing.length < challenge.forces.length;
    const earlier = avatars.filter(({ id, away }) => id < peer.id && !away);
    if (!isPressing && (pressing.length > 1 || earlier.length > 1)) return this.standBack(cube);

    const hand = this.figure.handAt("right");
    const partner = avatars.find(({ id }) => id === pressing[0]?.peer);
    const theirHand = pressing[0] && partner?.[pressing[0].hand]?.position;
    const opposite = theirHand && faceToward(addScaled(cube, faceToward(theirHand), -1));
    // Of two who both press, and not opposite each other, the later id moves.
    const staysPut = isPressing && (!partner || partner.id > peer.id);
    const face = staysPut
      ? faceToward(hand)
      : (opposite ?? faceToward(addScaled(cube, [1, 0, 0], earlier.length > 0 ? 1 : -1)));

    const reach = Math.abs(dot(size, face)) / 2 + PALM_RADIUS;
    const offset = flat(subtract(hand, cube));
    const isInFront = dot(normalise(offset), face) > (isPressing ? 0.7 : 0.9);
    if (!isInFront) return this.goRound(cube, offset, face);

    const isPaired = isPressing && face === opposite;
    this.gripMs = isPaired ? this.gripMs + elapsedMs : Math.max(0, Math.min(this.gripMs, 2 * GRIP_MS) - elapsedMs);
    if (this.gripMs === 0) this.origin = undefined;
    else this.origin ??= cube;
    if (challenge.ending && !isPaired) return this.standBack(cube);
    // Alone it only touches, which shows where it is and does not push the cube away.
    const depth = opposite === face || this.origin ? PRESS : pressing.length === 0 ? 0.004 : -HOVER;
    const [x, , z] = addScaled(this.origin ?? cube, face, reach - depth);
    if (this.gripMs < GRIP_MS) return [x, cube[1], z];
    if (!challenge.ending) return [x, Math.min(cube[1] + LEAD, lift.line + size[1] / 2 + CLEARANCE), z];
    const resting = lift.bodies[0].pose.position[1];
    return cube[1] < resting + 0.01 ? this.standBack(cube) : [x, cube[1], z];
  }

  private goRound(cube: Vec3, offset: Vec3, face: Vec3): Vec3 {
    const outward = normalise(offset);
    const sideways = cross(UP, outward);
    const turn = length(offset) < BERTH - 0.2 ? 0 : clamp(4 * dot(sideways, face), -0.4, 0.4) || 0.4;
    const way = normalise(
      addScaled(outward, sideways, dot(outward, face) < 0 && turn !== 0 ? Math.sign(turn) * 0.4 : turn),
    );
    const [x, , z] = addScaled(cube, way, BERTH);
    return [x, HAND_HEIGHT, z];
  }

  private standBack(cube: Vec3): Vec3 | undefined {
    const hand = this.figure.handAt("right");
    return distance(flat(hand), flat(cube)) > BERTH - 0.05
      ? undefined
      : addScaled(hand, normalise(flat(subtract(hand, cube))), 0.1);
  }
}
