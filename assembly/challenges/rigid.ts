import { GRAVITY, type Motion } from "../../modules/simulation/dynamics.ts";
import { limits } from "../../peer/limits.ts";
import { invert, multiply, ORIGIN, type Pose, UNTURNED, UP, unit, type Vec3 } from "../../peer/math.ts";
import {
  add,
  addScaled,
  capLength,
  cross,
  distance,
  dot,
  length,
  relativeTo,
  rotate,
  scale,
  subtract,
  toWorld,
} from "./vectors.ts";

// Boxes that touch through springs. Nothing is remembered from step to step, as an engine's contact cache would be, so a
// state is thirteen numbers a body: it fits a datagram, and going back to one is free.

/** Both are for each kilogram of the lighter body. A box on its four corners sinks a millimetre. */
const STIFFNESS = 2_500;
const DAMPING = 30;
const FRICTION = 0.4;
const FASTEST = 10;
const FASTEST_SPIN = 20;
/** Along an edge, so that nothing this wide can pass between two probes. */
const PROBE_SPACING = 0.25;

export interface Box {
  half: Vec3;
  massKg: number;
  /** About its own axes. */
  inverseInertia: Vec3;
  /** The points of it that are tested against others. */
  probes: Vec3[];
}

export function boxOf(size: Vec3, massKg: number): Box {
  const [x, y, z] = size;
  const turning = (a: number, b: number): number => 12 / (massKg * (a * a + b * b));
  const spans = Math.ceil(x / PROBE_SPACING);
  const edges = Array.from({ length: spans + 1 }, (_, index) => x * (index / spans - 0.5)).flatMap((along) =>
    [-y, y].flatMap((up) => [-z, z].map((side): Vec3 => [along, up / 2, side / 2])),
  );
  return {
    half: scale(size, 0.5),
    massKg,
    inverseInertia: [turning(y, z), turning(x, z), turning(x, y)],
    probes: edges,
  };
}

/** A box during one step. */
export class Mover {
  velocity: Vec3;
  spin: Vec3;
  /** The inverse inertia, on the world's axes. */
  private readonly turning: [Vec3, Vec3, Vec3];

  constructor(
    readonly box: Box,
    readonly pose: Motion,
    private readonly seconds: number,
  ) {
    this.velocity = addScaled(pose.velocity, UP, -GRAVITY * seconds);
    this.spin = pose.spin;
    const rowFor = (axis: Vec3): Vec3 => {
      const own = rotate(axis, invert(pose.orientation));
      const { inverseInertia } = box;
      return rotate(
        [own[0] * inverseInertia[0], own[1] * inverseInertia[1], own[2] * inverseInertia[2]],
        pose.orientation,
      );
    };
    this.turning = [rowFor([1, 0, 0]), rowFor(UP), rowFor([0, 0, 1])];
  }

  velocityAt(point: Vec3): Vec3 {
    return add(this.velocity, cross(this.spin, subtract(point, this.pose.position)));
  }

  push(point: Vec3, impulse: Vec3): void {
    this.velocity = addScaled(this.velocity, impulse, 1 / this.box.massKg);
    this.twist(cross(subtract(point, this.pose.position), impulse));
  }

  twist(impulse: Vec3): void {
    this.spin = add(this.spin, this.spinFrom(impulse));
  }

  /** How much a unit impulse along `way` changes the point's speed that way. */
  yieldAt(point: Vec3, way: Vec3): number {
    const lever = cross(subtract(point, this.pose.position), way);
    return 1 / this.box.massKg + dot(lever, this.spinFrom(lever));
  }

  moved(): Motion {
    const { position, orientation } = this.pose;
    const velocity = capLength(this.velocity, FASTEST);
    const spin = capLength(this.spin, FASTEST_SPIN);
    const [x, y, z] = scale(spin, this.seconds / 2);
    return {
      position: addScaled(position, velocity, this.seconds),
      orientation: unit(multiply([x, y, z, 1], orientation)),
      velocity,
      spin,
    };
  }

  private spinFrom(impulse: Vec3): Vec3 {
    return [dot(this.turning[0], impulse), dot(this.turning[1], impulse), dot(this.turning[2], impulse)];
  }
}

