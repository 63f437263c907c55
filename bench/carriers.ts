import type { Peer } from "../assembly/api.ts";
import { spreadOf } from "../lab/bench/fidelity.ts";
import { durationOf, excerpt, type Motion, postureAt } from "../lab/bench/motion.ts";
import { DRAW_MS, drawTimes, play, WARM_UP_MS } from "../lab/bench/playback.ts";
import { openSimulation } from "../lab/simulate.ts";
import { distance, subtract, type Vec3 } from "../peer/math.ts";
import { take } from "./handling.ts";
import { nth, printTable, type Section } from "./section.ts";

/** People who were recorded apart soon pull a beam out of each other's hands, so each lift is short. */
const LIFT_MS = 3_000;
const SETTLE_MS = 800;
const LIFTED_GRIPS: Vec3[] = [
  [5, 1.2, 5],
  [6.5, 1.2, 5],
];

interface Gap {
  centreCm: number;
  gripCm: number;
}

/**
 * Every pair of motions carries a beam, with their right hands. Frames in which a grip has slipped are left out. Each
 * carrier has its own end exactly and predicts the other's, so the views differ more at a grip than at the centre.
 */
export const carriers: Section = async ({ motions }) => {
  const pairs = motions.flatMap((first, index) => motions.slice(index + 1).map((second) => [first, second]));
  const gaps: Gap[] = [];
  let lifts = 0;
  for (const pair of pairs.length > 0 ? pairs : [[nth(motions, 0), nth(motions, 0)]]) {
    const lengthMs = Math.min(...pair.map(durationOf));
    for (let fromMs = 0; fromMs + LIFT_MS <= lengthMs; fromMs += LIFT_MS)
      gaps.push(...(await lift(pair, fromMs, ++lifts)));
  }
  if (gaps.length === 0) throw new Error(`carrying a beam takes recordings of ${LIFT_MS} ms or more`);
  const centre = spreadOf(gaps.map(({ centreCm }) => centreCm));
  const grip = spreadOf(gaps.map(({ gripCm }) => gripCm));
  const heldShare = gaps.length / (lifts * Math.floor(LIFT_MS / DRAW_MS));
  console.log(`${lifts} lifts. Both carriers had hold in ${(100 * heldShare).toFixed(1)}% of their frames.\n`);
  printTable([
    ["Between the two views of", "Mean, cm", "p95, cm"],
    ["the beam's centre", centre.mean.toFixed(2), centre.p95.toFixed(2)],
    ["whichever grip differs more", grip.mean.toFixed(2), grip.p95.toFixed(2)],
  ]);
  return [{ what: "two carriers' views of a beam's centre, p95", measured: centre.p95, most: 2, unit: "cm" }];
};

async function lift(pair: Motion[], fromMs: number, seed: number): Promise<Gap[]> {
  const room = await openSimulation({ scene: "archway", network: "transatlantic", seed });
  const players = pair.map((motion, grip) => {
    const toGrip = subtract(nth(LIFTED_GRIPS, grip), postureAt(motion, fromMs).right.position);
    return { peer: room.join(), motion: excerpt(motion, toGrip, fromMs) };
  });
  room.advance(WARM_UP_MS);
  let beam = "beam-stack";
  for (const [grip, { peer }] of players.entries()) {
    beam = take(peer, beam, grip);
    room.advance(SETTLE_MS);
  }
  for (const { peer, motion } of players) peer.track(postureAt(motion, 0));
  room.advance(SETTLE_MS);

  const beamOn = (peer: Peer) => structuredClone(peer.view().entities.find(({ id }) => id === beam));
  const gaps: Gap[] = [];
  play(room, players, drawTimes(LIFT_MS, 0.5), () => {
    const [a, b] = players.map(({ peer }) => beamOn(peer));
    if (a?.holders.length !== 2 || b?.holders.length !== 2) return;
    gaps.push({
      centreCm: 100 * distance(a.pose.position, b.pose.position),
      gripCm: 100 * Math.max(...a.grips.map((grip, index) => distance(grip, nth(b.grips, index)))),
    });
  });
  return gaps;
}
