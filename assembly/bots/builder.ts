import { add, addScaled, flat, HAND_HEIGHT, normalise, subtract, type Vec3 } from "../../peer/math.ts";
import { HANDS } from "../../peer/types.ts";
import type { Peer } from "../api.ts";
import type { Scene } from "../scene/scene.ts";
import { carriersOf } from "../world/entity-views.ts";
import { Holding } from "./holding.ts";
import { getFastener, getTool, helpCarry, putInFastener, standBy, startPart, workTool } from "./jobs.ts";
import { Worker } from "./worker.ts";

export interface Manner {
  /** It helps with the parts that others take, starts none, and keeps hold so that they can fasten. */
  follows?: boolean;
  /** It stays where it finished. Otherwise it steps clear of the others, which a trial would measure as work. */
  staysPut?: boolean;
}

const THINK_MS = 110;
/** A partner is followed more closely than anything else is watched. */
const THINK_WHILE_CARRYING_MS = 40;
const OFFERING_RANGE = 1.8;
const ELBOW_ROOM = 0.9;
const LINGER_MS = 2_000;

/** The most pressing first. */
const JOBS = [putInFastener, workTool, helpCarry, getTool, getFastener, startPart, standBy];

/** Works through a plan: keeps on with a part that it holds, and otherwise takes the most pressing job. */
export class Builder {
  private readonly worker: Worker;
  private readonly holding: Holding;
  private readonly jobs: typeof JOBS;
  private sinceThoughtMs = 0;

  constructor(
    private readonly peer: Peer,
    scene: Scene,
    private readonly manner: Manner,
  ) {
    const { follows = false } = manner;
    this.jobs = JOBS.filter((job) => !follows || job !== startPart);
    this.worker = new Worker(peer, scene);
    this.holding = new Holding(this.worker, follows);
  }

  step(elapsedMs: number): void {
    const { sight, figure } = this.worker;
    const isCarrying = sight.mine.part && carriersOf(sight.mine.part.entity) > 1;
    this.sinceThoughtMs += elapsedMs;
    if (this.sinceThoughtMs >= (isCarrying ? THINK_WHILE_CARRYING_MS : THINK_MS)) {
      sight.look(this.peer.view(), this.sinceThoughtMs);
      this.sinceThoughtMs = 0;
      this.think();
    }
    figure.step(elapsedMs);
  }

  private think(): void {
    const { sight, figure } = this.worker;
    figure.goal = undefined;
    if (sight.isFinished) this.knockOff();
    else if (sight.mine.part) this.holding.act(sight.mine.part);
    else this.holding.isOwnErrand = this.jobs.find((job) => job(this.worker)) === startPart;
    this.offerTool();
  }

  /** The last fastening leaves its workers on one spot, so after a moment each steps away from whoever is too near. */
  private knockOff(): void {
    const { sight, figure, random } = this.worker;
    for (const hand of HANDS) this.peer.release(hand);
    if (this.manner.staysPut || sight.unworkedMs < LINGER_MS) return;
    const crowd = sight.mates.filter((mate) => this.worker.groundDistanceTo(mate.position) < ELBOW_ROOM);
    if (crowd.length === 0) return;
    const { position: head } = this.peer.body.head;
    // By chance too, or two on the very same spot would have no way to go.
    const nudge: Vec3 = [(random() - 0.5) / 10, 0, (random() - 0.5) / 10];
    const away = crowd.reduce((sum, mate) => add(sum, normalise(flat(subtract(head, mate.position)))), nudge);
    const [x, , z] = addScaled(head, normalise(away), ELBOW_ROOM);
    figure.goal = { hand: "right", position: [x, HAND_HEIGHT, z] };
  }

  /** A bot that cannot use the tool, because it is the one holding the part, holds it out to whoever comes. */
  private offerTool(): void {
    const { sight, figure } = this.worker;
    const { tool, part } = sight.mine;
    const taker = sight.mates.find(
      (mate) => !mate.holdsPart && this.worker.groundDistanceTo(mate.position) < OFFERING_RANGE,
    );
    figure.offering = tool && part?.entity.place && taker ? { hand: tool.hand, to: taker.position } : undefined;
  }
}
