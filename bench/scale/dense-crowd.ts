import { max, mean } from "simple-statistics";
import { accuracyOf, type Drawn } from "../../lab/bench/fidelity.ts";
import { type Motion, postureAt } from "../../lab/bench/motion.ts";
import { drawTimes, meterOn, play, shownIn } from "../../lab/bench/playback.ts";
import { openSimulation } from "../../lab/simulate.ts";
import { distance } from "../../peer/math.ts";
import { HANDS } from "../../peer/types.ts";
import { recordedCrowd } from "../crowd.ts";
import { nth, printTable, type Section } from "../section.ts";

const PEERS = 100;
/** In metres. That is two people to the square metre. */
const RADIUS = 4;
const WATCHERS = 20;
const NEAREST = 4;
const JOINING_MS = 4_000;
const LEAD_IN_MS = 2_000;
const LENGTH_MS = LEAD_IN_MS + 4_000;

type Pair = [watcher: number, sender: number];

/** A hundred who all keep moving, close together. Some of them watch their four nearest. */
export const denseCrowd: Section = async ({ motions }) => {
  const crowd = recordedCrowd(motions, PEERS, RADIUS, LENGTH_MS);
  const heads = crowd.map((motion) => postureAt(motion, (LEAD_IN_MS + LENGTH_MS) / 2).head.position);
  const pairs = heads.slice(0, WATCHERS).flatMap((here, watcher) =>
    [...heads.keys()]
      .sort((a, b) => distance(here, nth(heads, a)) - distance(here, nth(heads, b)))
      .slice(1, 1 + NEAREST)
      .map((sender): Pair => [watcher, sender]),
  );
  const { drawn, kbitsUp, links } = await runRoom(crowd, pairs, 1);
  const inPairs: Drawn[] = [];
  for (const [seed, pair] of pairs.entries()) {
    const two = pair.map((index) => nth(crowd, index));
    inPairs.push(...(await runRoom(two, [[0, 1]], seed)).drawn);
  }
  const [crowded = 0, alone = 0] = [drawn, inPairs].map((each) => accuracyOf(each, HANDS).positionCm.mean);
  printTable([
    ["Up, kbit/s", "Busiest", "Links", "Most links", "Hands of the nearest, cm", "In rooms of two"],
    [mean(kbitsUp), max(kbitsUp), mean(links), max(links), crowded, alone].map((each) => each.toPrecision(3)),
  ]);
  return [
    { what: "the busiest peer's upload", measured: max(kbitsUp), most: 700, unit: "kbit/s" },
    { what: "hand error of the four nearest against a pair's", measured: crowded / alone, most: 1.2, unit: "times" },
  ];
};

async function runRoom(crowd: Motion[], pairs: Pair[], seed: number) {
  const room = await openSimulation({ scene: "plaza", network: "transatlantic", seed });
  const players = crowd.map((motion) => ({ motion, peer: room.join() }));
  for (const { peer, motion } of players) peer.track(postureAt(motion, 0));
  room.advance(JOINING_MS);
  const drawn = pairs.map(([, sender]): Drawn => ({ motion: nth(crowd, sender), shown: [] }));
  let meters: ReturnType<typeof meterOn>[] | undefined;
  play(room, players, drawTimes(LENGTH_MS, 0.5), (atMs) => {
    if (atMs < LEAD_IN_MS) return;
    meters ??= players.map(({ peer }) => meterOn(room, peer));
    for (const [index, [watcher, sender]] of pairs.entries())
      nth(drawn, index).shown.push(shownIn(nth(players, watcher).peer.view(), nth(players, sender).peer.id, atMs));
  });
  return {
    drawn,
    kbitsUp: meters?.map((meter) => meter()).map(({ bytes, overMs }) => (8 * bytes) / overMs) ?? [],
    links: players.map(({ peer }) => peer.status().links.filter(({ isDistant }) => !isDistant).length),
  };
}
