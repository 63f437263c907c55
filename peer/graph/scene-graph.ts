import { digestOf } from "../digest.ts";
import type { EventQueue } from "../events.ts";
import { limits } from "../limits.ts";
import { epochAfter } from "../log/epoch.ts";
import { compareText, packPose } from "../log/record.ts";
import type { RecordLog } from "../log/record-log.ts";
import { newPose, type Pose, type Vec3 } from "../math.ts";
import { RACE_MS } from "../ownership/arbitration.ts";
import type { StreamTuning } from "../pose/traffic.ts";
import type { HeldHand } from "../session/remote-peer.ts";
import type { RoomClock } from "../session/room-clock.ts";
import type { Session } from "../session/session.ts";
import { type Entity, type EntityInit, OK, type PoseDriver, refuse, type Verdict } from "../types.ts";
import { creationOf, requireDeclaredId } from "./creation.ts";
import { type EntityBackend, EntityHandle } from "./entity.ts";
import { Grips } from "./grips.ts";
import { Motions } from "./motion.ts";
import { Poses } from "./poses.ts";
import { Properties } from "./properties.ts";
import {
  creatorOf,
  GRAPH_TYPES,
  type Grab,
  type GraphFields,
  type GraphRecord,
  graphSchema,
  isSpawning,
  isTransientId,
  PRIORITY,
  spawnedId,
} from "./records.ts";
import { TransientSync } from "./transient-sync.ts";
import { type Node, Tree } from "./tree.ts";

/** A record that is older than this when it is first seen, as on joining, is no race. */
const FRESH_MS = 1_000;

interface SceneGraphOptions {
  self: string;
  log: Pick<RecordLog, "define" | "write" | "transact" | "isOpening" | "generation">;
  session: Session;
  clock: Pick<RoomClock, "now" | "stamp">;
  tuning: StreamTuning;
  queue: EventQueue;
  localNow(): number;
  isPresent(peer: string): boolean;
  /** Why nothing can be changed any more, if so. */
  closed(): string | undefined;
  /** Why this participant can change only their own transient entities, if so. */
  refusal(): string | undefined;
  onEntity(event: "spawn" | "despawn", entity: Entity): void;
  onRelease(entity: Entity, velocity: Vec3): void;
  dropped(cause: string): void;
}

/** What listeners were last told of an entity. */
interface Told {
  parent: Node | undefined;
  owner: string | undefined;
  holders: string;
}

const isSettled = (node: Node | undefined): boolean => Boolean(node?.state.creation ?? node?.state.despawn);
const holdersOf = ({ holds }: Node): string => holds.map(({ author, hand, grip }) => author + hand + grip).join();

/** The room's entities: what can be done to them, and telling listeners what has been. */
export class SceneGraph implements EntityBackend {
  readonly poses: Poses;
  readonly properties: Properties;
  readonly grips: Grips;
  readonly drivers: PoseDriver[] = [];
  readonly #tree: Tree;
  readonly #motions: Motions;
  readonly #transients: TransientSync;
  readonly #handles = new WeakMap<Node, EntityHandle>();
  readonly #nodes = new WeakMap<Entity, Node>();
  readonly #visible = new Map<Node, Told>();
  readonly #cycleBreakers = new Set<Node>();
  readonly #seenMs = new WeakMap<GraphRecord, number>();
  /** The page's own entities, to be declared again if their records come to count for nothing. */
  readonly #declared = new Map<string, GraphFields>();
  /** False from a change in which records count until this peer has been able to answer it. */
  #isInStep = true;
  #generation = "";
  #spawned = 0;

