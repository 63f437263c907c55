import { HANDS } from "../../peer/types.ts";
import type { Peer } from "../api.ts";
import type { Scene } from "../scene/scene.ts";
import { Bearer } from "./bearer.ts";
import { Builder, type Manner } from "./builder.ts";
import { Lifter } from "./lifter.ts";
import { Porter } from "./porter.ts";
import { Wanderer } from "./wanderer.ts";

export type { Manner };

/** Has the peer work on the scene's task with whoever else is there, using only a person's moves. With no task, it helps to carry and nail, or wanders. */
export function startBot(peer: Peer): { stop(): void } {
  return startBotAs(peer, { staysPut: true });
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
      if (bot) for (const hand of HANDS) peer.release(hand);
      bot = undefined;
    },
  };
}

function botFor(peer: Peer, scene: Scene, manner: Manner): { step(elapsedMs: number): void } {
  if (scene.challenge?.type === "lift") return new Lifter(peer, scene.challenge);
  if (scene.challenge?.type === "carry") return new Bearer(peer, scene.challenge);
  if (scene.places.size > 0) return new Builder(peer, scene, manner);
  return scene.tools.length > 0 ? new Porter(peer, scene, !manner.staysPut) : new Wanderer(peer, scene);
}
