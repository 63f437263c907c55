import { expect, test } from "vitest";
import { QUALITIES, QualityGovernor } from "../../app/drawing/quality.ts";
import { Stature } from "../../app/drawing/stature.ts";
import { Stance } from "../../app/input/stance.ts";
import { roomOf } from "../support/moves.ts";

test("a figure keeps its size while the lift takes it up, and learns that of someone tall", () => {
  const stature = new Stature();
  for (let lift = 0; lift < 2; lift += 0.015) {
    stature.follow(1.6 + lift, 16);
    expect(stature.scale).toBe(1);
    expect(stature.floor).toBeGreaterThan(lift - 0.07);
  }
  for (let ms = 0; ms < 4_000; ms += 16) stature.follow(1.84, 16);
  expect(stature).toMatchObject({ floor: 0, scale: expect.closeTo(1.15) });
});

test("quality ignores one stall, steps down while frames are missed, and comes back ever more warily", () => {
  const governor = new QualityGovernor();
  const play = (seconds, frameMs) => {
    for (let ms = 0; ms < 1_000 * seconds; ms += frameMs) governor.noteFrame(frameMs, 14);
    return governor.level;
  };
  governor.noteFrame(5_000, 14);
  expect(play(4, 14)).toBe(0);
  expect(play(10, 28)).toBe(QUALITIES.length - 1);
  expect(play(25, 14)).toBe(QUALITIES.length - 2);
  expect(play(25, 14)).toBe(QUALITIES.length - 2);
  expect(play(25, 14)).toBe(QUALITIES.length - 3);
});

test("someone who walks straight at a stump is eased round it", async () => {
  const { a } = await roomOf(1);
  const stance = Object.assign(new Stance(), { spot: [0.9, 0, 3.4] });
  for (let step = 0; step < 150; step++) {
    stance.walk([0, 0, -0.03], a.obstacles);
    expect(a.obstacles.canStand(stance.spot)).toBe(true);
  }
  expect(stance.spot[2]).toBeLessThan(2.4 - 0.18);
});
