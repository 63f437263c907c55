import { digestOf } from "../digest.ts";
import { epochAfter } from "../log/epoch.ts";
import { packPose } from "../log/record.ts";
import { angleBetween, copyPose, distance, type Pose, type Vec3 } from "../math.ts";
import { mayStoreFor } from "../ownership/leases.ts";
import { BitReader, BitWriter } from "../pose/bits.ts";
import { Extrapolator } from "../pose/extrapolator.ts";
import { readPart, writePart } from "../pose/frame-coding.ts";
import { Predictor } from "../pose/predictor.ts";
import { orientationOf, type PartSample, positionOf, quantise, STILL } from "../pose/sample.ts";
import { Sampler } from "../pose/sampler.ts";
import type { StreamTuning } from "../pose/traffic.ts";
import type { PeerTable } from "../session/peer-table.ts";
import type { Channel, Link, Outgoing } from "../wire/channel.ts";
import { type GraphFields, PRIORITY } from "./records.ts";
import type { Node } from "./tree.ts";

/** An entity that has not moved for this long has stopped, and its pose is stored. */
const SETTLE_MS = 250;
/** Whatever a link's allowance, a near receiver gets a sample of each moving entity this often. */
const REFRESH_MS = 100;
/** Someone this close to a moving entity is sent it at the full rate, however far they are from its owner. */
const NEAR_METRES = 8;
/** A turn counts as the distance that it moves something this far from the entity's origin. */
const LEVER = 0.05;
/** The tolerance widens with each moving entity, up to this many. With three it saves a tenth of the bytes, for 1% more error. */
const MOST_SLACK = 3;
/** Moves that come this close together are of one of the page's frames. */
const SAME_FRAME_MS = 3;
const KEY_BITS = 48;
/** A key, a time and a pose, at their longest. */
const MOST_SAMPLE_BYTES = 46;
const MOST_TIME_BYTES = 12;

/** G4: names one motion, under one owner and one placement. A sample that has any other key is ignored. */
function keyOf({ id, state }: Node): number {
  const { claim, placement } = state.basis;
  return Number.parseInt(digestOf(`${id} ${claim} ${placement} ${state.move?.epoch}`).slice(0, KEY_BITS / 4), 16);
}

const basisOf = ({ state: { basis } }: Node): string => `${basis.claim} ${basis.placement}`;
const mayMove = (node: Node): boolean => node.isVisible && node.holds.length === 0 && !node.breaksCycle;

/** An entity that this participant is moving. */
class OwnMotion {
  readonly basis: string;
  readonly sampler: Sampler;
  key: number;
  movedMs = 0;
  /** What each receiver is extrapolating from, and when it was sent. */
  readonly believed = new WeakMap<Link, { extrapolator: Extrapolator; sentMs: number }>();

  constructor(
    readonly node: Node,
    public pose: Pose,
    nowMs: number,
  ) {
    this.basis = basisOf(node);
    this.key = keyOf(node);
    // From where it stood, so that a first step that is a jump is seen to be one.
    this.sampler = new Sampler([pose]);
    this.sampler.add([pose], nowMs - 2 * SETTLE_MS);
  }
}

interface RemoteMotion {
  key: number;
  link: Link;
  atMs: number;
  /** In listening time. */
  heardMs: number;
  predictor: Predictor;
}

interface MotionsOptions {
  peers: PeerTable;
  tuning: StreamTuning;
  localNow(): number;
  write(fields: GraphFields): void;
  /** A stream takes over from the pose that is shown now, in the parent's frame. */
  takeOver(node: Node): Pose;
}

/** G5: the poses of moving entities, streamed by their owners and predicted by everyone else. */
export class Motions implements Channel {
  readonly #fresh = new Extrapolator();
  readonly #own = new Map<Node, OwnMotion>();
  readonly #remote = new Map<Node, RemoteMotion>();
  /** The entities that others could move, by the key that their samples would have. */
  readonly #byKey = new Map<number, Node>();
  readonly #keys = new WeakMap<Node, number>();
  readonly #movedSinceSent = new Set<OwnMotion>();
  #lastMoveMs = 0;

