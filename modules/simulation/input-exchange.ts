import { scale, type Vec3 } from "../../peer/math.ts";
import { flatten } from "./dynamics.ts";
import { encodeInputPacket, type InputPacket } from "./input-packet.ts";
import { INPUT_STEPS, type Input } from "./inputs.ts";
import { CHECKPOINT_MS } from "./referee.ts";
import type { Snapshot } from "./run.ts";

/** Between datagrams: when there is a new input, and while any is unacknowledged or a hand is acting. */
export const INPUT_INTERVALS = { newMs: 4, againMs: 30 };
export type InputIntervals = typeof INPUT_INTERVALS;

/** What has passed between this peer and one other. Inputs are repeated until acknowledged, so none is ever lost. */
export class InputExchange {
  /** Where they last showed the first body. */
  ghost: Vec3 | undefined;
  private acknowledged = -1;
  private received = -1;
  private sentThrough = -1;
  private checkpointMs = Number.NEGATIVE_INFINITY;

  /** The least time between two datagrams sent for the simulation's sake. */
  intervalMs(inputs: Input[], closedThrough: number, isAwaited: boolean, intervals: InputIntervals): number {
    const latest = inputs.findLast(({ step }) => step <= closedThrough);
    if (latest && latest.step > this.sentThrough) return intervals.newMs;
    const isWanted = isAwaited || (latest && (latest.strokes.length > 0 || latest.step > this.acknowledged));
    return isWanted ? intervals.againMs : Number.POSITIVE_INFINITY;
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
    const whole: InputPacket = {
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
  read({ through, inputs, acknowledged, shown }: InputPacket): Input[] {
    this.acknowledged = Math.max(this.acknowledged, acknowledged);
    if (through < this.received) return [];
    const fresh = inputs.filter(({ step }) => step > this.received);
    this.received = through;
    this.ghost = scale(shown, 1 / INPUT_STEPS);
    return fresh;
  }

  private fit(packet: InputPacket, room: number): Uint8Array | undefined {
    const bytes = encodeInputPacket(packet);
    if (bytes.length <= room) {
      this.sentThrough = Math.max(this.sentThrough, packet.inputs.at(-1)?.step ?? -1);
      return bytes;
    }
    const inputs = packet.inputs.slice(0, Math.floor(packet.inputs.length * 0.75));
    const firstLeftOut = packet.inputs[inputs.length];
    return firstLeftOut && this.fit({ ...packet, inputs, through: firstLeftOut.step - 1 }, room);
  }
}
