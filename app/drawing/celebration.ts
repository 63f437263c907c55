import {
  add,
  addScaled,
  clamp,
  fromDegrees,
  headingAlong,
  mix,
  subtract,
  UP,
  type Vec3,
  yaw,
} from "../../peer/math.ts";
import { type Extent, extentOf } from "../guide/extent.ts";
import type { FrameState } from "../session-events.ts";
import { at, type Brush } from "./brush.ts";
import type { Tags } from "./tags.ts";
import { seeded } from "./textures.ts";

const COLOURS = ["#e8483a", "#ffd23f", "#2f8be6", "#ffffff", "#ee6fb0", "#35b56a", "#ff8a3d"];
const BALLOONS = 6;
const FLAGS_IN_A_SWAG = 9;
const CONFETTI = 400;
const CONFETTI_MS = 10_000;
const RISE_MS = 1_800;

const colourAt = (index: number): string => COLOURS[index % COLOURS.length] ?? "#ffffff";

/** Balloons lift bunting round the finished work, under the team's time, and confetti falls for a while. */
export class Celebration {
  #extent: Extent | undefined;
  #ageMs = 0;

  clear(): void {
    this.#extent = undefined;
    this.#ageMs = 0;
  }

  draw(brush: Brush, tags: Tags, { situation, status, elapsedMs }: FrameState, isCalm: boolean): void {
    if (!status.isFinished) {
      this.clear();
      return;
    }
    this.#extent ??= extentOf(situation.scene);
    const extent = this.#extent;
    // When calm, it is shown as it ends up, and stays still.
    this.#ageMs = isCalm ? CONFETTI_MS : this.#ageMs + elapsedMs;
    drawBunting(brush, extent, this.#ageMs);
    if (this.#ageMs < CONFETTI_MS) drawConfetti(brush, extent, this.#ageMs / 1000);
    const [verb, height] = situation.scene.challenge ? ["Done", 0.22] : ["Built", 0.5];
    const words = status.time ? `${verb} in ${status.time}` : verb;
    tags.show("finish", words, addScaled(extent.centre, UP, extent.top + 0.65), height, "#1f6b3a");
  }
}

function drawBunting(brush: Brush, { centre, radius, top }: Extent, ageMs: number): void {
  const risen = 1 - (1 - clamp(ageMs / RISE_MS, 0, 1)) ** 3;
  const knot = (index: number): Vec3 => {
    const angle = (2 * Math.PI * (index + 0.5)) / BALLOONS;
    const height = clamp(top - 0.7, Math.min(2.5, top + 0.7), 4) * risen + 0.03 * Math.sin(ageMs / 900 + angle * 2);
    return add(centre, [Math.sin(angle) * radius, height, Math.cos(angle) * radius]);
  };
  for (let swag = 0; swag < BALLOONS; swag++) {
    const [from, to] = [knot(swag), knot(swag + 1)];
    const balloon = addScaled(from, UP, 0.55);
    brush.span("tube", from, balloon, 0.008, "#ffffff", "paper");
    brush.draw({
      shape: "ball",
      material: "paint",
      size: [0.32, 0.39, 0.32],
      pose: at(balloon),
      colour: colourAt(swag),
    });
    const along = (step: number): Vec3 => {
      const share = step / FLAGS_IN_A_SWAG;
      return addScaled(mix(from, to, share), UP, -1.1 * share * (1 - share));
    };
    const orientation = yaw(headingAlong(subtract(to, from)) + Math.PI / 2);
    for (let flag = 0; flag < FLAGS_IN_A_SWAG; flag++) {
      brush.span("tube", along(flag), along(flag + 1), 0.01, "#ffffff", "paper");
      const pose = { position: addScaled(along(flag + 0.5), UP, -0.12), orientation };
      brush.draw({
        shape: "pennant",
        material: "paper",
        size: [0.2, 0.25, 1],
        pose,
        colour: colourAt(swag * FLAGS_IN_A_SWAG + flag),
      });
    }
  }
}

/** Each scrap bursts from the top of the work, flutters down, and shrinks away. */
function drawConfetti(brush: Brush, { centre, radius, top }: Extent, seconds: number): void {
  const between = seeded(6);
  const burst = 1 - Math.exp(-2.5 * seconds);
  const width = 0.08 * Math.min(1, CONFETTI_MS / 1000 - seconds);
  for (let scrap = 0; scrap < CONFETTI; scrap++) {
    const angle = between(0, 2 * Math.PI);
    const out = (radius + 2.5) * Math.sqrt(between(0, 1)) * burst + 0.12 * Math.sin(seconds * 3 + scrap);
    const height = top + between(0, 2.5) * burst - between(0.45, 0.85) * seconds;
    const position = add(centre, [Math.sin(angle) * out, Math.max(0.02, height), Math.cos(angle) * out]);
    const orientation = fromDegrees(
      height > 0.02 ? [seconds * 260 + scrap * 40, seconds * 170 + scrap * 70, 0] : [90, 0, scrap * 40],
    );
    brush.draw({
      shape: "pennant",
      material: "paper",
      size: [width, width, 1],
      pose: { position, orientation },
      colour: colourAt(scrap),
    });
  }
}
