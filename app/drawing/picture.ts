import type { Scene as World } from "three";
import { fromDegrees, ORIGIN } from "../../peer/pose.ts";
import type { Line } from "../guide/chat.ts";
import type { Cues } from "../input/device.ts";
import { colourOf } from "../room/colours.ts";
import type { Moment } from "../room/stay.ts";
import { drawAvatar, drawHands, drawLift, drawOwnArms } from "./avatars.ts";
import { Brush } from "./brush.ts";
import { drawMarkers } from "./markers.ts";
import { Outline } from "./outline.ts";
import { drawSite } from "./site.ts";
import { Tags } from "./text.ts";

const FACING_UP = fromDegrees([90, 0, 0]);

/** What only this page knows. */
export interface Onlooker {
  lift: number;
  /** These two are by peer id. */
  speaking: ReadonlySet<string>;
  hidden: ReadonlySet<string>;
  /** The last few seconds' chat, oldest first. */
  said: Line[];
}

/** All that changes in the garden, drawn afresh from the peer's view on every frame. */
export class Picture {
  readonly #brush: Brush;
  readonly #tags: Tags;
  readonly #outline: Outline;

  constructor(world: World) {
    this.#brush = new Brush(world);
    this.#tags = new Tags(world);
    this.#outline = new Outline(world);
  }

  draw({ situation, step, cues, timeMs }: Moment, { lift }: Onlooker): void {
    const { scene, view, body, me } = situation;
    const brush = this.#brush;
    brush.clear();
    drawSite(brush, scene, view);
    this.#outline.draw(brush, scene, view);
    const everyone = [{ id: me }, ...view.avatars];
    for (const avatar of view.avatars) {
      drawAvatar(brush, this.#tags, avatar, colourOf(avatar.id, everyone), cues.eyes.position);
    }
    drawHands(brush, body, colourOf(me, everyone));
    if (cues.showArms) drawOwnArms(brush, body, cues.eyes, colourOf(me, everyone));
    drawLift(brush, [cues.eyes.position[0], lift, cues.eyes.position[2]]);
    drawMarkers(brush, this.#tags, { ...situation, body: { head: cues.eyes } }, { chosen: cues.chosen, step, timeMs });
    if (cues.arc) this.#drawArc(cues.arc);
    this.#tags.sweep();
  }

  clear(): void {
    this.#brush.clear();
    this.#tags.sweep();
    this.#outline.clear();
  }

  #drawArc(arc: NonNullable<Cues["arc"]>): void {
    for (const dot of arc) this.#brush.ball(dot, 0.03, "#8ff3ff", "marker");
    const pose = { position: arc.at(-1) ?? ORIGIN, orientation: FACING_UP };
    this.#brush.draw({ shape: "ring", material: "marker", size: [0.6, 0.6, 0.2], pose, colour: "#8ff3ff" });
  }
}
