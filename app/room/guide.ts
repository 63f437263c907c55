import type { Peer } from "../../assembly/api.ts";
import { instructionsFor } from "../guide/instructions.ts";
import type { Message, Messages } from "../guide/messages.ts";
import { guided, nextStep, type Step } from "../guide/next-step.ts";
import { wayToward } from "../guide/pointer.ts";
import { situationOf } from "../guide/situation.ts";
import { statusOf } from "../guide/status.ts";
import type { Device, FrameTime } from "../input/device.ts";
import type { Lesson } from "../lesson/lesson.ts";
import type { Visit } from "../lobby/visit.ts";
import type { Settings } from "../menu/settings.ts";
import type { FrameState } from "../session-events.ts";

/** The one source of what a person is told to do: a step, how it is done on their device, and where. */
export class Guide {
  #step: Step | undefined;

  constructor(
    private readonly peer: Peer,
    private readonly messages: Messages,
    private readonly settings: Settings,
    private readonly visit: Pick<Visit, "code" | "guided" | "study">,
    private readonly lesson?: Lesson,
  ) {}

  /** Lets the device act, and then says what there is to do. Undefined while there is nothing to show. */
  frame(device: Device, time: FrameTime): FrameState | undefined {
    const { peer, messages, visit, lesson } = this;
    const isTest = lesson?.mode === "test";
    const before = situationOf(peer, isTest);
    const cues = before && device.update(before, time, this.#step);
    const situation = situationOf(peer, isTest);
    if (!cues || !situation) return undefined;
    const said = visit.study?.say();
    const next = said === undefined ? nextStep(situation) : { text: said };
    const step = visit.guided ? guided(next, situation) : next;
    if (step.text !== this.#step?.text) messages.noteNewStep();
    this.#step = step;
    if (!cues.isUnseen) messages.age(time.elapsedMs);
    const hint = this.settings.values.hints ? cues.hintFor(step, situation) : undefined;
    const message = messages.current ?? modelProgress(peer);
    const instructions = instructionsFor(situation, step.toward);
    const status = statusOf(situation, { code: visit.code, step: step.text, hint: hint?.text, instructions, message });
    const ghost = lesson?.follow(situation, step, time.elapsedMs);
    if (lesson && !visit.study && status.isFinished && !situation.scene.challenge) status.score = lesson.score;
    const way = wayToward(cues.eyes, cues.field, step.target);
    return {
      situation,
      step,
      status,
      cues,
      control: hint?.control,
      way,
      ghost,
      elapsedMs: time.elapsedMs,
      timeMs: time.timeMs,
    };
  }
}

/** In steps of this many per cent, as a screen reader says each change. */
const STEP = 5;

/** How much of the scene's models has come from the others, while some has not. */
function modelProgress(peer: Peer): Message | undefined {
  const all = [...(peer.scene?.models.values() ?? [])];
  if (all.every(({ bytes }) => bytes)) return undefined;
  if (peer.status().links.length === 0)
    return { text: "Some parts are drawn as boxes, until someone comes who has their models.", tone: "news" };
  const total = all.reduce((sum, { byteLength }) => sum + byteLength, 0);
  const received = all.reduce((sum, { receivedBytes }) => sum + receivedBytes, 0);
  const percent = STEP * Math.floor((100 * received) / total / STEP);
  return { text: `Getting the models from the others: ${percent}%. You can start without them.`, tone: "news" };
}