  constructor(private readonly options: SceneGraphOptions) {
    const { self, log, session, clock, tuning, queue, localNow, isPresent, dropped } = options;
    const { peers, channels } = session;
    const write = (fields: GraphFields): GraphRecord => this.#write(fields);
    const tree = new Tree({
      isPresent: (peer) => peer === self || isPresent(peer),
      onChange: (touched, batch) => this.#beforeChange(touched, batch),
    });
    const poses = new Poses({
      self,
      localNow,
      handOf: (grab) => this.#handOf(grab),
      readDriven: (node, out) => this.#readDriven(node, out),
      readMoving: (node, out) => this.#motions.readPose(node, out),
    });
    this.#tree = tree;
    this.poses = poses;
    this.#transients = new TransientSync({ tree, peers, localNow, stamp: () => clock.stamp(), dropped });
    this.properties = new Properties({
      ...{ peers, localNow, write },
      nodeOf: (id) => tree.nodes.get(id),
      onChange: (node, key) => {
        if (this.#visible.has(node)) queue.add(() => EntityHandle.emit(this.entityOf(node), "change", key));
      },
    });
    this.#motions = new Motions({
      ...{ peers, tuning, localNow, write },
      takeOver: (node) => {
        const shown = poses.readLocal(node, newPose());
        poses.endGlide(node);
        return shown;
      },
    });
    this.grips = new Grips({
      ...{ session, poses, localNow, write },
      isRace: (rival) => this.#isRace(rival),
      transact: (writes) => log.transact(writes),
      onRelease: (node, pose, velocity, priority) => {
        this.#writePlacement(node, node.parent, pose, priority);
        if (node.holds.length === 0) options.onRelease(this.entityOf(node), velocity);
      },
    });
    log.define({
      names: GRAPH_TYPES,
      schema: graphSchema,
      apply: (batch) => tree.apply(batch.filter(({ entity }) => !isTransientId(entity))),
      replace: (all) => {
        if (log.generation !== this.#generation)
          for (const each of [this.properties, this.#motions]) each.forgetUnstored();
        this.#generation = log.generation;
        tree.apply(
          all.filter(({ entity }) => !isTransientId(entity)),
          true,
        );
        this.#isInStep = false;
      },
      isLive: (record) => tree.isLive(record),
      isPinned: isSpawning,
      forget: (records) => tree.forget(records),
    });
    channels.add("transient entities", this.#transients);
    channels.add("properties", this.properties);
    channels.add("motion", this.#motions);
    session.sender.isMovingNear = (position) => this.#motions.isMovingNear(position);
    session.addHoldCheck((hand) => this.grips.isHolding(hand));
    session.sender.addPartnerCheck((peer) => this.grips.isPartner(peer));
  }

  entity(id: string): Entity | undefined {
    const node = this.#tree.nodes.get(id);
    return node?.isVisible ? this.entityOf(node) : undefined;
  }

  entities(): Entity[] {
    return Array.from(this.#visible.keys(), (node) => this.entityOf(node));
  }

  entityOf(node: Node): EntityHandle {
    const handle = this.#handles.get(node) ?? new EntityHandle(node, this);
    this.#handles.set(node, handle);
    this.#nodes.set(handle, node);
    return handle;
  }

  spawn(init: EntityInit): Entity {
    const isTransient = Boolean(init.transient || init.parent?.transient);
    return this.#create("spawn", spawnedId(this.options.self, isTransient, ++this.#spawned), init);
  }

  declare(id: string, init: EntityInit): Entity {
    requireDeclaredId(id);
    if (init.transient || init.parent?.transient)
      throw new RangeError(
        "declare: a declared entity is part of the page, so neither it nor its parent can be transient",
      );
    return this.#create("declare", id, init);
  }

  change(node: Node, action: () => Verdict): Verdict {
    const reason = this.#refusalFor(node.id) ?? (node.isVisible ? undefined : "that entity is no longer in the room");
    return reason ? refuse(reason) : this.options.queue.after(action);
  }

  setParent(node: Node, entity: Entity | undefined): Verdict {
    const parent = entity && this.#nodes.get(entity);
    if (entity && !parent?.isVisible) return refuse("the parent is not an entity in this room");
    if (parent === node.parent) return OK;
    if (parent?.isTransient && !node.isTransient) return refuse("an entity that lasts cannot go under a transient one");
    for (let above = parent; above; above = above.parent)
      if (above === node) return refuse("an entity cannot go under itself, or under one of its children");
    this.options.log.transact(() => {
      this.#settleCycles();
      this.#writePlacement(node, parent, this.poses.readWorld(node, newPose()), PRIORITY.asked);
    });
    return OK;
  }

  /** For a module that has worked out where an entity ends up. Returns the id of the record that says so. */
  place(entity: Entity, world: Pose): string | undefined {
    const node = this.#nodes.get(entity);
    if (!node?.isVisible || this.options.refusal()) return undefined;
    return this.options.queue.after(() => {
      const { id } = this.#writePlacement(node, node.parent, world, PRIORITY.released);
      this.poses.endGlide(node);
      return id;
    });
  }

  claim(node: Node): Verdict {
    const { state } = node;
    if (state.owner === this.options.self) return OK;
    if (state.claim && this.#isRace(state.claim)) return refuse("someone else got there first");
    this.#settleCycles();
    const [epoch, pose] = [epochAfter(state.claim?.epoch), packPose(this.poses.readLocal(node, newPose()))];
    this.#write({ type: "claim", entity: node.id, epoch, placement: state.basis.placement, pose });
    return OK;
  }

  move(node: Node, pose: Pose): Verdict {
    if (node.holds.length > 0) return refuse("it is being held");
    if (node.state.owner !== this.options.self) return refuse("only its owner can move it: claim it first");
    this.#settleCycles();
    this.poses.endGlide(node);
    // Now, and not at the next frame, which would make every sample half a frame older.
    if (this.#motions.move(node, pose)) this.options.session.sender.send("anything");
    return OK;
  }

  /** G3: each child gets a record of its own, so that a concurrent move to another parent does not save it. */
  despawn(node: Node): Verdict {
    this.options.log.transact(() => {
      for (const { id } of this.#tree.subtreeOf(node).reverse()) this.#write({ type: "despawn", entity: id });
    });
    return OK;
  }

  creatorCameOrWent(peer: string): void {
    this.#tree.creatorCameOrWent(peer);
  }

  /** After others' records have been applied, or the rules for them have changed. */
  reconcile(): void {
    const isRefused = this.options.refusal() !== undefined;
    if (isRefused) this.grips.openHands();
    this.grips.reconcile();
    this.#isInStep &&= !isRefused;
    if (this.#isInStep || isRefused) return;
    this.#isInStep = true;
    this.grips.restart();
    for (const [id, fields] of this.#declared) if (!isSettled(this.#tree.nodes.get(id))) this.#write(fields);
  }

  frame(): void {
    this.#transients.sweep();
    this.#settleCycles();
    this.grips.frame();
    this.settle({ all: false });
  }

  /** Stores what has been streamed. */
  settle(options: { all: boolean }): void {
    this.#motions.settle(options);
    this.properties.settle(options);
  }

  digest(): string {
    const nodes = [...this.#visible.keys()].sort((a, b) => compareText(a.id, b.id));
    const rows = nodes.map((node) => {
      const { id, parent, state } = node;
      const pose = packPose(this.#motions.ownPose(node) ?? state.pose);
      return [id, parent?.id, pose, state.owner, holdersOf(node), state.creation?.grips, this.properties.shared(node)];
    });
    return digestOf(JSON.stringify(rows));
  }

  #create(call: string, entity: string, init: EntityInit): Entity {
    // A page declares its entities whoever opens it. A viewer's show once someone else has declared them too.
    const refusal = call === "declare" ? this.options.closed() : this.#refusalFor(entity);
    if (refusal) throw new Error(`${call}: ${refusal}`);
    const fields = { ...creationOf(call, init), entity, parent: init.parent?.id ?? null };
    const known = this.#tree.nodes.get(entity);
    if (known && isSettled(known)) {
      if (!this.#declared.has(entity)) this.#declared.set(entity, fields);
      return this.entityOf(known);
    }
    // A parent that has been despawned will do: its children go with it, as they would have a moment earlier.
    if (init.parent && !this.#nodes.has(init.parent))
      throw new RangeError(`${call}: the parent is not an entity of this participant's room`);
    if (this.#visible.size >= limits.entities)
      throw new RangeError(`${call}: the room is at its limit of ${limits.entities} entities`);
    return this.options.queue.after(() => {
      if (call === "declare") this.#declared.set(entity, fields);
      if (this.#refusalFor(entity)) this.#isInStep = false;
      this.#write(fields);
      return this.entityOf(this.#tree.nodeOf(entity));
    });
  }

  #refusalFor(entity: string): string | undefined {
    const { self, closed, refusal } = this.options;
    return closed() ?? (isTransientId(entity) && creatorOf(entity) === self ? undefined : refusal());
  }

  #write(fields: GraphFields): GraphRecord {
    if (isTransientId(fields.entity)) return this.#transients.writeRecord(fields);
    return this.options.log.write(fields, {
      handEvent: fields.type === "grab" || fields.type === "drop",
    }) as GraphRecord;
  }

  #writePlacement(node: Node, parent: Node | undefined, world: Pose, priority: 0 | 1 | 2): GraphRecord {
    return this.#write({
      ...{ type: "place", entity: node.id, epoch: epochAfter(node.state.placement?.epoch), priority },
      ...{ parent: parent?.id ?? null, pose: packPose(this.poses.toLocal(parent, world)), world: packPose(world) },
    });
  }

  /** Makes it so in the records that these have no parent, or they would go back when the cycle was undone. */
  #settleCycles(): void {
    for (const node of this.#cycleBreakers)
      this.#writePlacement(node, undefined, node.state.placement?.world ?? node.state.pose, PRIORITY.inferred);
  }

  #isRace(rival: GraphRecord): boolean {
    const sinceMs = this.options.localNow() - (this.#seenMs.get(rival) ?? Number.NEGATIVE_INFINITY);
    return rival.author !== this.options.self && sinceMs < RACE_MS;
  }

  #handOf({ author, hand, seq, entity }: Grab): HeldHand {
    const { self, session, localNow } = this.options;
    if (author === self) return { pose: session.own.body[hand], phase: "live" };
    // A transient entity's records are not in the log whose numbers samples carry.
    const held = session.peers.known.get(author)?.handFor({ hand, seq: isTransientId(entity) ? 0 : seq }, localNow());
    return held ?? { pose: undefined, phase: "unseen" };
  }

  #readDriven(node: Node, out: Pose): Pose | undefined {
    for (const driver of this.drivers) if (driver(this.entityOf(node), node.state.placement?.id, out)) return out;
    return undefined;
  }

  #beforeChange(touched: Node[], batch: GraphRecord[]): (affected: Node[]) => void {
    const { log, clock, localNow } = this.options;
    for (const record of batch)
      if (!log.isOpening && clock.now() - record.at < FRESH_MS) this.#seenMs.set(record, localNow());
    const moved = new Set(batch.flatMap(({ type, entity }) => (type === "set" ? [] : entity)));
    const gliding = touched.filter(({ id, isVisible }) => isVisible && moved.has(id));
    const shown = new Map(gliding.map((node) => [node, this.poses.lastShown(node)]));
    return (affected) => {
      for (const node of affected) {
        this.#cycleBreakers[node.breaksCycle && node.isVisible ? "add" : "delete"](node);
        this.#motions.refresh(node);
        this.grips.refresh(node);
        const pose = shown.get(node);
        if (pose && node.isVisible) this.poses.glideFrom(node, pose);
      }
      // What a listener reads of a despawned entity is as it last was.
      for (const record of batch) {
        const node = this.#tree.nodes.get(record.entity);
        if (node?.state.exists && record.type === "create") this.properties.refresh(node);
        else if (node?.state.exists && record.type === "set") this.properties.refresh(node, record.key);
      }
      for (const node of [...affected].reverse()) if (!node.isVisible) this.#tellGone(node);
      for (const node of affected) if (node.isVisible) this.#tell(node);
    };
  }

  #tellGone(node: Node): void {
    if (!this.#visible.delete(node)) return;
    const entity = this.entityOf(node);
    this.options.queue.add(() => EntityHandle.emit(entity, "despawn"));
    this.options.queue.add(() => this.options.onEntity("despawn", entity));
  }

  #tell(node: Node): void {
    const { queue, onEntity } = this.options;
    const [before, entity] = [this.#visible.get(node), this.entityOf(node)];
    const now: Told = { parent: node.parent, owner: node.state.owner, holders: holdersOf(node) };
    this.#visible.set(node, now);
    if (!before) queue.add(() => onEntity("spawn", entity));
    for (const event of ["parent", "owner", "holders"] as const)
      if (before && before[event] !== now[event]) queue.add(() => EntityHandle.emit(entity, event));
  }
}
