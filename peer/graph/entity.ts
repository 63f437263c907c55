import { Listeners } from "../events.ts";
import { newPose, type Pose, type Vec3 } from "../math.ts";
import { checkedPose, requireHand } from "../pose/validation.ts";
import { frozenOnce } from "../read-only.ts";
import type { Entity, EntityEvents, Hand, Holder, Json, Verdict } from "../types.ts";
import type { Grips } from "./grips.ts";
import type { Poses } from "./poses.ts";
import type { Properties } from "./properties.ts";
import type { Node } from "./tree.ts";

const NO_HOLDERS: readonly Holder[] = Object.freeze([]);

/** What an entity's calls are passed on to. */
export interface EntityBackend {
  readonly poses: Pick<Poses, "readWorld" | "readLocal">;
  readonly properties: Pick<Properties, "get" | "set" | "keys">;
  readonly grips: Pick<Grips, "grab" | "release">;
  entityOf(node: Node): Entity;
  /** Refuses if the entity is gone, or this participant is. */
  change(node: Node, action: () => Verdict): Verdict;
  setParent(node: Node, parent: Entity | undefined): Verdict;
  claim(node: Node): Verdict;
  move(node: Node, pose: Pose): Verdict;
  despawn(node: Node): Verdict;
}

/** The calls of `Entity`, which `types.ts` describes. */
export class EntityHandle implements Entity {
  readonly id: string;
  readonly creator: string | undefined;
  readonly transient: boolean;
  readonly #node: Node;
  readonly #backend: EntityBackend;
  #listeners: Listeners<EntityEvents> | undefined;
  #holders: { of: Node["holds"]; list: readonly Holder[] } | undefined;

  constructor(node: Node, backend: EntityBackend) {
    this.id = node.id;
    this.creator = node.state.creator;
    this.transient = node.isTransient;
    this.#node = node;
    this.#backend = backend;
  }

  static emit<Name extends keyof EntityEvents>(
    to: EntityHandle,
    name: Name,
    ...values: Parameters<EntityEvents[Name]>
  ) {
    to.#listeners?.emit(name, ...values);
  }

  get grips(): readonly Vec3[] {
    return frozenOnce(this.#node.state.creation?.grips ?? []);
  }

  get parent(): Entity | undefined {
    return this.#node.parent && this.#backend.entityOf(this.#node.parent);
  }

  get owner(): string | undefined {
    return this.#node.state.owner;
  }

  get holders(): readonly Holder[] {
    const { holds } = this.#node;
    if (holds.length === 0) return NO_HOLDERS;
    if (this.#holders?.of !== holds) {
      const list = holds.map(({ author, hand, grip }) => Object.freeze({ peer: author, hand, grip }));
      this.#holders = { of: holds, list: Object.freeze(list) };
    }
    return this.#holders.list;
  }

  readPose(out = newPose()): Pose {
    return this.#backend.poses.readWorld(this.#node, out);
  }

  readLocalPose(out = newPose()): Pose {
    return this.#backend.poses.readLocal(this.#node, out);
  }

  get(key: string): Json | undefined {
    return this.#backend.properties.get(this.#node, key);
  }

  keys(): string[] {
    return this.#backend.properties.keys(this.#node);
  }

  set(key: string, value: Json): Verdict {
    return this.#change((backend, node) => backend.properties.set(node, key, value));
  }

  setParent(parent: Entity | undefined): Verdict {
    return this.#change((backend, node) => backend.setParent(node, parent));
  }

  claim(): Verdict {
    return this.#change((backend, node) => backend.claim(node));
  }

  move(pose: Pose): Verdict {
    const copy = checkedPose("move: pose", pose);
    return this.#change((backend, node) => backend.move(node, copy));
  }

  grab(hand: Hand): Verdict {
    requireHand(hand);
    return this.#change((backend, node) => backend.grips.grab(node, hand));
  }

  release(hand: Hand): Verdict {
    requireHand(hand);
    return this.#change((backend, node) => backend.grips.release(node, hand));
  }

  despawn(): Verdict {
    return this.#change((backend, node) => backend.despawn(node));
  }

  on<Name extends keyof EntityEvents>(event: Name, listener: EntityEvents[Name]): () => void {
    this.#listeners ??= new Listeners(["change", "owner", "holders", "parent", "despawn"]);
    return this.#listeners.on(event, listener);
  }

  #change(action: (backend: EntityBackend, node: Node) => Verdict): Verdict {
    return this.#backend.change(this.#node, () => action(this.#backend, this.#node));
  }
}
