import type { Object3D, Quaternion, Raycaster, Vector3 } from "three";
import type { Entity, Room } from "../../core.ts";
import { intoFrame, newPose, place, worldPoseOf } from "./poses.ts";

interface Bound {
  entity: Entity;
  object: Object3D;
  /** The object's transform after the last update. Any difference from it is the page's own doing. */
  position: Vector3;
  quaternion: Quaternion;
}

const pose = newPose();
const parentPose = newPose();

/** Keeps objects where their entities are. */
export class EntityObjects {
  #bound: Bound[] = [];
  /** Objects are made on the next update, by when the page has bound those that it makes itself. */
  readonly #spawned: Entity[];

  constructor(
    private readonly room: Room,
    private readonly scene: Object3D,
    private readonly createObject?: (entity: Entity) => Object3D | undefined,
  ) {
    this.#spawned = [...room.entities()];
  }

  spawned(entity: Entity): void {
    this.#spawned.push(entity);
  }

  bind(entity: Entity, object: Object3D): void {
    if (typeof entity?.readPose !== "function") throw new TypeError("bind takes an entity first, and then its object");
    if (!object?.isObject3D) throw new TypeError(`the object for the entity "${entity.id}" is not an Object3D`);
    this.#bound = this.#bound.filter((each) => each.object !== object);
    if (!object.parent) this.scene.add(object);
    place(object, entity.readPose(pose));
    this.#bound.push({ entity, object, position: object.position.clone(), quaternion: object.quaternion.clone() });
    // An object is placed relative to its parents, so they go first.
    this.#bound.sort((a, b) => depthOf(a.object) - depthOf(b.object));
  }

  despawned({ id }: Entity): void {
    for (const { entity, object } of this.#bound) if (entity.id === id) object.removeFromParent();
    this.#bound = this.#bound.filter(({ entity }) => entity.id !== id);
  }

  update(): void {
    for (let entity = this.#spawned.shift(); entity; entity = this.#spawned.shift()) this.#create(entity);
    for (const { entity, object, position, quaternion } of this.#bound) {
      const hasMoved = !object.position.equals(position) || !object.quaternion.equals(quaternion);
      if (!hasMoved || !this.#follow(entity, object)) place(object, entity.readPose(pose));
      position.copy(object.position);
      quaternion.copy(object.quaternion);
    }
  }

  /** The nearest entity whose object is visible and in the ray's way. */
  pick(raycaster: Raycaster): { entity: Entity; point: Vector3 } | undefined {
    const objects = this.#bound.map(({ object }) => object);
    for (const object of objects) object.updateWorldMatrix(true, true);
    for (const hit of raycaster.intersectObjects(objects)) {
      const lineage = [hit.object];
      hit.object.traverseAncestors((ancestor) => lineage.push(ancestor));
      const owner = lineage.find((each) => objects.includes(each));
      const entity = this.#bound.find(({ object }) => object === owner)?.entity;
      if (entity && lineage.every(({ visible }) => visible)) return { entity, point: hit.point };
    }
    return undefined;
  }

  #create(entity: Entity): void {
    if (!this.createObject || !this.room.entity(entity.id)) return;
    if (this.#bound.some((each) => each.entity.id === entity.id)) return;
    const object = this.createObject(entity);
    if (object) this.bind(entity, object);
  }

  /** Moves the entity to where the page has put its object, if this participant may. */
  #follow(entity: Entity, object: Object3D): boolean {
    if (entity.owner !== this.room.id) return false;
    worldPoseOf(object, pose);
    return entity.move(entity.parent ? intoFrame(entity.parent.readPose(parentPose), pose) : pose).ok;
  }
}

const depthOf = ({ parent }: Object3D): number => (parent ? 1 + depthOf(parent) : 0);
