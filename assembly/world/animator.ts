import { clearOfGround } from "../../modules/physics/body-shape.ts";
import type { Physics } from "../../modules/physics/engine.ts";
import {
  addScaled,
  angleBetween,
  clamp,
  compose,
  distance,
  invert,
  length,
  multiply,
  type Pose,
  type Quat,
  slerp,
  subtract,
  UNTURNED,
  type Vec3,
} from "../../peer/math.ts";
import { poseInHand } from "../../peer/ownership/held-pose.ts";
import type { HeldHand } from "../../peer/session/remote-peer.ts";
import type { PartShape } from "../scene/kind.ts";
import { DRIVEN_DEPTH } from "../scene/places.ts";
import { isDriven, seatedPose } from "./assembly.ts";
import { solveHeld } from "./carry.ts";
import type { WorldEntity } from "./entity.ts";
import { playFall } from "./falls.ts";
import { perceived, type Viewpoint } from "./perception.ts";
import type { Rest, Take } from "./records.ts";
import { SpatialIndex } from "./spatial-index.ts";
import { type EntityViews, ViewCache } from "./view-cache.ts";
import { inOrder, isHeldBy, loadOf, type World } from "./world.ts";

const GLIDE_MS_PER_METRE = 700;
const SHORTEST_GLIDE_MS = 120;
const LONGEST_GLIDE_MS = 600;
/** A fall that is stamped further ahead of the room clock is not played, or the entity would hang until then. */
const LONGEST_WAIT_MS = 250;

export interface AnimatorSources {
  self: string;
  localNow(): number;
  roomNow(): number;
  handOf(take: Take): HeldHand;
  physics(): Physics | undefined;
  /** Where a challenge's body was, some time ago. */
  simulated(id: string, agoMs: number): Pose | undefined;
  /** Everyone, while the perception filter is on. */
  viewpoints(): Viewpoint[];
}

interface EntityAnimation {
  entity: WorldEntity;
  /** Names what moves the entity. When it changes, the entity glides from where it was shown. */
  driver: string;
  /** These two are as of the last `commit`. */
  pose: Pose;
  teleportCount: number;
  /** Set while it glides out of this participant's hand, which it does even if its new holder teleports (O3). */
  isBeingLost: boolean;
  /** One that takes over from another starts at full speed, or a string of interruptions would leave it hanging. */
  glide?: { offset: Vec3; twist: Quat; startMs: number; durationMs: number; takesOver: boolean };
  fall?: { rest: Rest; at(elapsedMs: number): Pose };
  /** Set while it only rides on another that is moving. Then nothing is kept of it from frame to frame. */
  ride: { leader: EntityAnimation; offset: Pose } | undefined;
  solved: { pass: number; pose: Pose };
}

/** The part that places this one: the one that a fastener is in, or the first of a compound body. */
function leaderOf({ id, status, joint }: WorldEntity): string | undefined {
  const leader = status.type === "lodged" ? status.lodging.part : joint?.compound.members[0].id;
  return leader === id ? undefined : leader;
}

/** In the frame of its leader. */
function offsetOf({ kind, status, joint }: WorldEntity): Pose | undefined {
  if (status.type !== "lodged") return joint?.offset;
  // Driven, its head is flush with the surface; before that, only its tip is in.
  const outward = kind.size[2] * (isDriven(status.lodging) ? -DRIVEN_DEPTH : 0.3);
  return compose(status.lodging.pose, { position: [0, 0, outward], orientation: UNTURNED });
}

const depthOf = (entity: WorldEntity): number => (entity.status.type === "lodged" ? 2 : leaderOf(entity) ? 1 : 0);
const leadersFirst = (a: WorldEntity, b: WorldEntity): number => depthOf(a) - depthOf(b);

const radiusOf = ({ kind }: WorldEntity): number => Math.max(kind.gripRadius, length(kind.size) / 2);

