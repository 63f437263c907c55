import { setTimeout } from "node:timers/promises";
import { type Fidelity, fidelityOf, type Showing } from "../../lab/bench/fidelity.ts";
import { durationOf, type Motion } from "../../lab/bench/motion.ts";
import { WARM_UP_MS } from "../../lab/bench/playback.ts";
import { fidelityTable } from "../../lab/bench/table.ts";
import { networks } from "../../modules/emulation/networks.ts";
import { seededRandom } from "../../modules/emulation/random.ts";
import { newRoomCode } from "../../peer/transport/link.ts";
import type { TestHost } from "../../tests/support/namespaces.ts";
import { LOSSY, reportDelays } from "../events.ts";
import type { Section } from "../section.ts";
import { type Defer, scoped, startActor } from "./cast.ts";
import { sharedNowMs } from "./clock.ts";
import { hostsApart, sentBy } from "./slow-link.ts";

type Link = Parameters<typeof hostsApart>[1];
/** Limits what the sender's host can reach, given the server's address. */
type Restriction = (host: TestHost, url: string) => Promise<void>;

const EVENTS = 500;
const EVENT_INTERVAL_MS = 250;
/** For the second connection, which carries datagrams, to open over a lossy link. */
const OPENING_MS = 8_000;

/** Hand error and event delay again, with real WebRTC, real time and a real slow link. */
export const webrtc: Section = async ({ motions }) => {
  const transatlantic = await scoped((defer) => handError(defer, networks.transatlantic, motions));
  const poor = await scoped((defer) => handError(defer, networks.poor, motions));
  console.log(`\n${fidelityTable("Real WebRTC", Object.entries({ transatlantic, poor }))}\n`);
  return [
    { what: "hand error", measured: transatlantic.hands.positionCm.mean, most: 0.85, unit: "cm" },
    { what: "roughness", measured: transatlantic.roughness ?? 0, most: 2.2, unit: "" },
    { what: "bytes, as the kernel counts", measured: transatlantic.bytesPerSecond / 1000, most: 6, unit: "kB/s" },
    { what: "hand error on poor", measured: poor.hands.positionCm.mean, most: 2.1, unit: "cm" },
    reportDelays(await scoped(eventDelays)),
  ];
};

async function meet(defer: Defer, link: Link, scene: string, restrict?: Restriction) {
  const { near, far } = await hostsApart(defer, link);
  const [sender, watcher] = [startActor(defer, far), startActor(defer, near)];
  const url = await watcher("serve", near.address);
  await restrict?.(far, url);
  const room = `${url}?scene=${scene}#${newRoomCode()}`;
  await watcher("join", room);
  const senderId = await sender("join", room.replace(/\?.*#/, "#"));
  await watcher("focusOnEveryone");
  await setTimeout(OPENING_MS);
  const describeLink = async (): Promise<void> => {
    const [seen] = (await watcher("links")).flat();
    const measured = `a round trip of ${seen?.roundTripMs.toFixed(0)} ms on a ${seen?.route} link`;
    console.log(
      `With ${link.delayMs}±${link.jitterMs} ms and ${100 * link.loss}% loss, the peer measured ${measured}.`,
    );
  };
  return { sender, senderId, senderHost: far, watcher, describeLink };
}

export async function handError(
  defer: Defer,
  link: Link,
  motions: Motion[],
  restrict?: Restriction,
): Promise<Fidelity> {
  const { sender, senderId, senderHost, watcher, describeLink } = await meet(defer, link, "plaza", restrict);
  const showings: Showing[] = [];
  for (const motion of motions) {
    const [startMs, overMs] = [sharedNowMs() + WARM_UP_MS, durationOf(motion)];
    const [shown, before] = await Promise.all([
      watcher("watch", senderId, startMs, overMs),
      setTimeout(WARM_UP_MS).then(() => sentBy(senderHost)),
      sender("perform", [motion], startMs, overMs),
    ]);
    const after = await sentBy(senderHost);
    const sent = { packets: after.packets - before.packets, bytes: after.bytes - before.bytes, overMs };
    showings.push({ motion, shown, sent });
  }
  await describeLink();
  return fidelityOf(showings);
}

async function eventDelays(defer: Defer): Promise<number[]> {
  const { sender, watcher, describeLink } = await meet(defer, LOSSY, "archway");
  const random = seededRandom("events");
  const timesMs = Array.from({ length: EVENTS }, (_, index) => (index + random() / 4) * EVENT_INTERVAL_MS);
  const startMs = sharedNowMs() + WARM_UP_MS;
  const [madeMs, frames] = await Promise.all([
    sender("handleTool", startMs, timesMs),
    watcher("watchTool", startMs, EVENTS * EVENT_INTERVAL_MS + WARM_UP_MS),
  ]);
  await describeLink();
  console.log();
  // Each change is looked for after the one before it, so that a late grab cannot pass for a prompt release.
  let shownMs = 0;
  return madeMs.map((eventMs, index) => {
    const afterMs = Math.max(eventMs, shownMs);
    shownMs = frames.find(({ atMs, isHeld }) => atMs > afterMs && isHeld === (index % 2 === 0))?.atMs ?? Infinity;
    return shownMs - eventMs;
  });
}
