import { clamp, distance, mix, type Vec3 } from "../../peer/math.ts";
import { sameVector } from "../../peer/pose/sample.ts";
import type { Hand } from "../../peer/types.ts";
import { INPUT_STEPS, type Input, type InputLog, shareAt } from "./inputs.ts";
import type { Policy } from "./timing/policy.ts";

/** A hand takes as long to reach a new position as it took to be tracked there, up to a slow frame. */
const LONGEST_RAMP_MS = 60;
/** After a pause there is no telling when the hand set off. */
const FIRST_RAMP_MS = 12;
const PAUSE_MS = 120;
/** A hand that jumps further than this has not swept through what lies between. */
const TELEPORT = 0.3;

export interface Placing {
  hand: Hand;
  position: Vec3;
  grip: number | undefined;
}

const whole = (position: Vec3): Vec3 => position.map((value) => Math.round(value) || 0) as Vec3;

/** Turns where this participant's hands are into inputs, whenever that changes. */
export class OwnInputs {
  /** The others have been told that nothing more will come for any step up to this. */
  private promised = -1;

  constructor(
    private readonly self: string,
    private readonly log: InputLog,
    private readonly policy: Policy,
    private readonly stepMs: number,
  ) {
    log.complete(self, Number.POSITIVE_INFINITY);
  }

  get all(): Input[] {
    return this.log.of(this.self).inputs;
  }

  /** Returns the step of the input, if these placings made one. */
  place(placings: Placing[], now: number): number | undefined {
    const aims = placings.map(({ hand, position: [x, y, z], grip }) => ({
      hand,
      grip,
      to: whole([x * INPUT_STEPS, y * INPUT_STEPS, z * INPUT_STEPS]),
    }));
    const last = this.all.at(-1);
    const isSame = aims.every(({ hand, grip, to }, index) => {
      const before = last?.strokes[index];
      return before?.hand === hand && before.grip === grip && sameVector(before.to, to);
    });
    if (isSame && aims.length === (last?.strokes.length ?? 0)) return undefined;

    const step = Math.max(this.policy.schedule(now), this.promised + 1, last?.step ?? 0);
    const previous = this.all.findLast((input) => input.step < step);
    const sinceMs = (step - (previous?.step ?? Number.NEGATIVE_INFINITY)) * this.stepMs;
    const rampSteps = Math.ceil(
      (sinceMs > PAUSE_MS ? FIRST_RAMP_MS : clamp(sinceMs, 1, LONGEST_RAMP_MS)) / this.stepMs,
    );
    const strokes = aims.map((aim) => {
      const before = previous?.strokes.find(({ hand, grip }) => hand === aim.hand && grip === aim.grip);
      const from = previous && before ? whole(mix(before.from, before.to, shareAt(previous, step))) : aim.to;
      return { ...aim, from: distance(from, aim.to) > TELEPORT * INPUT_STEPS ? aim.to : from };
    });
    this.log.add(this.self, { step, rampSteps, strokes });
    return step;
  }

  /** The latest step that could be promised now. */
  closedThrough(now: number): number {
    const latest = this.policy.batches ? -1 : (this.all.at(-1)?.step ?? -1);
    return Math.max(this.promised, latest, this.policy.schedule(now) - 1);
  }

  promise(now: number): number {
    this.promised = this.closedThrough(now);
    return this.promised;
  }
}