  constructor(private readonly options: MotionsOptions) {}

  ownPose(node: Node): Pose | undefined {
    return this.#own.get(node)?.pose;
  }

  /** In its parent's frame. Undefined unless it is moving. */
  readPose(node: Node, out: Pose): Pose | undefined {
    const own = this.#own.get(node);
    if (own) return copyPose(own.pose, out);
    const remote = this.#remote.get(node);
    return remote?.predictor.read(this.options.localNow() - remote.link.clockOffsetMs, out);
  }

  /** Returns whether every moving entity now has its new pose, so that it is time to send them together. */
  move(node: Node, pose: Pose): boolean {
    const nowMs = this.options.localNow();
    let motion = this.#own.get(node);
    const from = motion?.pose ?? node.state.pose;
    const isStep = isApart(from, pose);
    if (!motion && !isStep) return false;
    motion ??= new OwnMotion(node, from, nowMs);
    this.#own.set(node, motion);
    if (isStep) {
      motion.pose = pose;
      motion.movedMs = nowMs;
    }
    motion.sampler.add([motion.pose], nowMs);
    // Otherwise the count could come round in the middle of each frame, and the rest would be sent a frame late.
    if (nowMs - this.#lastMoveMs > SAME_FRAME_MS) this.#movedSinceSent.clear();
    this.#lastMoveMs = nowMs;
    if (this.#movedSinceSent.add(motion).size < this.#own.size) return false;
    this.#movedSinceSent.clear();
    return true;
  }

  isMovingNear(position: Vec3): boolean {
    // Where a child is in the world would take longer to work out than it would save.
    for (const { node, pose } of this.#own.values())
      if (node.parent || distance(pose.position, position) < NEAR_METRES) return true;
    return false;
  }

  /** Its records have changed. */
  refresh(node: Node): void {
    const { owner } = node.state;
    const key = owner !== undefined && mayMove(node) ? keyOf(node) : undefined;
    const own = this.#own.get(node);
    if (own && key !== undefined && own.basis === basisOf(node)) own.key = key;
    else this.#own.delete(node);
    if (this.#remote.get(node)?.key !== key) this.#remote.delete(node);
    this.#byKey.delete(this.#keys.get(node) ?? -1);
    if (key === undefined) return;
    this.#keys.set(node, key);
    this.#byKey.set(key, node);
  }

  /** A host has gone back, to before these motions. */
  forgetUnstored(): void {
    for (const motions of [this.#own, this.#remote])
      for (const node of motions.keys()) if (!node.isTransient) motions.delete(node);
    this.#movedSinceSent.clear();
  }

  /** Stores what has stopped, or with `all`, everything. And the last sample of any stream that has broken off. */
  settle({ all = false } = {}): void {
    const { peers, localNow } = this.options;
    for (const motion of this.#own.values()) {
      if (!all && localNow() - motion.movedMs < SETTLE_MS) continue;
      this.#store(motion.node, motion.pose, PRIORITY.asked);
      this.#own.delete(motion.node);
      this.#movedSinceSent.delete(motion);
    }
    for (const [node, { link, heardMs, predictor }] of this.#remote) {
      const { newest } = predictor;
      if (newest && mayStoreFor(peers, link.id, peers.listenedMs - heardMs))
        this.#store(node, { position: positionOf(newest), orientation: orientationOf(newest) }, PRIORITY.inferred);
    }
  }

  intervalMs(link: Link): number {
    for (const motion of this.#own.values())
      if (this.#isDue(motion, link)) return this.options.tuning.traffic.near.intervalMs;
    return Number.POSITIVE_INFINITY;
  }

  write(link: Link, mostBytes: number): Outgoing | undefined {
    if (this.#own.size === 0) return undefined;
    const nowMs = this.options.localNow();
    const sentMs = ({ believed }: OwnMotion): number => believed.get(link)?.sentMs ?? -1;
    // If they do not all fit, those that have waited longest go.
    const waiting = [...this.#own.values()]
      .filter((each) => sentMs(each) < nowMs)
      .sort((a, b) => sentMs(a) - sentMs(b));
    const out = new BitWriter();
    out.unsigned(Math.round(nowMs), 16);
    let count = 0;
    for (const { key, sampler, believed } of waiting) {
      const { atMs, parts } = sampler.sample(nowMs);
      const [part] = parts;
      if (!part || Math.max(out.byteLength, MOST_TIME_BYTES) + MOST_SAMPLE_BYTES > mostBytes) break;
      if (believed.get(link)?.extrapolator.part === part && nowMs - (believed.get(link)?.sentMs ?? 0) < REFRESH_MS)
        continue;
      count++;
      out.bits(key, KEY_BITS);
      out.unsigned(Math.round(nowMs) - atMs, 2);
      writePart(out, part);
      believed.set(link, {
        extrapolator: this.#extrapolate(believed.get(link)?.extrapolator ?? new Extrapolator(), part, atMs),
        sentMs: nowMs,
      });
    }
    return count > 0 ? { bytes: out.finish() } : undefined;
  }

  read(link: Link, bytes: Uint8Array): boolean {
    const samples = readSamples(bytes);
    for (const { key, atMs, part } of samples ?? []) {
      const node = this.#byKey.get(key);
      if (node?.state.owner !== link.id || !(link.mayWrite || node.isTransientOf(link.id))) continue;
      const nowMs = this.options.localNow() - link.clockOffsetMs;
      let motion = this.#remote.get(node);
      if (!motion) {
        motion = { key, link, atMs, heardMs: 0, predictor: new Predictor(this.options.tuning) };
        motion.predictor.accept(quantise(this.options.takeOver(node), STILL, 0), atMs, "near", nowMs);
        this.#remote.set(node, motion);
      }
      if (atMs < motion.atMs) continue;
      Object.assign(motion, { link, atMs, heardMs: this.options.peers.listenedMs });
      motion.predictor.accept(part, atMs, "near", nowMs);
    }
    return samples !== undefined;
  }

  /** Dead reckoning: the sender runs the receiver's extrapolator, and sends when that would be wrong. */
  #isDue({ sampler, believed }: OwnMotion, link: Link): boolean {
    const nowMs = this.options.localNow();
    const { extrapolator, sentMs = Number.NEGATIVE_INFINITY } = believed.get(link) ?? {};
    const sample = sampler.sample(nowMs);
    const [part] = sample.parts;
    if (!extrapolator || !part || nowMs - sentMs >= REFRESH_MS * link.patience) return true;
    if (part === extrapolator.part) return false;
    if (part.teleportCount !== extrapolator.part?.teleportCount) return true;
    const fresh = this.#extrapolate(this.#fresh, part, sample.atMs);
    const most = Math.min(this.#own.size, MOST_SLACK) * link.toleranceAt(nowMs);
    return fresh.differsFrom(extrapolator, most, LEVER, nowMs, nowMs + link.roundTripMs / 2);
  }

  #extrapolate(extrapolator: Extrapolator, part: PartSample, atMs: number): Extrapolator {
    const { order, traffic } = this.options.tuning;
    return extrapolator.set(part, atMs, order, traffic.near.patience, extrapolator === this.#fresh);
  }

  #store({ id, state }: Node, pose: Pose, priority: 0 | 2): void {
    const epoch = epochAfter(state.move?.epoch);
    this.options.write({ type: "move", entity: id, epoch, priority, ...state.basis, pose: packPose(pose) });
  }
}

/** By more than a record's rounding, or a pose that is read back and given again would never come to rest. */
const isApart = (a: Pose, b: Pose): boolean =>
  distance(a.position, b.position) > 0.0001 || angleBetween(a.orientation, b.orientation) > 0.0003;

function readSamples(bytes: Uint8Array): { key: number; atMs: number; part: PartSample }[] | undefined {
  try {
    const input = new BitReader(bytes);
    const sentMs = input.unsigned(16);
    const samples = [];
    while (!input.isSpent)
      samples.push({ key: input.bits(KEY_BITS), atMs: sentMs - input.unsigned(2), part: readPart(input) });
    return samples;
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}
