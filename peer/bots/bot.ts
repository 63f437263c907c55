import { HANDS, type Peer } from "../api.ts";
import { seededRandom } from "../random.ts";
import { carriersOf } from "../world/entity-views.ts";
import type { Scene } from "../world/scene.ts";
import { Bearer } from "./bearer.ts";
import { Figure } from "./figure.ts";
import { Holding } from "./holding.ts";
import { getFastener, getTool, helpCarry, putInFastener, standBy, startPart, workTool } from "./jobs.ts";
import { Lifter } from "./lifter.ts";
import { Porter } from "./porter.ts";
import { Sight } from "./sight.ts";
import { Wanderer } from "./wanderer.ts";
import { Worker } from "./worker.ts";

const THINK_MS = 110;
/** A partner is followed more closely than anything else is watched. */
const THINK_WHILE_CARRYING_MS = 40;
const OFFERING_RANGE = 1.8;

/** The most pressing first. */
const JOBS = [putInFastener, workTool, helpCarry, getTool, getFastener, startPart, standBy];

export interface Manner {
  /** It helps with the parts that others take, starts none, and keeps hold so that they can fasten. */
  follows?: boolean;
}

/** Has the peer work on the scene's task with whoever else is there, using only a person's moves. With no task, it helps to carry, or wanders. */
export function startBot(peer: Peer): { stop(): void } {
  return startBotAs(peer, {});
}

export function startBotAs(peer: Peer, manner: Manner): { stop(): void } {
  let bot: { step(elapsedMs: number): void } | undefined;
  let known: Scene | undefined;
  const stopFrames = peer.on("frame", (elapsedMs) => {
    const { scene } = peer;
    if (scene && scene !== known) bot = botFor(peer, scene, manner);
    known = scene;
    bot?.step(elapsedMs);
  });
  return {
    stop: () => {
      stopFrames();
      if (bot) putEverythingDown(peer);
      bot = undefined;
    },
  };
}

function botFor(peer: Peer, scene: Scene, manner: Manner): { step(elapsedMs: number): void } {
  if (scene.challenge?.type === "lift") return new Lifter(peer, scene.challenge);
  if (scene.challenge?.type === "carry") return new Bearer(peer, scene.challenge);
  if (scene.places.size > 0) return new Builder(peer, scene, manner);
  return scene.tools.length > 0 ? new Porter(peer, scene) : new Wanderer(peer, scene);
}

function putEverythingDown(peer: Peer): void {
  for (const hand of HANDS) peer.release(hand);
}

class Builder {
  private readonly worker: Worker;
  private readonly holding: Holding;
  private readonly jobs: typeof JOBS;
  private sinceThoughtMs = 0;

  constructor(
    private readonly peer: Peer,
    scene: Scene,
    { follows = false }: Manner,
  ) {
    this.jobs = JOBS.filter((job) => !follows || job !== startPart);
    this.worker = new Worker(peer, new Sight(peer.id, scene), new Figure(peer.body), seededRandom(peer.id));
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
    const body = figure.step(elapsedMs);
    if (body) this.peer.track(body);
  }

  private think(): void {
    const { sight, figure } = this.worker;
    figure.goal = undefined;
    if (sight.isFinished) putEverythingDown(this.peer);
    else if (sight.mine.part) this.holding.act(sight.mine.part);
    else this.holding.isOwnErrand = this.jobs.find((job) => job(this.worker)) === startPart;
    this.offerTool();
  }

  /** A bot that cannot use the tool, because it is the one holding the part, holds it out to whoever comes. */
  private offerTool(): void {
    const { sight, figure } = this.worker;
    const { tool, part } = sight.mine;
    const taker = sight.mates.find((mate) => !mate.holdsPart && this.worker.walkTo(mate.position) < OFFERING_RANGE);
    figure.offering = tool && part?.entity.place && taker ? { hand: tool.hand, to: taker.position } : undefined;
  }
}
