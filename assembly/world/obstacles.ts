import type { Solid } from "../../modules/physics/body-shape.ts";
import type { Colliders, Physics } from "../../modules/physics/engine.ts";
import { findRoute, spotsAround } from "../../modules/physics/route.ts";
import { add, capLength, clamp, distance, flat, length, type Vec3 } from "../../peer/math.ts";
import type { Obstacles } from "../api.ts";
import { fenceRadius, type Scene } from "../scene/scene.ts";
import { solidsOf } from "./support.ts";
import { footingOf, type World } from "./world.ts";

/** Feet keep this far inside the fence. */
const FENCE_GAP = 0.35;
const STANDING_SPOTS = 12;
/** Where there is no room to stand as near as was asked, these times as far will do. */
const STRETCHES = [1, 1.5, 2.25];
/** What is this near to a target is the work itself, and no wall between. */
const PART_OF_THE_WORK = 0.3;

export type FixedSolid = Solid & { isBuilt?: boolean };

/** The props, the stacks and what is built, kept in step with the world. Until the physics has loaded there are none. */
export class RoomObstacles implements Obstacles {
  #colliders: Colliders<FixedSolid> | undefined;
  #synced: World | undefined;
  #fence: { scene: Scene; radius: number } | undefined;
  #built = new Map<string, FixedSolid[]>();

  constructor(
    private readonly world: () => World | undefined,
    private readonly physics: () => Physics | undefined,
  ) {}

  get colliders(): Colliders<FixedSolid> | undefined {
    const world = this.world();
    if (world?.scene !== this.#synced?.scene) this.free();
    if (!world || world.assembly === this.#synced?.assembly) return this.#colliders;
    this.#colliders ??= this.physics()?.createColliders();
    if (this.#colliders) this.#sync(this.#colliders, world);
    return this.#colliders;
  }

  walk(feet: Vec3, by: Vec3): Vec3 {
    const from = flat(feet);
    const to = this.colliders?.walk(from, flat(by)) ?? add(from, flat(by));
    return capLength(to, Math.max(length(from), this.#radius));
  }

  canStand(feet: Vec3): boolean {
    return length(flat(feet)) <= this.#radius && !this.colliders?.standingIn(feet).length;
  }

  route(feet: Vec3, target: Vec3, within: number): Vec3[] | undefined {
    const { colliders } = this;
    const from = flat(feet);
    const suits = (spot: Vec3): boolean => this.canStand(spot) && this.#canReach(spot, target);
    if (distance(from, flat(target)) <= within && this.#canReach(from, target)) return [];
    const [straight = from] = spotsAround(target, within, from, 1);
    if (!colliders || (suits(straight) && !colliders.firstInTheWay(from, straight, () => true))) return [straight];
    for (const stretch of within > 0 ? STRETCHES : [1]) {
      const goals = spotsAround(target, within * stretch, from, within > 0 ? STANDING_SPOTS : 1).filter(suits);
      if (goals.length > 0) return findRoute(colliders, from, goals);
    }
    return undefined;
  }

  castRay(from: Vec3, to: Vec3): Vec3 | undefined {
    return this.colliders?.castRay(from, to);
  }

  distanceTo(point: Vec3): number {
    return this.colliders?.distanceTo(point) ?? Number.POSITIVE_INFINITY;
  }

  free(): void {
    this.#colliders?.free();
    this.#colliders = this.#synced = undefined;
    this.#built.clear();
  }

  get #radius(): number {
    const scene = this.world()?.scene;
    if (scene && scene !== this.#fence?.scene) this.#fence = { scene, radius: fenceRadius(scene) - FENCE_GAP };
    return this.#fence?.radius ?? Number.POSITIVE_INFINITY;
  }

  /** An arm goes over a crate, but not through a wall. */
  #canReach([x, , z]: Vec3, target: Vec3): boolean {
    const height = clamp(target[1], 1.2, 1.6);
    const end: Vec3 = [target[0], height, target[2]];
    return distance(this.castRay([x, height, z], end) ?? end, end) <= PART_OF_THE_WORK;
  }

  #sync(colliders: Colliders<FixedSolid>, world: World): void {
    if (!this.#synced) for (const solid of [...world.scene.stacks, ...world.scene.props]) colliders.add(solid);
    this.#synced = world;
    const before = this.#built;
    this.#built = new Map();
    const { fixed, anchored } = world.assembly;
    for (const id of [...Array.from(fixed.values(), ({ part }) => part), ...anchored.keys()]) {
      const entity = world.entities.get(id);
      if (!entity) continue;
      const key = `${entity.id} ${footingOf(entity)}`;
      const solids = before.get(key) ?? solidsOf(entity).map((solid) => ({ ...solid, isBuilt: true }));
      if (!before.delete(key)) for (const solid of solids) colliders.add(solid);
      this.#built.set(key, solids);
    }
    for (const solid of [...before.values()].flat()) colliders.delete(solid);
  }
}
