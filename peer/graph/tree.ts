import { earliestFirst } from "../log/record.ts";
import { EntityState, phaseOf } from "./entity-state.ts";
import { creatorOf, type Grab, type GraphRecord, isSpawning, isTransientId } from "./records.ts";

/** An entity's records, and its place in the tree that follows from everyone's. */
export class Node {
  state: EntityState;
  readonly isTransient: boolean;
  parent: Node | undefined;
  /** It exists, and so do its ancestors, and no creator that they need is absent. */
  isVisible = false;
  /** G3: its placement closed a cycle, and was the latest in it, so it has no parent. */
  breaksCycle = false;
  holds: Grab[] = [];

  constructor(readonly id: string) {
    this.state = new EntityState(id);
    this.isTransient = isTransientId(id);
  }

  /** Even a viewer may change such an entity. */
  isTransientOf(peer: string): boolean {
    return this.isTransient && this.state.creator === peer;
  }
}

export interface TreeOptions {
  isPresent(creator: string): boolean;
  /** Called before these nodes' records change. What it returns is called afterwards, with all that may have changed. */
  onChange(touched: Node[], batch: GraphRecord[]): (affected: Node[]) => void;
}

/** Every entity that the records speak of, as a forest. */
export class Tree {
  readonly nodes = new Map<string, Node>();
  /** By the parent that their records name, which may be missing, or in a cycle. */
  readonly #claimants = new Map<string, Set<Node>>();
  readonly #namedParents = new WeakMap<Node, string>();

  constructor(private readonly options: TreeOptions) {}

  /** With `replaces`, every entity that lasts starts afresh, and keeps only what is in the batch. */
  apply(batch: GraphRecord[], replaces = false): void {
    const ordered = [...batch].sort((a, b) => phaseOf(a) - phaseOf(b));
    for (const record of ordered) {
      const { entity } = record;
      // Anything else about a spawned entity that is not here is about one that has been despawned and forgotten.
      const isNew = !this.nodes.has(entity) && (!creatorOf(entity) || isSpawning(record));
      if (isNew) this.nodeOf(entity);
    }
    const touched = replaces
      ? [...this.nodes.values()].filter(({ isTransient }) => !isTransient)
      : [...new Set(ordered.flatMap(({ entity }) => this.nodes.get(entity) ?? []))];
    const done = this.options.onChange(touched, batch);
    for (const node of replaces ? touched : []) node.state = new EntityState(node.id);
    for (const record of ordered) this.nodes.get(record.entity)?.state.apply(record);
    for (const { id, state } of replaces ? touched : []) if (state.creator && !state.creation) this.nodes.delete(id);
    done(this.#refresh(touched));
  }

  nodeOf(id: string): Node {
    const node = this.nodes.get(id) ?? new Node(id);
    this.nodes.set(id, node);
    return node;
  }

  isLive(record: GraphRecord): boolean {
    return this.nodes.get(record.entity)?.state.has(record) ?? false;
  }

  /**
   * A spawned entity's creation is deleted only once it has been despawned. That says as much as the despawning, which
   * can then be deleted too, so nothing at all is kept of it.
   */
  forget(records: GraphRecord[]): void {
    const created = records.filter(isSpawning);
    this.remove(created.flatMap(({ entity }) => this.nodes.get(entity) ?? []));
  }

  remove(nodes: Node[]): void {
    if (nodes.length === 0) return;
    const done = this.options.onChange([], []);
    for (const node of nodes) {
      node.state.creation = undefined;
      this.nodes.delete(node.id);
    }
    done(this.#refresh(nodes));
  }

  transientsOf(creator: string): Node[] {
    return [...this.nodes.values()].filter(({ isTransient, state }) => isTransient && state.creator === creator);
  }

  creatorCameOrWent(creator: string): void {
    const nodes = this.transientsOf(creator);
    if (nodes.length > 0) this.options.onChange([], [])(this.#refresh(nodes));
  }

  /** It, and all that are shown under it. */
  subtreeOf(root: Node): Node[] {
    const nodes = [root];
    for (const node of nodes)
      for (const child of this.#claimants.get(node.id) ?? []) if (child.parent === node) nodes.push(child);
    return nodes;
  }

  /** Returns the nodes whose place may have changed, each after its parent. */
  #refresh(touched: Node[]): Node[] {
    const affected = new Set(touched);
    // A node that keeps its parent and stays as visible as it was changes nothing below it.
    const moved = new Set(touched.filter((node) => this.#renameParent(node) || node.isVisible !== this.#isHere(node)));
    for (const node of moved) for (const child of this.#claimants.get(node.id) ?? []) moved.add(child);
    for (const node of moved) {
      affected.add(node);
      node.breaksCycle = this.#breaksCycle(node);
      node.parent = node.breaksCycle ? undefined : this.#namedParentOf(node);
    }
    const ordered = Array.from(affected, (node) => ({ node, depth: depthOf(node) })).sort((a, b) => a.depth - b.depth);
    for (const { node } of ordered) {
      const isRoot = node.breaksCycle || node.state.parentId === undefined;
      node.isVisible = this.#isHere(node) && (isRoot || Boolean(node.parent?.isVisible));
      node.holds = node.isVisible ? node.state.holds : [];
    }
    return ordered.map(({ node }) => node);
  }

  #isHere({ isTransient, state }: Node): boolean {
    return state.exists && (!isTransient || this.options.isPresent(state.creator ?? ""));
  }

  /** Returns whether the node has a parent or had one: the record that names it may have changed a cycle's latest. */
  #renameParent(node: Node): boolean {
    const [before, after] = [this.#namedParents.get(node), node.state.exists ? node.state.parentId : undefined];
    if (before === after) return after !== undefined;
    if (before !== undefined && this.#claimants.get(before)?.delete(node) && !this.#claimants.get(before)?.size)
      this.#claimants.delete(before);
    if (after === undefined) this.#namedParents.delete(node);
    else {
      this.#namedParents.set(node, after);
      this.#claimants.set(after, (this.#claimants.get(after) ?? new Set<Node>()).add(node));
    }
    return true;
  }

  #namedParentOf(node: Node): Node | undefined {
    const parent = this.nodes.get(this.#namedParents.get(node) ?? "");
    return parent?.state.exists ? parent : undefined;
  }

  #breaksCycle(node: Node): boolean {
    const chain = new Set([node]);
    let next = this.#namedParentOf(node);
    for (; next && !chain.has(next); next = this.#namedParentOf(next)) chain.add(next);
    if (next !== node) return false;
    const records = [...chain].flatMap(({ state }) => state.placement ?? state.creation ?? []);
    return records.sort(earliestFirst).at(-1)?.entity === node.id;
  }
}

function depthOf(node: Node): number {
  let depth = 0;
  for (let above = node.parent; above; above = above.parent) depth++;
  return depth;
}
