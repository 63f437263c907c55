import type { Scene as World } from "three";
import type { AvatarView } from "../../assembly/api.ts";
import { add, distance } from "../../peer/math.ts";
import type { Line } from "../guide/chat.ts";
import { colourOf } from "../guide/colours.ts";
import type { FrameState } from "../session-events.ts";
import { drawAvatar } from "./avatars.ts";
import { Brush } from "./brush.ts";
import { Celebration } from "./celebration.ts";
import { drawChallenge } from "./challenge.ts";
import { drawDemonstration } from "./demonstration.ts";
import { Gait } from "./gait.ts";
import { drawArc, drawArrowOn, drawControl, drawPointer, drawWatches } from "./guidance.ts";
import { drawHands, drawRay, handsAtWork } from "./hands.ts";
import { drawLift } from "./lift.ts";
import { drawMarkers } from "./markers.ts";
import { drawMark } from "./marks.ts";
import { Outline } from "./outline.ts";
import { drawSite } from "./site.ts";
import { Stature } from "./stature.ts";
import { Tags } from "./tags.ts";

const SPECTATOR = "#c9d3d9";
/** Someone who is drawn in full counts as this much nearer, so that two at one distance do not flicker. */
const DETAIL_LEEWAY = 0.5;

/** What only this page knows. */
export interface Onlooker {
  lift: number;
  /** It is a recording: the viewer is not one of those in the room, and can take nothing. */
  isWatching?: boolean;
  showsGhosts: boolean;
  inHeadset?: boolean;
  hasUnreadChat?: boolean;
  /** How many of the nearest people, and of the newest marks, are drawn in full. */
  detailedAvatars: number;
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
  #figures = new Map<string, { gait: Gait; stature: Stature; isDetailed: boolean }>();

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
    const { scene, view, me } = situation;
    const { eyes, chosen } = cues;
    const [brush, tags] = [this.#brush, this.#tags];
    const everyone = [{ id: me, name: "You", colour: situation.colour }, ...view.avatars];
    const { isWatching = false } = onlooker;
    const colours = new Map((isWatching ? view.avatars : everyone).map((person) => [person.id, colourOf(person)]));
    for (const id of onlooker.hidden) colours.delete(id);

    brush.clear();
    drawSite(brush, scene, view);
    if (situation.isTest) this.#outline.clear();
    else this.#outline.draw(brush, scene, view);
    if (frame.ghost !== undefined) drawDemonstration(brush, frame, isCalm ? 1 : frame.ghost);
    drawChallenge(brush, tags, situation, { colours, showsGhosts: onlooker.showsGhosts });
    this.#drawOthers({ ...frame, timeMs }, onlooker, colours);
    this.#drawOwnHands({ ...frame, timeMs }, onlooker, colours.get(me) ?? SPECTATOR);
    drawLift(brush, [eyes.position[0], onlooker.lift, eyes.position[2]]);
    drawMarkers(brush, tags, { ...situation, body: { head: eyes } }, { chosen, timeMs, colours, isWatching });
    if (step.target) drawArrowOn(brush, step.target, eyes, timeMs);
    if (onlooker.inHeadset && frame.way !== undefined) drawPointer(brush, eyes, frame.way, timeMs);
    for (const [index, mark] of [...view.marks].sort((a, b) => a.ageMs - b.ageMs).entries()) {
      const [name, colour] = [everyone.find(({ id }) => id === mark.peer)?.name, colours.get(mark.peer)];
      if (name && colour) drawMark(brush, tags, mark, { name, colour }, eyes, index < onlooker.detailedAvatars);
    }
    this.#celebration.draw(brush, tags, frame, isCalm);
    if (cues.arc) drawArc(brush, cues.arc);
    tags.sweep();
  }

  repaint(): void {
    this.#tags.repaint();
  }

  clear(): void {
    this.#brush.free();
    this.#tags.sweep();
    this.#outline.clear();
    this.#celebration.clear();
  }

  #drawOwnHands({ situation, cues, control, timeMs }: FrameState, onlooker: Onlooker, colour: string): void {
    const { scene, view, me, pointing } = situation;
    const stopped = { ...situation.body };
    for (const hand of cues.idleHands ?? []) stopped[hand] = undefined;
    for (const { hand, offset } of view.contacts) {
      const pose = stopped[hand];
      if (pose) stopped[hand] = { ...pose, position: add(pose.position, offset) };
    }
    const { body, holding } = handsAtWork(scene, view, me, stopped);
    drawHands(this.#brush, body, { holding, pointing }, colour, cues.eyes.position);
    if (pointing) drawRay(this.#brush, body, pointing, colour);
    if (cues.areHandsTracked) drawWatches(this.#brush, body, onlooker.hasUnreadChat ?? false);
    if (control) drawControl(this.#brush, this.#tags, body, control, timeMs);
  }

  #drawOthers(
    { situation: { scene, view }, cues, elapsedMs, timeMs }: FrameState,
    { speaking, said, detailedAvatars }: Onlooker,
    colours: Map<string, string>,
  ): void {
    const before = this.#figures;
    this.#figures = new Map();
    const rangeTo = ({ id, head }: AvatarView): number =>
      distance(head.position, cues.eyes.position) - (before.get(id)?.isDetailed ? DETAIL_LEEWAY : 0);
    for (const avatar of [...view.avatars].sort((a, b) => rangeTo(a) - rangeTo(b))) {
      const { id, head } = avatar;
      const colour = colours.get(id);
      if (!colour) continue;
      const { gait, stature } = before.get(id) ?? { gait: new Gait(), stature: new Stature() };
      const figure = { gait, stature, isDetailed: this.#figures.size < detailedAvatars };
      this.#figures.set(id, figure);
      gait.follow(head.position, elapsedMs);
      stature.follow(head.position[1], elapsedMs);
      const { body, holding } = handsAtWork(scene, view, id, avatar);
      const line = said.findLast(({ peer }) => peer === id);
      const presence = { ...figure, colour, holding, isSpeaking: speaking.has(id), said: line?.text };
      drawAvatar(this.#brush, this.#tags, { ...avatar, ...body }, presence, cues.eyes, timeMs);
    }
  }
}