export interface Obstacle {
  pose: Pose;
  half: Vec3;
  /** Without one, it is fixed. */
  mover?: Mover;
}

interface Contact {
  mover: Mover;
  other: Mover | undefined;
  point: Vec3;
  /** Out of the other. */
  normal: Vec3;
  depth: number;
}

/** Where the mover's probes are in obstacles. */
export function contactsOf(mover: Mover, obstacles: Obstacle[]): Contact[] {
  const contacts: Contact[] = [];
  const radius = length(mover.box.half);
  for (const { pose, half, mover: other } of obstacles) {
    if (other === mover || distance(pose.position, mover.pose.position) > radius + length(half)) continue;
    const { position, orientation } = relativeTo(pose, mover.pose);
    // The rows of its turn, in the obstacle's frame. With them most obstacles, and most probes, are ruled out cheaply.
    const back = invert(orientation);
    const rows = [rotate([1, 0, 0], back), rotate(UP, back), rotate([0, 0, 1], back)] as const;
    const isClear = (axis: 0 | 1 | 2): boolean =>
      Math.abs(position[axis]) > half[axis] + extentAlong(rows[axis], mover.box.half);
    if (isClear(1) || isClear(0) || isClear(2)) continue;
    for (const probe of mover.box.probes) {
      const local: Vec3 = [
        position[0] + dot(rows[0], probe),
        position[1] + dot(rows[1], probe),
        position[2] + dot(rows[2], probe),
      ];
      const inside: Vec3 = [half[0] - Math.abs(local[0]), half[1] - Math.abs(local[1]), half[2] - Math.abs(local[2])];
      const depth = Math.min(inside[0], inside[1], inside[2]);
      if (depth <= 0) continue;
      const axis = depth === inside[1] ? 1 : depth === inside[0] ? 0 : 2;
      const outward: Vec3 = [0, 0, 0];
      outward[axis] = local[axis] < 0 ? -1 : 1;
      contacts.push({ mover, other, point: toWorld(pose, local), normal: rotate(outward, pose.orientation), depth });
    }
  }
  return contacts;
}

const extentAlong = (way: Vec3, half: Vec3): number =>
  Math.abs(way[0]) * half[0] + Math.abs(way[1]) * half[1] + Math.abs(way[2]) * half[2];

export const GROUND: Obstacle = {
  pose: { position: [0, -1, 0], orientation: UNTURNED },
  half: [limits.coordinateMetres, 1, limits.coordinateMetres],
};

const slipAt = ({ mover, other, point }: Contact): Vec3 =>
  subtract(mover.velocityAt(point), other?.velocityAt(point) ?? ORIGIN);
const yieldAt = ({ mover, other, point }: Contact, way: Vec3): number =>
  mover.yieldAt(point, way) + (other?.yieldAt(point, way) ?? 0);

function pushApart({ mover, other, point }: Contact, impulse: Vec3): void {
  mover.push(point, impulse);
  other?.push(point, scale(impulse, -1));
}

/** Springs first, solved for the end of the step so that they cannot blow up; then as much friction as they allow. */
export function resolve(contacts: Contact[], seconds: number): void {
  const pressures = contacts.map((contact) => {
    const { mover, other, normal, depth } = contact;
    const massKg = Math.min(mover.box.massKg, other?.box.massKg ?? Number.POSITIVE_INFINITY);
    const damping = massKg * (DAMPING + STIFFNESS * seconds);
    const force = massKg * STIFFNESS * depth - damping * dot(slipAt(contact), normal);
    const impulse = Math.max(0, (force * seconds) / (1 + damping * seconds * yieldAt(contact, normal)));
    pushApart(contact, scale(normal, impulse));
    return impulse;
  });
  contacts.forEach((contact, index) => {
    const slip = slipAt(contact);
    const sliding = addScaled(slip, contact.normal, -dot(slip, contact.normal));
    const speed = length(sliding);
    if (speed < 1e-9) return;
    const way = scale(sliding, -1 / speed);
    pushApart(contact, scale(way, Math.min(speed / yieldAt(contact, way), FRICTION * (pressures[index] ?? 0))));
  });
}
