import { once } from "node:events";
import { PerformanceObserver } from "node:perf_hooks";
import { setTimeout } from "node:timers/promises";
import * as Y from "yjs";
import { createPeer } from "../../assembly/peer.ts";
import { loadPhysics } from "../../modules/physics/rapier.ts";
import type { TransportEvents } from "../../peer/transport/port.ts";
import type { Tape } from "./tape.ts";

// A process that holds one peer and nothing else, so that its heap and its pauses are that peer's alone.

/** Milliseconds of work in one frame of the display. */
export interface FrameCost {
  receiving: number;
  loop: number;
  track: number;
  view: number;
}

export interface Replayed {
  frames: FrameCost[];
  pausesMs: number[];
  sentBytes: number;
}

const [{ tape, measureFromMs }] = (await once(process, "message")) as [{ tape: Tape; measureFromMs: number }];
const result: Replayed = { frames: [], pausesMs: [], sentBytes: 0 };
const ends: { doc?: Y.Doc; events?: TransportEvents; frame?: () => void } = {};
let nowMs = tape.startMs;
let answered = 0;
const answer = (): boolean | undefined => tape.answers[answered++];
const peer = createPeer({
  name: tape.name,
  saved: tape.saved,
  physics: await loadPhysics(),
  host: {
    now: () => nowMs,
    random: () => tape.randoms.shift() ?? 0,
    secret: () => tape.secrets.shift() ?? new Uint8Array(),
    loop: (frame) => {
      ends.frame = frame;
      return () => {};
    },
  },
  transport: {
    open: (_id, doc, events) => Object.assign(ends, { doc, events }),
    send: (_to, bytes) => {
      result.sentBytes += bytes.length;
    },
    sendInOrder: () => {},
    pull: () => {},
    fanOut: {
      get isBounded() {
        return answer() ?? false;
      },
      isDistant: answer,
      setLinks: () => {},
      broadcast: () => {},
    },
    close: () => {},
  },
});

const originMs = performance.now() - nowMs;
new PerformanceObserver((list) => {
  for (const { startTime, duration } of list.getEntries()) {
    if (startTime - originMs >= measureFromMs) result.pausesMs.push(duration);
  }
}).observe({ entryTypes: ["gc"] });

let cost: FrameCost = { receiving: 0, loop: 0, track: 0, view: 0 };
for (const input of tape.inputs) {
  nowMs = input.atMs;
  const startMs = performance.now();
  if (input.type === "draw") {
    peer.track(input.body);
    const trackedMs = performance.now();
    peer.view();
    cost.view = performance.now() - trackedMs;
    cost.track = trackedMs - startMs;
    if (nowMs >= measureFromMs) result.frames.push(cost);
    cost = { receiving: 0, loop: 0, track: 0, view: 0 };
    // At the pace of real time. Frames run back to back would find the processor's caches warmer than they are.
    await setTimeout(Math.max(0, originMs + nowMs - performance.now()));
    continue;
  }
  if (input.type === "frame") ends.frame?.();
  else if (input.type === "datagram") ends.events?.datagram(input.from, input.bytes, input.isForwarded);
  else if (input.type === "broadcast") ends.events?.broadcast?.(input.from, input.bytes);
  else if (input.type === "linked") ends.events?.linked(input.peer);
  else if (input.type === "certificate") ends.events?.gatekeeper.identify(input.peer, input.text);
  else if (ends.doc) Y.applyUpdate(ends.doc, input.bytes);
  cost[input.type === "frame" ? "loop" : "receiving"] += performance.now() - startMs;
}
process.send?.(result, () => process.disconnect());
