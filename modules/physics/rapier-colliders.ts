import type * as Rapier from "@dimforge/rapier3d-compat";
import { add, addScaled, distance, dot, flat, length, scale, subtract, UNTURNED, type Vec3 } from "../../peer/math.ts";
import type { Solid } from "./body-shape.ts";
import { type Colliders, type SweepHit, WALKER } from "./engine.ts";
import { colliderFor, cuboidOf, type RapierModule, vecOf, xyz, xyzw } from "./rapier-shapes.ts";

/** The gap that is kept, so that the next query does not start in contact. */
const WALKING_GAP = 0.01;
const SWEEP_GAP = 0.001;
const UPRIGHT = xyzw(UNTURNED);
const NO_FILTER = [undefined, undefined, undefined, undefined] as const;

const middleOver = ([x, , z]: Vec3): Rapier.Vector => ({ x, y: (WALKER.step + WALKER.height) / 2, z });

export class RapierColliders<Fixed extends Solid> implements Colliders<Fixed> {
  readonly #world: Rapier.World;
  readonly #controller: Rapier.KinematicCharacterController;
  readonly #walker: Rapier.Collider;
  readonly #walkerShape: Rapier.Shape;
  readonly #solids = new Map<Rapier.Collider, Fixed>();
  readonly #colliders = new Map<Fixed, Rapier.Collider>();
  #isStale = true;

  constructor(private readonly rapier: RapierModule) {
    this.#world = new rapier.World({ x: 0, y: 0, z: 0 });
    this.#controller = this.#world.createCharacterController(WALKING_GAP);
    this.#walkerShape = new rapier.Cylinder((WALKER.height - WALKER.step) / 2, WALKER.radius);
    this.#walker = this.#world.createCollider(new rapier.ColliderDesc(this.#walkerShape).setEnabled(false));
  }

  add(solid: Fixed): void {
    const collider = this.#world.createCollider(colliderFor(this.rapier, solid));
    this.#solids.set(collider, solid);
    this.#colliders.set(solid, collider);
    this.#isStale = true;
  }

  delete(solid: Fixed): void {
    const collider = this.#colliders.get(solid);
    if (!collider) return;
    this.#solids.delete(collider);
    this.#colliders.delete(solid);
    this.#world.removeCollider(collider, false);
    this.#isStale = true;
  }

  walk(feet: Vec3, by: Vec3): Vec3 {
    const middle = middleOver(feet);
    const reach = WALKER.radius + WALKING_GAP + length(by);
    if (this.#near(middle, { x: reach, y: (WALKER.height - WALKER.step) / 2, z: reach }).length === 0)
      return add(feet, by);
    // Someone may have leant into a solid, or had one built round them. They can leave it, and go no deeper.
    const inside = this.#around(feet);
    let step = by;
    for (const collider of inside) {
      const contact = collider.contactShape(this.#walkerShape, middle, UPRIGHT, 0);
      const outward = contact && flat(vecOf(contact.normal1));
      if (outward) step = addScaled(step, outward, -Math.min(0, dot(step, outward)));
    }
    this.#walker.setTranslation(middle);
    this.#controller.computeColliderMovement(this.#walker, xyz(step), undefined, undefined, (c) => !inside.includes(c));
    return add(feet, flat(vecOf(this.#controller.computedMovement())));
  }

  standingIn(feet: Vec3): Fixed[] {
    return this.#around(feet).flatMap((collider) => this.#solids.get(collider) ?? []);
  }

  firstInTheWay(from: Vec3, to: Vec3, counts: (solid: Fixed) => boolean): Fixed | undefined {
    const way = xyz(flat(subtract(to, from)));
    const query = [middleOver(from), UPRIGHT, way, this.#walkerShape, 0, 1, false, ...NO_FILTER] as const;
    const hit = this.#fresh().castShape(...query, this.#filter(counts));
    return hit ? this.#solids.get(hit.collider) : undefined;
  }

  sweep(boxes: Solid[], by: Vec3, counts: (solid: Fixed) => boolean): SweepHit | undefined {
    let first: SweepHit | undefined;
    for (const box of boxes) {
      const { position, orientation } = box.pose;
      const cast = [xyz(position), xyzw(orientation), xyz(by), cuboidOf(this.rapier, box)] as const;
      const hit = this.#fresh().castShape(...cast, SWEEP_GAP, 1, false, ...NO_FILTER, this.#filter(counts));
      if (hit && hit.time_of_impact < (first?.share ?? 1))
        first = { share: hit.time_of_impact, normal: vecOf(hit.normal1) };
    }
    return first;
  }

  penetration(boxes: Solid[], counts: (solid: Fixed) => boolean): Vec3 | undefined {
    const isSolid = this.#filter(counts);
    let deepest: Vec3 | undefined;
    for (const box of boxes) {
      const [middle, reach] = [xyz(box.pose.position), length(box.size) / 2];
      for (const collider of this.#near(middle, { x: reach, y: reach, z: reach }).filter(isSolid)) {
        const contact = collider.contactShape(cuboidOf(this.rapier, box), middle, xyzw(box.pose.orientation), 0);
        if (contact && -contact.distance > (deepest ? length(deepest) - SWEEP_GAP : 0))
          deepest = scale(vecOf(contact.normal1), SWEEP_GAP - contact.distance);
      }
    }
    return deepest;
  }

  castRay(from: Vec3, to: Vec3): Vec3 | undefined {
    const way = subtract(to, from);
    const hit = this.#fresh().castRay(new this.rapier.Ray(xyz(from), xyz(way)), 1, true);
    return hit ? addScaled(from, way, hit.timeOfImpact) : undefined;
  }

  distanceTo(point: Vec3): number {
    const nearest = this.#fresh().projectPoint(xyz(point), true);
    return nearest ? distance(vecOf(nearest.point), point) : Number.POSITIVE_INFINITY;
  }

  free(): void {
    this.#world.free();
  }

  /** Rapier's queries see a change only after a step. */
  #fresh(): Rapier.World {
    if (this.#isStale) this.#world.step();
    this.#isStale = false;
    return this.#world;
  }

  #filter(counts: (solid: Fixed) => boolean): (collider: Rapier.Collider) => boolean {
    return (collider) => {
      const solid = this.#solids.get(collider);
      return solid !== undefined && counts(solid);
    };
  }

  #near(middle: Rapier.Vector, halfSize: Rapier.Vector): Rapier.Collider[] {
    const found: Rapier.Collider[] = [];
    this.#fresh().collidersWithAabbIntersectingAabb(middle, halfSize, (collider) => found.push(collider) > 0);
    return found;
  }

  #around(feet: Vec3): Rapier.Collider[] {
    const found: Rapier.Collider[] = [];
    const note = (collider: Rapier.Collider): boolean => found.push(collider) > 0;
    this.#fresh().intersectionsWithShape(middleOver(feet), UPRIGHT, this.#walkerShape, note);
    return found;
  }
}
