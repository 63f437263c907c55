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
  /** It moves only for its work. Otherwise it also steps clear of the others, which a trial would measure as work. */
  staysPut?: boolean;
  /** While this says no, it takes nothing, and puts back what it has. */
  isAsked?(): boolean;
}

const THINK_MS = 110;
/** A partner is followed more closely than anything else is watched. */
const THINK_WHILE_CARRYING_MS = 40;
const OFFERING_RANGE = 1.8;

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
      this.worker.look(this.sinceThoughtMs, !this.manner.staysPut);
      this.sinceThoughtMs = 0;
      this.think();
    }
    figure.step(elapsedMs);
  }

  private think(): void {
    const { sight } = this.worker;
    if (sight.isFinished) for (const hand of HANDS) this.peer.release(hand);
    else if (this.manner.isAsked?.() === false) this.putEverythingBack();
    else if (sight.mine.part) this.holding.act(sight.mine.part);
    else this.holding.isOwnErrand = this.jobs.find((job) => job(this.worker)) === startPart;
    this.offerTool();
  }

  private putEverythingBack(): void {
    for (const hand of HANDS) {
      const released = this.peer.release(hand);
      if (released.ok) this.peer.putBack(released.entity);
    }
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
