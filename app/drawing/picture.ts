import type { Scene as World } from "three";
import { fromDegrees, ORIGIN } from "../../peer/math.ts";
import type { Line } from "../guide/chat.ts";
import { colourOf, coloursOf } from "../guide/colours.ts";
import type { Cues } from "../input/device.ts";
import type { FrameState } from "../session-events.ts";
import { drawAvatar, drawOwnArms } from "./avatars.ts";
import { Brush } from "./brush.ts";
import { Celebration } from "./celebration.ts";
import { drawChallenge } from "./challenge.ts";
import { Gait } from "./gait.ts";
import { drawHands, handsHolding } from "./hands.ts";
import { drawLift } from "./lift.ts";
import { drawMarkers } from "./markers.ts";
import { drawMark } from "./marks.ts";
import { Outline } from "./outline.ts";
import { drawSite } from "./site.ts";
import { Tags } from "./tags.ts";

const SPECTATOR = "#c9d3d9";
const FACING_UP = fromDegrees([90, 0, 0]);

/** What only this page knows. */
export interface Onlooker {
  lift: number;
  /** It is a recording: the viewer is not one of those in the room, and can take nothing. */
  isWatching?: boolean;
  showsGhosts: boolean;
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
  readonly #celebration = new Celebration();
  readonly #reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
  #gaits = new Map<string, Gait>();

  constructor(world: World) {
    this.#brush = new Brush(world);
    this.#tags = new Tags(world);
    this.#outline = new Outline(world);
  }

  draw(frame: FrameState, onlooker: Onlooker): void {
    const { situation, step, cues } = frame;
    const isCalm = this.#reducedMotion.matches;
    // Whatever pulses or bobs goes by this clock.
    const timeMs = isCalm ? 0 : frame.timeMs;
    const { scene, view, body, me, pointing } = situation;
    const { eyes, chosen } = cues;
    const [brush, tags] = [this.#brush, this.#tags];
    const everyone = [{ id: me, name: "You" }, ...view.avatars];
    const { isWatching = false } = onlooker;
    const colours = coloursOf(isWatching ? view.avatars : everyone);
    for (const id of onlooker.hidden) colours.delete(id);

    brush.clear();
    drawSite(brush, scene, view);
    this.#outline.draw(brush, scene, view);
    drawChallenge(brush, tags, situation, { colours, showsGhosts: onlooker.showsGhosts });
    this.#drawOthers({ ...frame, timeMs }, onlooker, colours);
    const ownColour = isWatching ? SPECTATOR : colourOf(me, everyone);
    drawHands(brush, body, { holding: handsHolding(view, me), pointing }, ownColour, eyes.position);
    if (cues.showArms) drawOwnArms(brush, body, eyes, ownColour);
    drawLift(brush, [eyes.position[0], onlooker.lift, eyes.position[2]]);
    drawMarkers(brush, tags, { ...situation, body: { head: eyes } }, { chosen, step, timeMs, colours, isWatching });
    for (const mark of view.marks) {
      const [name, colour] = [everyone.find(({ id }) => id === mark.peer)?.name, colours.get(mark.peer)];
      if (name && colour) drawMark(brush, tags, mark, { name, colour }, eyes);
    }
    this.#celebration.draw(brush, tags, frame, isCalm);
    if (cues.arc) this.#drawArc(cues.arc);
    tags.sweep();
  }

  clear(): void {
    this.#brush.free();
    this.#tags.sweep();
    this.#outline.clear();
    this.#celebration.clear();
  }

  #drawOthers(
    { situation: { view }, cues, elapsedMs, timeMs }: FrameState,
    { speaking, said }: Onlooker,
    colours: Map<string, string>,
  ): void {
    const gaits = new Map<string, Gait>();
    for (const avatar of view.avatars) {
      const { id } = avatar;
      const colour = colours.get(id);
      if (!colour) continue;
      const gait = this.#gaits.get(id) ?? new Gait();
      gaits.set(id, gait);
      gait.follow(avatar.head.position, elapsedMs);
      const line = said.findLast(({ peer }) => peer === id);
      const presence = {
        colour,
        gait,
        holding: handsHolding(view, id),
        isSpeaking: speaking.has(id),
        said: line?.text,
      };
      drawAvatar(this.#brush, this.#tags, avatar, presence, cues.eyes, timeMs);
    }
    this.#gaits = gaits;
  }

  #drawArc(arc: NonNullable<Cues["arc"]>): void {
    for (const dot of arc) this.#brush.ball(dot, 0.03, "#8ff3ff", "marker");
    const pose = { position: arc.at(-1) ?? ORIGIN, orientation: FACING_UP };
    this.#brush.draw({ shape: "ring", material: "marker", size: [0.6, 0.6, 0.2], pose, colour: "#8ff3ff" });
  }
}
