import { scale, type Vec3 } from "../../peer/math.ts";
import type { TrafficTable } from "../../peer/pose/traffic.ts";
import { flatten } from "./dynamics.ts";
import { type Bulletin, encodeBulletin } from "./input-packet.ts";
import { INPUT_STEPS, type Input } from "./inputs.ts";
import { CHECKPOINT_MS } from "./referee.ts";
import type { Snapshot } from "./run.ts";

/** What has passed between this peer and one other. Inputs are repeated until acknowledged, so none is ever lost. */
export class InputExchange {
  /** Where they last showed the first body. */
  ghost: Vec3 | undefined;
  private acknowledged = -1;
  private received = -1;
  private sentThrough = -1;
  private checkpointMs = Number.NEGATIVE_INFINITY;

  /** The least time between two datagrams sent for the simulation's sake. */
  intervalMs(inputs: Input[], closedThrough: number, isAwaited: boolean, traffic: TrafficTable): number {
    const latest = inputs.findLast(({ step }) => step <= closedThrough);
    if (latest && latest.step > this.sentThrough) return traffic.inputs.intervalMs;
    const isWanted = isAwaited || (latest && (latest.strokes.length > 0 || latest.step > this.acknowledged));
    return isWanted ? traffic.inputsAgain.intervalMs : Number.POSITIVE_INFINITY;
  }

  /** As much as fits in `room` bytes, the oldest inputs first. */
  write(
    all: Input[],
    through: number,
    shown: Vec3,
    settled: Snapshot | undefined,
    nowMs: number,
    room: number,
  ): Uint8Array | undefined {
    const owed = all.filter(({ step }) => step > this.acknowledged && step <= through);
    const whole: Bulletin = {
      through,
      inputs: owed,
      acknowledged: this.received,
      shown: scale(shown, INPUT_STEPS).map(Math.round) as Vec3,
    };
    if (settled && nowMs - this.checkpointMs >= CHECKPOINT_MS) {
      const checkpoint = { step: settled.step, numbers: flatten(settled.state) };
      const bytes = this.fit({ ...whole, checkpoint }, room);
      if (bytes) this.checkpointMs = nowMs;
      if (bytes) return bytes;
    }
    return this.fit(whole, room);
  }

  /** Returns the inputs that are new. */
  read({ through, inputs, acknowledged, shown }: Bulletin): Input[] {
    this.acknowledged = Math.max(this.acknowledged, acknowledged);
    if (through < this.received) return [];
    const fresh = inputs.filter(({ step }) => step > this.received);
    this.received = through;
    this.ghost = scale(shown, 1 / INPUT_STEPS);
    return fresh;
  }

  private fit(bulletin: Bulletin, room: number): Uint8Array | undefined {
    const bytes = encodeBulletin(bulletin);
    if (bytes.length <= room) {
      this.sentThrough = Math.max(this.sentThrough, bulletin.inputs.at(-1)?.step ?? -1);
      return bytes;
    }
    const inputs = bulletin.inputs.slice(0, Math.floor(bulletin.inputs.length * 0.75));
    const firstLeftOut = bulletin.inputs[inputs.length];
    return firstLeftOut && this.fit({ ...bulletin, inputs, through: firstLeftOut.step - 1 }, room);
  }
}