/** The first part of a compound body keeps all of it above the ground. */
const shapeOf = (entity: WorldEntity): PartShape =>
  entity.joint && !leaderOf(entity) ? entity.joint.compound.shape : entity.kind;

/** Where each entity is shown from moment to moment. Looking at it changes nothing; only `show` and `commit` do. */
export class Animator {
  private world: World | undefined;
  private readonly animations = new Map<string, EntityAnimation>();
  /** Only these cost anything in a frame. */
  private moving = new Set<EntityAnimation>();
  /** Whose views may be out of date. */
  private readonly moved = new Set<string>();
  private readonly views = new ViewCache();
  private settled = new SpatialIndex<EntityAnimation>();
  /** Counts the passes over all that moves, and is 0 between them. In a pass each pose is solved once. */
  private pass = 0;
  private passes = 0;

  constructor(private readonly sources: AnimatorSources) {}

  /** Give it every world, in order. */
  show(world: World): void {
    const isNewScene = world.scene !== this.world?.scene;
    if (isNewScene) {
      this.animations.clear();
      this.moving.clear();
      this.moved.clear();
      this.settled = new SpatialIndex();
    }
    this.world = world;
    const changed = isNewScene ? [...world.entities.values()] : world.changed;
    this.pass = ++this.passes;
    for (const entity of [...changed].sort(leadersFirst)) this.update(entity);
    // What is placed by another part moves with it, and comes after it in every frame.
    for (const { entity } of this.moving) {
      const members = leaderOf(entity) ? [] : (entity.joint?.compound.members ?? []);
      for (const { id } of members) this.moving.add(this.animationOf(id));
      for (const { fastener } of world.assembly.lodgedIn.get(entity.id) ?? [])
        this.moving.add(this.animationOf(fastener));
    }
    this.moving = new Set([...this.moving].sort((a, b) => leadersFirst(a.entity, b.entity)));
    this.commit();
  }

  /** Moves on to the present: starts and ends glides and falls. */
  commit(): void {
    this.pass = ++this.passes;
    for (const animation of this.moving) {
      if (animation.ride && this.moving.has(animation.ride.leader)) continue;
      this.startFall(animation);
      if (this.needsGlide(animation)) this.startGlide(animation);
      animation.driver = this.driverOf(animation.entity);
      animation.teleportCount = this.teleportCountOf(animation.entity);
      const { glide } = animation;
      if (glide && this.sources.localNow() >= glide.startMs + glide.durationMs) animation.glide = undefined;
      animation.isBeingLost &&= animation.glide !== undefined;
      animation.pose = this.solvedPose(animation);
      animation.ride = animation.glide ? undefined : this.rideOf(animation.entity);
      if (!this.hasSettled(animation)) continue;
      this.moving.delete(animation);
      animation.fall = undefined;
      this.moved.add(animation.entity.id);
      this.settled.set(animation.entity.id, animation, animation.pose.position, radiusOf(animation.entity));
    }
    this.pass = 0;
  }

  /** The entities that are shown with any part of them within this many metres, and perhaps others, in order of id. */
  near(position: Vec3, within: number): { id: string; entity: WorldEntity; pose: Pose }[] {
    const found = [];
    this.pass = ++this.passes;
    for (const { entity } of new Set([...this.settled.near(position, within), ...this.moving])) {
      const pose = this.poseOf(entity.id);
      if (distance(position, pose.position) <= within + radiusOf(entity)) found.push({ id: entity.id, entity, pose });
    }
    this.pass = 0;
    return inOrder(found);
  }

  poseOf(id: string): Pose {
    return this.shownOf(this.animationOf(id));
  }

  /** Where the entity would be with no glide. */
  solve(entity: WorldEntity): Pose {
    const leader = entity.joint && leaderOf(entity);
    return entity.joint && leader
      ? compose(this.solve(this.animationOf(leader).entity), entity.joint.offset)
      : this.aimOf(entity);
  }

