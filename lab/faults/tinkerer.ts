import type { EntityView, Peer } from "../../assembly/api.ts";
import {
  add,
  FORWARD,
  lowestPoint,
  type Pose,
  rotate,
  subtract,
  toWorld,
  turnBetween,
  UNTURNED,
  type Vec3,
} from "../../peer/math.ts";
import type { Hand } from "../../peer/types.ts";
import type { Chance } from "./chance.ts";
import { FARTHEST } from "./grabber.ts";

const DOWN = turnBetween(FORWARD, [0, -1, 0]);
/** So few that everyone is after the same ones. */
const MOST_PARTS = 7;

/** Yields how long to wait, in milliseconds, before going on. */
type Errand = Generator<number, void>;

/** A participant who builds freely and at random: lays wood on wood, fastens it, carries it off, and takes it apart. */
export function startTinkerer(peer: Peer, chance: Chance): () => void {
  const errands = new Tinkerer(peer, chance).forEver();
  let waitMs = 0;
  const stop = peer.on("frame", (elapsedMs) => {
    waitMs -= elapsedMs;
    if (waitMs <= 0 && peer.scene) waitMs = errands.next().value ?? 0;
  });
  return () => {
    stop();
    peer.isReversed = false;
  };
}

class Tinkerer {
  constructor(
    private readonly peer: Peer,
    private readonly chance: Chance,
  ) {}

  *forEver(): Errand {
    for (const { peer, chance } = this; ; yield chance.between(300, 1_500)) {
      if (this.#wood().length < 2 || chance.of(0.3)) yield* this.#lay();
      else if (chance.of(0.85)) yield* this.#fasten();
      else this.#takeOut();
      peer.release("left");
    }
  }

  *#lay(): Errand {
    const { chance } = this;
    const wood = this.#wood();
    const stacks = this.#entities().filter(({ makes }) => this.#kindOf(makes)?.isWooden);
    const part = chance.pick(wood.length < 2 || (wood.length < MOST_PARTS && chance.of(0.6)) ? stacks : wood);
    if (!this.#take("left", part)) return;
    yield chance.between(100, 600);
    const base = chance.pick(wood.filter(({ id }) => id !== part?.id));
    const stump = chance.pick(this.peer.scene?.props ?? []);
    const ground: Vec3 = [chance.between(-1, 1), 0.1, chance.between(-1, 1)];
    const over = stump && chance.of(0.1) ? toWorld(stump.pose, [0, stump.size[1] / 2, 0]) : base && this.#topOf(base);
    this.#put("left", { position: add(over ?? ground, [0, 0.06, 0]), orientation: UNTURNED });
    // Long enough, now and then, for another to fasten it while it is held.
    yield chance.between(300, 1_500);
  }

  *#fasten(): Errand {
    const { peer, chance } = this;
    const highest = this.#wood().filter(({ pose }) => pose.position[1] > 0.05);
    const id = chance.pick(highest)?.id;
    const stack = chance.pick(this.#entities().filter(({ makes }) => this.#kindOf(makes)?.fastener));
    const kind = this.#kindOf(stack?.makes);
    const part = this.#find(id);
    if (!part || !kind?.fastener) return;
    const spot = this.#topOf(part);
    if (kind.fastener.needsHole) this.#work("drill", { position: spot, orientation: DOWN });
    if (!this.#take("left", stack)) return;
    this.#put("left", { position: add(spot, [0, kind.size[2] / 2, 0]), orientation: DOWN });
    const inserted = peer.use("left");
    yield chance.between(150, 500);
    const standing = inserted.ok && this.#find(inserted.entity);
    if (standing) this.#work(kind.fastener.drivenBy, standing.pose);
  }

  #takeOut(): void {
    const fastener = this.#find(this.chance.pick(this.peer.view().fasteners)?.id);
    if (!fastener) return;
    this.peer.isReversed = true;
    this.#work("drill", fastener.pose);
    this.peer.isReversed = false;
  }

  #work(attachment: string, { position, orientation }: Pose): void {
    const { peer } = this;
    const held = () =>
      this.#entities().find((each) => each.attachment && each.holders.some((holder) => holder.peer === peer.id));
    if (!held() && !peer.recallTool("right").ok)
      this.#take("right", this.chance.pick(this.#entities().filter((each) => each.attachment)));
    const tool = this.#kindOf(held()?.kind)?.tool;
    if (!tool) {
      peer.release("right");
      return;
    }
    for (const _ of tool.attachments) if (held()?.attachment !== attachment) peer.changeAttachment("right");
    this.#put("right", { position: subtract(position, rotate(tool.tip, orientation)), orientation });
    peer.use("right");
  }

  #take(hand: Hand, entity: EntityView | undefined): boolean {
    const position = this.chance.pick(entity?.grips.slice(0, this.chance.of(0.7) ? 1 : undefined) ?? []);
    if (position) this.#put(hand, { position, orientation: UNTURNED });
    return position !== undefined && this.peer.grab(hand).ok;
  }

  /** Near the middle, so that parts laid there overlap, and not at it, so that there is room for many fasteners. */
  #topOf({ kind, pose }: EntityView): Vec3 {
    const [x, y, z] = toWorld(pose, [this.chance.between(-0.15, 0.15), 0, 0]);
    return [x, y + pose.position[1] - lowestPoint(pose, this.#kindOf(kind)?.size ?? [0, 0, 0]), z];
  }

  #put(hand: Hand, pose: Pose): void {
    this.peer.track({ ...this.peer.body, [hand]: pose });
  }

  #entities(): EntityView[] {
    return this.peer.view().entities.filter(({ pose }) => pose.position.every((metres) => Math.abs(metres) < FARTHEST));
  }

  #find(id: string | undefined): EntityView | undefined {
    return this.#entities().find((entity) => entity.id === id);
  }

  #wood(): EntityView[] {
    return this.#entities().filter(({ kind }) => this.#kindOf(kind)?.isWooden);
  }

  #kindOf(name: string | undefined) {
    return this.peer.scene?.kinds.get(name ?? "");
  }
}
