import { type Dynamics, flatten, inflate, type State } from "../../modules/simulation/dynamics.ts";
import type { Placing } from "../../modules/simulation/own-inputs.ts";
import { SAME_WORK_MS } from "../../modules/simulation/referee.ts";
import { SharedRun, type Surroundings } from "../../modules/simulation/shared-run.ts";
import { timings } from "../../modules/simulation/timing/timings.ts";
import { epochAfter } from "../../peer/log/epoch.ts";
import { distance, length, type Pose, toWorld } from "../../peer/math.ts";
import { poseInHand } from "../../peer/ownership/held-pose.ts";
import { HANDS } from "../../peer/types.ts";
import type { ChallengeView, Ending } from "../api.ts";
import { cubeDynamics } from "../challenges/cube.ts";
import { stretcherDynamics } from "../challenges/stretcher.ts";
import type { Challenge } from "../scene/challenge.ts";
import type { Scene } from "../scene/scene.ts";
import { gripOf } from "../world/carry.ts";
import { endingIn } from "../world/entity-views.ts";
import type { ActionContext } from "./context.ts";
import type { Hands } from "./hands.ts";

/** While things move, the document is told this seldom where they are. Once they stop it is told at once. */
const STORE_MS = 5_000;
const WORTH_STORING = 0.0001;

/** This participant's part in a scene that is shared by force: its hands go in, and the outcome goes to the document. */
export class SimulationController {
  readonly run: SharedRun;
  private readonly dynamics: Dynamics;
  private storedMs = 0;
  private read: { record: unknown; state: State | undefined } | undefined;

  constructor(
    private readonly context: Pick<ActionContext, "room" | "motion" | "localNow">,
    private readonly hands: Hands,
    private readonly challenge: Challenge,
    { props }: Scene,
    around: Surroundings,
    /** The team's time when the room was saved, which runs on while the state stands still and is not stored. */
    keptMs: number,
  ) {
    this.dynamics = challenge.type === "lift" ? cubeDynamics(challenge, props) : stretcherDynamics(challenge, props);
    const { stored = this.dynamics.start } = this;
    const elapsedMs = Math.max(stored.elapsedMs, keptMs <= challenge.limitMs ? keptMs : 0);
    // The time runs only once there has been work, which may have moved nothing and so never been stored.
    const workedMs = Math.max(stored.workedMs, Math.sign(elapsedMs));
    this.run = new SharedRun(this.dynamics, timings[challenge.timing], around, { ...stored, elapsedMs, workedMs });
  }

  poseOf(entity: string, agoMs: number): Pose | undefined {
    return this.run.poseOf(
      this.challenge.bodies.findIndex(({ id }) => id === entity),
      agoMs,
    );
  }

  /** To be called whenever a hand moves, takes hold or lets go. */
  feel(isAbsent: boolean): void {
    const { body } = this.context.motion;
    const placings = HANDS.flatMap((hand): Placing[] => {
      const pose = body[hand];
      const held = this.hands.held(hand);
      if (pose && held?.entity.status.type === "simulated") {
        // Where the hand would have the grip, so that taking hold from a little way off is no jerk.
        const position = toWorld(poseInHand(held.take, pose), gripOf(held.entity.kind, held.take.grip));
        return [{ hand, position, grip: held.take.grip }];
      }
      const acts = pose && !isAbsent && this.dynamics.minds(this.run.state, pose.position);
      return acts ? [{ hand, position: pose.position, grip: undefined }] : [];
    });
    this.run.place(placings);
  }

  frame(isKnown: (peer: string) => boolean): void {
    this.run.forget(isKnown);
    const { room, localNow } = this.context;
    const { stored = this.dynamics.start } = this;
    if (
      stored.workedMs > this.run.state.workedMs + STORE_MS ||
      (stored.workedMs > SAME_WORK_MS && this.run.state.workedMs === 0)
    )
      this.run.resume(stored);
    const state = this.run.settled?.state;
    if (!state || state.workedMs === 0) return;
    const isOver = state.verdict !== 0 && !room.world?.ending;
    const isStill = state.bodies.every(({ velocity }) => length(velocity) === 0);
    const hasMoved = state.bodies.some(
      ({ position }, index) => distance(position, stored.bodies[index]?.position ?? position) > WORTH_STORING,
    );
    const isDue = hasMoved && localNow() - this.storedMs > (isStill ? STORE_MS / 10 : STORE_MS);
    if (!isOver && !(isDue && this.dynamics.isPossible(state))) return;
    this.storedMs = localNow();
    room.together(() => {
      room.write({ type: "state", turn: epochAfter(room.recordIndex.state?.turn), numbers: flatten(state) });
      if (isOver) room.write({ type: "ending", ...this.endingOf(state) });
    });
  }

  view(): ChallengeView {
    const { aloftMs, offPathMetres, dropped } = this.dynamics.score(this.run.state);
    const ending = endingIn(this.context.room.world);
    const entity = this.challenge.bodies[0].id;
    return { entity, aloftMs, offPathMetres, dropped, forces: this.run.forces(), ghosts: this.run.ghosts(), ending };
  }

  private endingOf(state: State): Ending {
    return { succeeded: state.verdict > 0, durationMs: state.elapsedMs, ...this.dynamics.score(state) };
  }

  private get stored(): State | undefined {
    const record = this.context.room.recordIndex.state;
    if (record !== this.read?.record) {
      const state = record && inflate(this.dynamics.start, record.numbers);
      this.read = { record, state: state && this.dynamics.isPossible(state) ? state : undefined };
    }
    return this.read?.state;
  }
}