  view(): EntityViews {
    if (!this.world) return { entities: [], holes: [], fasteners: [] };
    for (const { entity } of this.moving) this.moved.add(entity.id);
    this.pass = ++this.passes;
    const views = this.views.viewsOf(this.world, this.moved, (id) => this.poseOf(id));
    this.pass = 0;
    if (this.moved.size > 0) this.moved.clear();
    return views;
  }

  private animationOf(id: string): EntityAnimation {
    const animation = this.animations.get(id);
    if (!animation) throw new Error(`No thing has the id ${id}`);
    return animation;
  }

  /** Gives the entity's animation its latest state. */
  private update(entity: WorldEntity): void {
    const known = this.animations.get(entity.id);
    const animation = known ?? this.newAnimation(entity);
    const { self } = this.sources;
    // Our own hand may have moved since the last commit, and a glide must start from where it is now.
    const { holds } = loadOf(animation.entity);
    const isOursAlone = holds.length > 0 && holds.every((take) => take.author === self);
    if (isOursAlone || animation.ride) animation.pose = this.solvedPose(animation);
    animation.ride = undefined;
    animation.isBeingLost = !isHeldBy(entity, self) && (animation.isBeingLost || isHeldBy(animation.entity, self));
    animation.entity = entity;
    this.animations.set(entity.id, animation);
    if (!known || animation.driver !== this.driverOf(entity)) this.moving.add(animation);
    this.moved.add(entity.id);
  }

  private shownOf(animation: EntityAnimation): Pose {
    return this.moving.has(animation) ? this.solvedPose(animation) : animation.pose;
  }

  private rideOf(entity: WorldEntity): EntityAnimation["ride"] {
    const [leader, offset] = [this.animations.get(leaderOf(entity) ?? ""), offsetOf(entity)];
    return leader && offset && this.moving.has(leader) ? { leader, offset } : undefined;
  }

  private solvedPose(animation: EntityAnimation): Pose {
    const { solved } = animation;
    if (this.pass === 0 || solved.pass !== this.pass) solved.pose = this.shownPose(animation);
    solved.pass = this.pass;
    return solved.pose;
  }

  private isLed(entity: WorldEntity): boolean {
    const animation = this.animations.get(leaderOf(entity) ?? "");
    return animation !== undefined && this.moving.has(animation);
  }

  private newAnimation(entity: WorldEntity): EntityAnimation {
    const pose = this.aimOf(entity);
    return {
      entity,
      driver: this.driverOf(entity),
      pose,
      teleportCount: 0,
      isBeingLost: false,
      ride: undefined,
      solved: { pass: 0, pose },
    };
  }

  private driverOf(entity: WorldEntity): string {
    const { status, joint } = entity;
    if (joint && leaderOf(entity)) return joint.compound.id;
    if (status.type === "anchored") return status.footing;
    if ("seating" in status) return `${status.seating.place.id} ${status.seating.flipped}`;
    if (status.type === "lodged") return `${status.lodging.part} ${isDriven(status.lodging)}`;
    if (status.type === "resting") return status.rest?.id ?? "start";
    if (status.type === "simulated") return status.type;
    const hands = loadOf(entity).holds.map((take) => take.id + this.sources.handOf(take).phase);
    return hands.join() + (joint?.compound.id ?? "");
  }

  private teleportCountOf(entity: WorldEntity): number {
    return loadOf(entity).holds.reduce((sum, take) => sum + (this.sources.handOf(take).teleportCount ?? 0), 0);
  }

  private needsGlide({ entity, driver, teleportCount, isBeingLost }: EntityAnimation): boolean {
    return driver !== this.driverOf(entity) || (isBeingLost && teleportCount !== this.teleportCountOf(entity));
  }

