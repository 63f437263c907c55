import { mix, ORIGIN, scale, subtract, type Vec3 } from "../../peer/math.ts";
import type { Hand } from "../../peer/types.ts";
import type { ActingHand } from "./dynamics.ts";

/** Positions in an input are whole numbers of this many to the metre, so that every peer reads the same. */
export const INPUT_STEPS = 5_000;
/** With no word of someone for this long, their hands let go. */
const GRACE_MS = 1_000;

export interface Stroke {
  hand: Hand;
  from: Vec3;
  to: Vec3;
  grip: number | undefined;
}

/** From `step` on, each hand moves steadily for `rampSteps`, and then stays. A hand that is left out does not act. */
export interface Input {
  step: number;
  rampSteps: number;
  strokes: Stroke[];
}

export const shareAt = ({ step, rampSteps }: Input, now: number): number => Math.min(1, (now - step) / rampSteps);

export interface Stream {
  peer: string;
  /** In order of step. */
  inputs: Input[];
  /** No input up to this step is missing. */
  through: number;
}

/** Everyone's inputs, by the step at which each takes effect here. */
export class InputLog {
  /** A hand that was moving when last heard of goes on for this many steps. */
  guessSteps = 0;
  /** In order of peer, so that forces are summed alike everywhere. */
  private streams: Stream[] = [];
  private changedAt = Number.POSITIVE_INFINITY;
  private readonly graceSteps: number;

  constructor(private readonly stepMs: number) {
    this.graceSteps = GRACE_MS / stepMs;
  }

  of(peer: string): Stream {
    const known = this.streams.find((stream) => stream.peer === peer);
    if (known) return known;
    const stream = { peer, inputs: [], through: -1 };
    this.streams = [...this.streams, stream].sort((a, b) => (a.peer < b.peer ? -1 : 1));
    return stream;
  }

  /** It replaces any of that peer's from the same step on. */
  add(peer: string, input: Input): void {
    const { inputs } = this.of(peer);
    while ((inputs.at(-1)?.step ?? -1) >= input.step) inputs.pop();
    inputs.push(input);
    this.changedAt = Math.min(this.changedAt, input.step);
  }

  complete(peer: string, through: number): void {
    const stream = this.of(peer);
    if (through <= stream.through) return;
    const input = stream.inputs.findLast(({ step }) => step <= stream.through);
    if (input?.strokes.length) {
      const presumedFrom = this.isGuessed(stream, input)
        ? input.step + input.rampSteps
        : stream.through + this.graceSteps;
      this.changedAt = Math.min(this.changedAt, presumedFrom);
    }
    stream.through = through;
  }

  /** The earliest step whose hands have changed since this was last asked. */
  takeEarliestChange(): number {
    const { changedAt } = this;
    this.changedAt = Number.POSITIVE_INFINITY;
    return changedAt;
  }

  handsAt(now: number): ActingHand[] {
    const hands: ActingHand[] = [];
    for (const stream of this.streams) {
      const input = stream.inputs.findLast(({ step }) => step <= now);
      if (!input || now >= stream.through + this.graceSteps) continue;
      const movesFor = input.rampSteps + (this.isGuessed(stream, input) ? this.guessSteps : 0);
      const share = Math.min(now - input.step, movesFor) / input.rampSteps;
      const speed = now - input.step < movesFor ? 1000 / (input.rampSteps * this.stepMs * INPUT_STEPS) : 0;
      for (const { hand, from, to, grip } of input.strokes) {
        const velocity = speed > 0 ? scale(subtract(to, from), speed) : ORIGIN;
        hands.push({ peer: stream.peer, hand, position: scale(mix(from, to, share), 1 / INPUT_STEPS), velocity, grip });
      }
    }
    return hands;
  }

  /** Keeps what is needed to run from `step`. */
  forgetBefore(step: number): void {
    this.streams = this.streams.filter(({ through }) => through + this.graceSteps >= step);
    for (const { inputs } of this.streams)
      inputs.splice(
        0,
        Math.max(
          0,
          inputs.findLastIndex((input) => input.step <= step),
        ),
      );
  }

  private isGuessed({ through }: Stream, { step, rampSteps }: Input): boolean {
    return this.guessSteps > 0 && step + rampSteps > through;
  }
}
