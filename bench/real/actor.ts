import { setTimeout } from "node:timers/promises";
import type { Peer } from "../../assembly/api.ts";
import { loadServedScenes } from "../../cli/served-scenes.ts";
import { startServer } from "../../cli/server.ts";
import { type Motion, type Posture, postureAt } from "../../lab/bench/motion.ts";
import { drawTimes, shownIn } from "../../lab/bench/playback.ts";
import { connect } from "../../lab/connect.ts";
import { limits } from "../../peer/limits.ts";
import { distance } from "../../peer/math.ts";
import { showsToolHeld, toggleTool } from "../handling.ts";
import { modelShareOf } from "../model-scene.ts";
import { nth } from "../section.ts";
import { atEach, sharedNowMs } from "./clock.ts";

// A process with real peers in it, which does as the benchmark asks. Times are on the shared clock.

const LONGEST_WAIT_MS = 60_000;

const peers: Peer[] = [];

const commands = {
  serve: async (host: string, redis?: string) => (await startServer({ host, redis: redis ?? undefined })).url,

  serveScene: async (host: string, file: string) =>
    (await startServer({ host, scenes: await loadServedScenes([file], console.error) })).url,

  forwarded: async (url: string): Promise<{ frames: number; bytes: number }> =>
    (await (await fetch(`${url}health`)).json()).forwarding,

  modelShare: () => modelShareOf(nth(peers, 0)),

  async join(link: string) {
    const peer = await connect(link);
    peers.push(peer);
    return peer.id;
  },

  /** Joins and stands there. `seenMs` is from the start until it shows that many others. */
  async joinAt(link: string, posture: Posture, others: number) {
    const startMs = sharedNowMs();
    const peer = await connect(link);
    peers.push(peer);
    peer.track(posture);
    while (peer.view().avatars.length < others && sharedNowMs() - startMs < LONGEST_WAIT_MS) await setTimeout(20);
    return { id: peer.id, seenMs: sharedNowMs() - startMs };
  },

  /** For each of these peers, the route to everyone who is shown within that many metres. */
  routesWithin: (metres: number) =>
    peers.flatMap((peer) => {
      const { links } = peer.status();
      return peer
        .view()
        .avatars.filter(({ head }) => distance(head.position, peer.body.head.position) < metres)
        .map(({ id }) => links.find((link) => link.peer === id)?.route);
    }),

  focusOnEveryone: () => nth(peers, 0).setAura({ focus: limits.coordinateMetres }),

  links: () => peers.map((peer) => peer.status().links),

  processorMs() {
    const { user, system } = process.cpuUsage();
    return (user + system) / 1000;
  },

  /** Each peer stands at the start of its motion, and plays it from `startMs`. */
  async perform(motions: Motion[], startMs: number, lengthMs: number) {
    const playing = motions.map((motion, index) => {
      const track = (atMs: number) => nth(peers, index).track(postureAt(motion, atMs));
      track(0);
      const timesMs = motion.postures.map(({ atMs }) => atMs).filter((atMs) => atMs <= lengthMs);
      return atEach(startMs, timesMs, track);
    });
    await Promise.all(playing);
  },

  async watch(senderId: string, startMs: number, lengthMs: number) {
    const shown: Posture[] = [];
    await atEach(startMs, drawTimes(lengthMs, 0.5), (atMs) =>
      shown.push(shownIn(nth(peers, 0).view(), senderId, atMs)),
    );
    return shown;
  },

  /** Returns when each grab or release was really made. */
  async handleTool(startMs: number, timesMs: number[]) {
    const madeMs: number[] = [];
    await atEach(startMs, timesMs, (atMs) => {
      madeMs.push(atMs);
      toggleTool(nth(peers, 0));
    });
    return madeMs;
  },

  async watchTool(startMs: number, lengthMs: number) {
    const frames: { atMs: number; isHeld: boolean }[] = [];
    await atEach(startMs, drawTimes(lengthMs, 0.5), () => {
      frames.push({ isHeld: showsToolHeld(nth(peers, 0)), atMs: sharedNowMs() - startMs });
    });
    return frames;
  },
};

export type Commands = typeof commands;

process.on("message", async ({ call, name, args }: { call: number; name: keyof Commands; args: unknown[] }) => {
  try {
    process.send?.({ call, result: await Reflect.apply(commands[name], undefined, args) });
  } catch (error) {
    process.send?.({ call, failure: String(error) });
  }
});
process.on("disconnect", () => process.exit());
