import { compose, type Pose } from "../../peer/math.ts";
import { frozenCopy } from "../../peer/read-only.ts";
import type { EntityView, HoleView, View } from "../api.ts";
import type { WorldEntity } from "./entity.ts";
import { fastenerView, gripsAt, stackView, viewOf } from "./entity-views.ts";
import type { World } from "./world.ts";

export type EntityViews = Pick<View, "entities" | "holes" | "fasteners">;

interface Entry {
  entity: WorldEntity;
  pose: Pose;
  view: EntityView;
  index: number;
  holes?: HoleView[];
}

const isSamePose = (a: Pose, b: Pose): boolean =>
  a === b ||
  (a.position.every((value, axis) => value === b.position[axis]) &&
    a.orientation.every((value, axis) => value === b.orientation[axis]));

function frozenList<Item>(list: Item[]): Item[] {
  Object.freeze(list);
  return list;
}

/** The frozen views of a world's things. Each is made when its thing changes or moves, and is shared until then. */
export class ViewCache {
  private world: World | undefined;
  private readonly entries = new Map<string, Entry>();
  private stacks: EntityView[] = [];
  private entities: EntityView[] = [];
  private readonly views: Partial<EntityViews> = {};

  /** `moved` has the id of everything whose pose may have changed since the last call. */
  viewsOf(world: World, moved: Iterable<string>, poseOf: (id: string) => Pose): EntityViews {
    const { views } = this;
    if (world !== this.world) this.follow(world, poseOf);
    for (const id of moved) this.move(world, id, poseOf(id));
    views.entities ??= frozenList(this.entities.slice());
    views.holes ??= frozenList([...world.assembly.holesIn].flatMap(([part, spots]) => this.holesIn(part, spots)));
    views.fasteners ??= frozenCopy([...world.assembly.lodged.values()].map((lodging) => fastenerView(lodging, world)));
    return { entities: views.entities, holes: views.holes, fasteners: views.fasteners };
  }

  private follow(world: World, poseOf: (id: string) => Pose): void {
    const { views, entries } = this;
    if (world.scene !== this.world?.scene) {
      entries.clear();
      this.stacks = world.scene.stacks.map((stack) => frozenCopy(stackView(stack)));
    }
    if (world.assembly !== this.world?.assembly) {
      for (const entry of entries.values()) entry.holes = undefined;
      views.holes = undefined;
      views.fasteners = undefined;
    }
    this.world = world;
    this.entities = [...this.stacks];
    views.entities = undefined;
    for (const entity of world.entities.values()) {
      let entry = entries.get(entity.id);
      if (entry?.entity !== entity) {
        const pose = poseOf(entity.id);
        entry = { entity, pose, view: frozenCopy(viewOf(entity, pose, gripsAt(entity, pose, world.scene))), index: 0 };
        entries.set(entity.id, entry);
        if (world.assembly.holesIn.has(entity.id)) views.holes = undefined;
      }
      entry.index = this.entities.push(entry.view) - 1;
    }
  }

  private move({ scene }: World, id: string, pose: Pose): void {
    const entry = this.entries.get(id);
    if (!entry || isSamePose(entry.pose, pose)) return;
    const grips = frozenCopy(gripsAt(entry.entity, pose, scene));
    entry.pose = pose;
    entry.view = Object.freeze({ ...entry.view, pose: frozenCopy(pose), grips });
    this.entities[entry.index] = entry.view;
    this.views.entities = undefined;
    if (entry.holes) this.views.holes = undefined;
    entry.holes = undefined;
  }

  private holesIn(part: string, spots: Pose[]): HoleView[] {
    const entry = this.entries.get(part);
    if (!entry) return [];
    entry.holes ??= spots.map((spot) => frozenCopy({ part, pose: compose(entry.pose, spot) }));
    return entry.holes;
  }
}
