import { bisector } from "d3-array";
import { quat, vec3 } from "gl-matrix";
import { compose, type Pose, type Quat, type Vec3 } from "../../peer/math.ts";
import { frozenCopy } from "../../peer/read-only.ts";
import type { EntityView, HoleView, View } from "../api.ts";
import type { WorldEntity } from "./entity.ts";
import { fastenerView, gripsAt, stackViews, viewOf } from "./entity-views.ts";
import type { World } from "./world.ts";

export type EntityViews = Pick<View, "entities" | "holes" | "fasteners">;

interface Entry {
  entity: WorldEntity;
  pose: Pose;
  /** Its view, but for where it is. Unlike a frozen one, it is quick to copy. */
  still: EntityView;
  /** Where its view was last. Newer entities may have come before it. */
  index: number;
}

const byId = bisector(({ id }: EntityView) => id);

const isSamePose = (a: Pose, b: Pose): boolean =>
  vec3.exactEquals(a.position, b.position) && quat.exactEquals(a.orientation, b.orientation);

function frozenList<Item>(list: Item[]): Item[] {
  Object.freeze(list);
  return list;
}

const frozenVector = (vector: Vec3): Vec3 => frozenList([vector[0], vector[1], vector[2]]) as Vec3;

function movedView(still: EntityView, { position, orientation: turn }: Pose, grips: Vec3[]): EntityView {
  const view = { ...still };
  const orientation = frozenList([turn[0], turn[1], turn[2], turn[3]]) as Quat;
  view.pose = Object.freeze({ position: frozenVector(position), orientation });
  view.grips = frozenList(grips.map(frozenVector));
  return Object.freeze(view);
}

/** The frozen views of a world's things. Each is made when its thing changes or moves, and is shared until then. */
export class ViewCache {
  private world: World | undefined;
  private readonly entries = new Map<string, Entry>();
  private readonly holes = new Map<string, HoleView[]>();
  /** The stacks, and then the rest in order of id. */
  private entities: EntityView[] = [];
  private readonly views: Partial<EntityViews> = {};

  /** `moved` has the id of everything that has changed, or whose pose may have, since the last call. */
  viewsOf(world: World, moved: Iterable<string>, poseOf: (id: string) => Pose): EntityViews {
    const { views } = this;
    if (world !== this.world) this.follow(world);
    for (const id of moved) this.update(world, id, poseOf(id));
    views.entities ??= frozenList(this.entities.slice());
    views.holes ??= frozenList([...world.assembly.holesIn].flatMap(([part, spots]) => this.holesIn(part, spots)));
    views.fasteners ??= frozenCopy([...world.assembly.lodged.values()].map((lodging) => fastenerView(lodging, world)));
    return { entities: views.entities, holes: views.holes, fasteners: views.fasteners };
  }

  private follow(world: World): void {
    const { views, entries } = this;
    if (world.scene !== this.world?.scene) {
      entries.clear();
      this.entities = [];
    }
    if (world.scene !== this.world?.scene || world.taken !== this.world.taken) {
      for (const [index, stack] of stackViews(world).entries()) this.entities[index] = frozenCopy(stack);
      views.entities = undefined;
    }
    if (world.assembly !== this.world?.assembly) {
      this.holes.clear();
      views.holes = undefined;
      views.fasteners = undefined;
    }
    this.world = world;
  }

  private update({ scene, entities }: World, id: string, pose: Pose): void {
    const [entity, entry] = [entities.get(id), this.entries.get(id)];
    if (!entity || (entry?.entity === entity && isSamePose(entry.pose, pose))) return;
    const grips = gripsAt(entity, pose, scene);
    if (entry?.entity === entity) {
      entry.pose = pose;
      if (this.entities[entry.index]?.id !== id) entry.index = byId.left(this.entities, id, scene.stacks.length);
      this.entities[entry.index] = movedView(entry.still, pose, grips);
    } else {
      const view = frozenCopy(viewOf(entity, pose, grips));
      const index = byId.left(this.entities, id, scene.stacks.length);
      this.entities.splice(index, entry ? 1 : 0, view);
      this.entries.set(id, { entity, pose, still: { ...view }, index });
    }
    this.views.entities = undefined;
    if (this.holes.delete(id)) this.views.holes = undefined;
  }

  private holesIn(part: string, spots: Pose[]): HoleView[] {
    const entry = this.entries.get(part);
    if (!entry) return [];
    const holes = this.holes.get(part) ?? spots.map((spot) => frozenCopy({ part, pose: compose(entry.pose, spot) }));
    this.holes.set(part, holes);
    return holes;
  }
}