  private fallTimeOf({ status }: WorldEntity): { rest: Rest; elapsedMs: number } | undefined {
    const rest = status.type === "resting" ? status.rest : undefined;
    if (!rest) return undefined;
    const sinceMs = this.sources.roomNow() - rest.at;
    if (sinceMs < -LONGEST_WAIT_MS) return undefined;
    const elapsedMs = Math.max(0, sinceMs);
    const slowestMs = Math.max(0, ...this.sources.viewpoints().map(({ latencyMs }) => latencyMs));
    return rest.durationMs > 0 && elapsedMs < rest.durationMs + slowestMs ? { rest, elapsedMs } : undefined;
  }

  private startFall(animation: EntityAnimation): void {
    const rest = this.fallTimeOf(animation.entity)?.rest;
    const physics = this.sources.physics();
    if (!rest || !physics || !this.world || animation.fall?.rest === rest || leaderOf(animation.entity)) return;
    animation.fall = { rest, at: playFall(physics, this.world, animation.entity, rest) };
  }

  /** Where the entity would be with no glide of its own. */
  private aimOf(entity: WorldEntity): Pose {
    const [leader, offset] = [leaderOf(entity), offsetOf(entity)];
    const target = leader && offset ? compose(this.poseOf(leader), offset) : this.targetOf(entity);
    return clearOfGround(target, shapeOf(entity));
  }

  private targetOf(entity: WorldEntity): Pose {
    const { status } = entity;
    if ("seating" in status) return seatedPose(status.seating.place, status.seating.flipped);
    if (status.type === "held")
      return solveHeld(loadOf(entity), (take) => poseInHand(take, this.sources.handOf(take).pose));
    if (status.type === "simulated")
      return this.perceived((agoMs) => this.sources.simulated(entity.id, agoMs) ?? entity.lastPose);
    const falling = this.fallTimeOf(entity);
    const fall = this.animations.get(entity.id)?.fall;
    if (!falling || fall?.rest !== falling.rest) return entity.lastPose;
    return this.perceived((agoMs) => fall.at(clamp(falling.elapsedMs - agoMs, 0, fall.rest.durationMs)));
  }

  private perceived(poseAgo: (ms: number) => Pose): Pose {
    return perceived(poseAgo, this.sources.viewpoints());
  }

  private startGlide(animation: EntityAnimation): void {
    const target = this.aimOf(animation.entity);
    const offset = subtract(animation.pose.position, target.position);
    const sweep =
      (angleBetween(animation.pose.orientation, target.orientation) * length(animation.entity.kind.size)) / 2;
    animation.glide = {
      offset,
      twist: multiply(animation.pose.orientation, invert(target.orientation)),
      startMs: this.sources.localNow(),
      durationMs: clamp((length(offset) + sweep) * GLIDE_MS_PER_METRE, SHORTEST_GLIDE_MS, LONGEST_GLIDE_MS),
      takesOver: animation.glide !== undefined,
    };
  }

  private shownPose(animation: EntityAnimation): Pose {
    const { entity, glide, ride } = animation;
    if (ride) return clearOfGround(compose(this.shownOf(ride.leader), ride.offset), entity.kind);
    if (this.needsGlide(animation)) return animation.pose;
    const target = this.aimOf(entity);
    if (!glide) return target;
    const share = clamp((this.sources.localNow() - glide.startMs) / glide.durationMs, 0, 1);
    const left = 1 - (glide.takesOver ? (share * (3 - share * share)) / 2 : share * share * (3 - 2 * share));
    const position = addScaled(target.position, glide.offset, left);
    const orientation = multiply(slerp(UNTURNED, glide.twist, left), target.orientation);
    return clearOfGround({ position, orientation }, shapeOf(entity));
  }

  private hasSettled({ entity, glide }: EntityAnimation): boolean {
    const { status } = entity;
    if (glide || status.type === "held" || status.type === "simulated" || this.fallTimeOf(entity)) return false;
    return !this.isLed(entity);
  }
}
