import { max, mean, sum } from "simple-statistics";
import { accuracyOf, type Drawn } from "../lab/bench/fidelity.ts";
import { type Motion, postureAt } from "../lab/bench/motion.ts";
import { drawTimes, meterOn, play, shownIn, WARM_UP_MS } from "../lab/bench/playback.ts";
import { openSimulation } from "../lab/simulate.ts";
import { distance } from "../peer/math.ts";
import { HANDS } from "../peer/types.ts";
import { PLAZA_RADIUS, recordedCrowd, wanderingCrowd } from "./crowd.ts";
import { plotRoomSizes, type RoomCost } from "./plots.ts";
import { nth, printTable, type Section, type Target } from "./section.ts";

const SIZES = [2, 4, 8, 16, 32, 64];
const LARGEST = max(SIZES);
/** Motion that is played and not measured, so that each link has spent what it saved while standing still. */
const LEAD_IN_MS = 2_000;
const LENGTH_MS = LEAD_IN_MS + 6_000;
const CLOSE_METRES = 3;

/** What one peer drew of another, in the frames in which their heads were close. */
type Sighting = Drawn & { sender: number; watcher: number };

interface Run {
  kbitsUp: number[];
  packetsPerSecond: number[];
  sightings: Sighting[];
}

/**
 * Upload against the room's size, and what a full room does to the view of one's neighbours. Peers stand at random on the
 * plaza's disc, and each plays a different stretch of a clip, so nobody rests.
 */
export const plaza: Section = async ({ motions, plots }) => {
  const people = recordedCrowd(motions, LARGEST, PLAZA_RADIUS, LENGTH_MS);
  const costs: RoomCost[] = [];
  const rows = [
    ["Peers", "Up, kbit/s", "Busiest peer", "Packets/s", "A full mesh at one rate: up, kbit/s", "Packets/s"],
  ];
  const targets: Target[] = [];
  for (const peers of SIZES) {
    const crowd = people.slice(0, peers);
    const [tiered, level] = [await runRoom(crowd, true), await runRoom(crowd, false)];
    const figures = [mean(tiered.kbitsUp), max(tiered.kbitsUp), mean(tiered.packetsPerSecond)];
    rows.push([peers, ...figures, mean(level.kbitsUp), mean(level.packetsPerSecond)].map((each) => each.toFixed(0)));
    costs.push({ peers, byDistance: mean(tiered.kbitsUp), atOneRate: mean(level.kbitsUp) });
    if (peers === LARGEST) targets.push(...(await judge("recorded motion", crowd, tiered, level)));
  }
  const bots = await wanderingCrowd(LARGEST, LENGTH_MS);
  targets.push(...(await judge("wandering bots", bots, await runRoom(bots, true), await runRoom(bots, false))));
  console.log();
  printTable(rows);
  if (plots) await plotRoomSizes(plots, costs);
  return targets;
};

async function judge(source: string, crowd: Motion[], tiered: Run, level: Run): Promise<Target[]> {
  const pairs = tiered.sightings.filter(({ sender, watcher }) => sender < watcher);
  const inPairs: Sighting[] = [];
  for (const [seed, { sender, watcher }] of pairs.entries()) {
    inPairs.push(...(await runRoom([nth(crowd, sender), nth(crowd, watcher)], true, seed)).sightings);
  }
  const errorOf = (sightings: Sighting[]): number => accuracyOf(sightings, HANDS).positionCm.mean;
  const [full, alone] = [errorOf(tiered.sightings), errorOf(inPairs)];
  console.log(
    `With ${source}, ${pairs.length} pairs came within ${CLOSE_METRES} m. Their mean hand error was ` +
      `${full.toFixed(3)} cm among ${crowd.length}, and ${alone.toFixed(3)} cm in rooms of two.`,
  );
  const updates = sum(tiered.packetsPerSecond) / sum(level.packetsPerSecond);
  return [
    { what: `${source}, the busiest peer's upload`, measured: max(tiered.kbitsUp), most: 1_000, unit: "kbit/s" },
    { what: `${source}, updates against one rate`, measured: updates, most: 0.5, unit: "times" },
    { what: `${source}, close error against a room of two`, measured: full / alone, most: 1.2, unit: "times" },
  ];
}

/** Unless it is `byDistance`, the room is a full mesh as well. */
async function runRoom(crowd: Motion[], byDistance: boolean, seed = 1): Promise<Run> {
  const room = await openSimulation({ scene: "plaza", network: "transatlantic", seed, forwards: byDistance });
  const players = crowd.map((motion) => ({ motion, peer: room.join({ tuning: { byDistance } }) }));
  for (const { peer, motion } of players) peer.track(postureAt(motion, 0));
  room.advance(2 * WARM_UP_MS);

  const sightings = new Map<string, Sighting>();
  let meters: ReturnType<typeof meterOn>[] | undefined;
  play(room, players, drawTimes(LENGTH_MS, 0.5), (atMs) => {
    if (atMs < LEAD_IN_MS) return;
    meters ??= players.map(({ peer }) => meterOn(room, peer));
    const heads = crowd.map((motion) => postureAt(motion, atMs).head.position);
    for (const [watcher, here] of heads.entries()) {
      for (const [sender, { peer, motion }] of players.entries()) {
        if (!byDistance || sender === watcher || distance(here, nth(heads, sender)) > CLOSE_METRES) continue;
        const key = `${sender} ${watcher}`;
        const sighting = sightings.get(key) ?? { sender, watcher, motion, shown: [] };
        sighting.shown.push(shownIn(nth(players, watcher).peer.view(), peer.id, atMs));
        sightings.set(key, sighting);
      }
    }
  });
  const sent = meters?.map((meter) => meter()) ?? [];
  return {
    kbitsUp: sent.map(({ bytes, overMs }) => (8 * bytes) / overMs),
    packetsPerSecond: sent.map(({ packets, overMs }) => (1000 * packets) / overMs),
    sightings: [...sightings.values()],
  };
}
