import { clearOfGround } from "../../modules/physics/body-shape.ts";
import type { Physics } from "../../modules/physics/engine.ts";
import {
  addScaled,
  angleBetween,
  clamp,
  compose,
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
import type { Bulk } from "../scene/kind.ts";
import { isDriven, seatedPose } from "./assembly.ts";
import { solveHeld } from "./carry.ts";
import type { Thing } from "./entity.ts";
import { playFall } from "./falls.ts";
import { perceived, type Viewpoint } from "./perception.ts";
import type { Rest, Take } from "./records.ts";
import { type ThingViews, ViewCache } from "./view-cache.ts";
import { isHeldBy, loadOf, type World } from "./world.ts";

const GLIDE_MS_PER_METRE = 700;
const SHORTEST_GLIDE_MS = 120;
const LONGEST_GLIDE_MS = 600;
/** A fall that is stamped further ahead of the room clock is not played, or the thing would hang until then. */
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

interface Actor {
  thing: Thing;
  /** Names what moves the thing. When it changes, the thing glides from where it was shown. */
  motive: string;
  /** These two are as of the last `commit`. */
  pose: Pose;
  teleportCount: number;
  /** Set while it glides out of this participant's hand, which it does even if its new holder teleports (O3). */
  isBeingLost: boolean;
  /** One that takes over from another starts at full speed, or a string of interruptions would leave the thing hanging. */
  glide?: { offset: Vec3; twist: Quat; startMs: number; durationMs: number; takesOver: boolean };
  fall?: { rest: Rest; at(elapsedMs: number): Pose };
}

/** The part that places this one: the one that a fastener is in, or the first of a whole. */
function leaderOf({ id, status, joint }: Thing): string | undefined {
  const leader = status.type === "lodged" ? status.lodging.part : joint?.whole.members[0].id;
  return leader === id ? undefined : leader;
}

/** The first part of a whole keeps all of it above the ground. */
const bulkOf = (thing: Thing): Bulk => (thing.joint && !leaderOf(thing) ? thing.joint.whole.bulk : thing.kind);

/** Where each thing is shown from moment to moment. Looking at it changes nothing; only `show` and `commit` do. */
export class Animator {
  private world: World | undefined;
  private readonly actors = new Map<string, Actor>();
  /** Only these cost anything in a frame. */
  private readonly moving = new Set<Actor>();
  /** Whose views may be out of date. */
  private readonly moved = new Set<string>();
  private readonly views = new ViewCache();

  constructor(private readonly sources: AnimatorSources) {}

  show(world: World): void {
    const before = this.world;
    if (world.scene !== before?.scene) {
      this.actors.clear();
      this.moving.clear();
      this.moved.clear();
    }
    this.world = world;
    const { wholes, lodged } = world.assembly;
    const followers = [...wholes.flatMap(({ members }) => members.slice(1).map(({ id }) => id)), ...lodged.keys()];
    for (const thing of world.things.values()) if (!leaderOf(thing)) this.cast(thing);
    // What is placed by another part comes after it, here and in every frame.
    for (const thing of followers.flatMap((id) => world.things.get(id) ?? [])) {
      const actor = this.cast(thing);
      if (this.moving.delete(actor) || this.isLed(thing)) this.moving.add(actor);
    }
    this.commit();
  }

  /** Moves on to the present: starts and ends glides and falls. */
  commit(): void {
    for (const actor of this.moving) {
      this.startFall(actor);
      if (this.needsGlide(actor)) this.startGlide(actor);
      actor.motive = this.motiveOf(actor.thing);
      actor.teleportCount = this.teleportCountOf(actor.thing);
      const { glide } = actor;
      if (glide && this.sources.localNow() >= glide.startMs + glide.durationMs) actor.glide = undefined;
      actor.isBeingLost &&= actor.glide !== undefined;
      actor.pose = this.shownPose(actor);
      if (!this.hasSettled(actor)) continue;
      this.moving.delete(actor);
      actor.fall = undefined;
      this.moved.add(actor.thing.id);
    }
  }

  poseOf(id: string): Pose {
    const actor = this.actorOf(id);
    return this.moving.has(actor) ? this.shownPose(actor) : actor.pose;
  }

  /** Where the thing would be with no glide. */
  solve(thing: Thing): Pose {
    const leader = thing.joint && leaderOf(thing);
    return thing.joint && leader
      ? compose(this.solve(this.actorOf(leader).thing), thing.joint.offset)
      : this.aimOf(thing);
  }

  view(): ThingViews {
    if (!this.world) return { entities: [], holes: [], fasteners: [] };
    for (const { thing } of this.moving) this.moved.add(thing.id);
    const views = this.views.viewsOf(this.world, this.moved, (id) => this.poseOf(id));
    if (this.moved.size > 0) this.moved.clear();
    return views;
  }

  private actorOf(id: string): Actor {
    const actor = this.actors.get(id);
    if (!actor) throw new Error(`No thing has the id ${id}`);
    return actor;
  }

  /** Gives the thing's actor its latest state. */
  private cast(thing: Thing): Actor {
    const known = this.actors.get(thing.id);
    if (known?.thing === thing) return known;
    const actor = known ?? this.newActor(thing);
    const { self } = this.sources;
    // Our own hand may have moved since the last commit, and a glide must start from where it is now.
    const { holds } = loadOf(actor.thing);
    if (holds.length > 0 && holds.every((take) => take.author === self)) actor.pose = this.shownPose(actor);
    actor.isBeingLost = !isHeldBy(thing, self) && (actor.isBeingLost || isHeldBy(actor.thing, self));
    actor.thing = thing;
    this.actors.set(thing.id, actor);
    if (!known || actor.motive !== this.motiveOf(thing)) this.moving.add(actor);
    return actor;
  }

  private isLed(thing: Thing): boolean {
    const actor = this.actors.get(leaderOf(thing) ?? "");
    return actor !== undefined && this.moving.has(actor);
  }

  private newActor(thing: Thing): Actor {
    const pose = this.aimOf(thing);
    return { thing, motive: this.motiveOf(thing), pose, teleportCount: 0, isBeingLost: false };
  }

  private motiveOf(thing: Thing): string {
    const { status, joint } = thing;
    if (joint && leaderOf(thing)) return joint.whole.id;
    if (status.type === "anchored") return status.footing;
    if ("seating" in status) return `${status.seating.place.id} ${status.seating.flipped}`;
    if (status.type === "lodged") return `${status.lodging.part} ${isDriven(status.lodging)}`;
    if (status.type === "resting") return status.rest?.id ?? "start";
    if (status.type === "simulated") return status.type;
    const hands = loadOf(thing).holds.map((take) => take.id + this.sources.handOf(take).phase);
    return hands.join() + (joint?.whole.id ?? "");
  }

  private teleportCountOf(thing: Thing): number {
    return loadOf(thing).holds.reduce((sum, take) => sum + (this.sources.handOf(take).teleportCount ?? 0), 0);
  }

  private needsGlide({ thing, motive, teleportCount, isBeingLost }: Actor): boolean {
    return motive !== this.motiveOf(thing) || (isBeingLost && teleportCount !== this.teleportCountOf(thing));
  }

  private fallTimeOf({ status }: Thing): { rest: Rest; elapsedMs: number } | undefined {
    const rest = status.type === "resting" ? status.rest : undefined;
    if (!rest) return undefined;
    const sinceMs = this.sources.roomNow() - rest.at;
    if (sinceMs < -LONGEST_WAIT_MS) return undefined;
    const elapsedMs = Math.max(0, sinceMs);
    const slowestMs = Math.max(0, ...this.sources.viewpoints().map(({ latencyMs }) => latencyMs));
    return rest.durationMs > 0 && elapsedMs < rest.durationMs + slowestMs ? { rest, elapsedMs } : undefined;
  }

  private startFall(actor: Actor): void {
    const rest = this.fallTimeOf(actor.thing)?.rest;
    const physics = this.sources.physics();
    if (!rest || !physics || !this.world || actor.fall?.rest === rest || leaderOf(actor.thing)) return;
    actor.fall = { rest, at: playFall(physics, this.world, actor.thing, rest) };
  }

  /** Where the thing would be with no glide of its own. */
  private aimOf(thing: Thing): Pose {
    return clearOfGround(this.targetOf(thing), bulkOf(thing));
  }

  private targetOf(thing: Thing): Pose {
    const { status, joint } = thing;
    const leader = joint && leaderOf(thing);
    if (joint && leader) return compose(this.poseOf(leader), joint.offset);
    if ("seating" in status) return seatedPose(status.seating.place, status.seating.flipped);
    if (status.type === "held")
      return solveHeld(loadOf(thing), (take) => poseInHand(take, this.sources.handOf(take).pose));
    if (status.type === "lodged") {
      const { part, pose } = status.lodging;
      // Driven, its head is flush with the surface; before that, only its tip is in.
      const outward = thing.kind.size[2] * (isDriven(status.lodging) ? -0.42 : 0.3);
      return compose(compose(this.poseOf(part), pose), { position: [0, 0, outward], orientation: UNTURNED });
    }
    if (status.type === "simulated")
      return this.perceived((agoMs) => this.sources.simulated(thing.id, agoMs) ?? thing.lastPose);
    const falling = this.fallTimeOf(thing);
    const fall = this.actors.get(thing.id)?.fall;
    if (!falling || fall?.rest !== falling.rest) return thing.lastPose;
    return this.perceived((agoMs) => fall.at(clamp(falling.elapsedMs - agoMs, 0, fall.rest.durationMs)));
  }

  private perceived(poseAgo: (ms: number) => Pose): Pose {
    return perceived(poseAgo, this.sources.viewpoints());
  }

  private startGlide(actor: Actor): void {
    const target = this.aimOf(actor.thing);
    const offset = subtract(actor.pose.position, target.position);
    const sweep = (angleBetween(actor.pose.orientation, target.orientation) * length(actor.thing.kind.size)) / 2;
    actor.glide = {
      offset,
      twist: multiply(actor.pose.orientation, invert(target.orientation)),
      startMs: this.sources.localNow(),
      durationMs: clamp((length(offset) + sweep) * GLIDE_MS_PER_METRE, SHORTEST_GLIDE_MS, LONGEST_GLIDE_MS),
      takesOver: actor.glide !== undefined,
    };
  }

  private shownPose(actor: Actor): Pose {
    const { thing, glide } = actor;
    if (this.needsGlide(actor)) return actor.pose;
    const target = this.aimOf(thing);
    if (!glide) return target;
    const share = clamp((this.sources.localNow() - glide.startMs) / glide.durationMs, 0, 1);
    const left = 1 - (glide.takesOver ? (share * (3 - share * share)) / 2 : share * share * (3 - 2 * share));
    const position = addScaled(target.position, glide.offset, left);
    const orientation = multiply(slerp(UNTURNED, glide.twist, left), target.orientation);
    return clearOfGround({ position, orientation }, bulkOf(thing));
  }

  private hasSettled({ thing, glide }: Actor): boolean {
    const { status } = thing;
    if (glide || status.type === "held" || status.type === "simulated" || this.fallTimeOf(thing)) return false;
    return !this.isLed(thing);
  }
}
