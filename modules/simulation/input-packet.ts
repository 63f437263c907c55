import * as decoding from "lib0/decoding";
import * as encoding from "lib0/encoding";
import { limits } from "../../peer/limits.ts";
import { add, ORIGIN, subtract, type Vec3 } from "../../peer/math.ts";
import { HANDS } from "../../peer/types.ts";
import { insist, readInteger, readList, writeList } from "../../peer/wire/fields.ts";
import { INPUT_STEPS, type Input } from "./inputs.ts";

/** What one peer tells another of the simulation, in a datagram. */
export interface InputPacket {
  /** With those already acknowledged, `inputs` are all of the sender's up to this step. */
  through: number;
  inputs: Input[];
  /** The sender has all of the receiver's inputs up to this step. */
  acknowledged: number;
  /** Where the sender shows the first body, in `INPUT_STEPS`. */
  shown: Vec3;
  /** From the referee. */
  checkpoint?: { step: number; numbers: number[] };
}

const MOST_STEPS = 2 * limits.coordinateMetres * INPUT_STEPS;

function writeVector(out: encoding.Encoder, vector: Vec3): void {
  for (const value of vector) encoding.writeVarInt(out, Math.round(value) || 0);
}

function readVector(input: decoding.Decoder, base: Vec3): Vec3 {
  const vector = add(base, [decoding.readVarInt(input), decoding.readVarInt(input), decoding.readVarInt(input)]);
  return insist(vector.every((value) => Math.abs(value) <= MOST_STEPS) && vector);
}

/** Each position is a difference from the last of that hand, so a hand in motion costs seven bytes an input. */
export function encodeInputPacket({ through, inputs, acknowledged, shown, checkpoint }: InputPacket): Uint8Array {
  const out = encoding.createEncoder();
  encoding.writeVarUint(out, through + 1);
  encoding.writeVarUint(out, acknowledged + 1);
  writeVector(out, shown);
  const last = { step: 0, left: shown, right: shown };
  writeList(out, inputs, (_, { step, rampSteps, strokes }) => {
    encoding.writeVarUint(out, step - last.step);
    encoding.writeVarUint(out, rampSteps);
    last.step = step;
    writeList(out, strokes, (_, { hand, grip = -1, from, to }) => {
      encoding.writeUint8(out, 2 * (grip + 1) + HANDS.indexOf(hand));
      writeVector(out, subtract(from, last[hand]));
      writeVector(out, subtract(to, from));
      last[hand] = to;
    });
  });
  writeList(out, checkpoint ? [checkpoint.step, ...checkpoint.numbers] : [], encoding.writeFloat64);
  return encoding.toUint8Array(out);
}

/** Undefined if it is malformed. */
export function decodeInputPacket(bytes: Uint8Array): InputPacket | undefined {
  try {
    return readBulletin(decoding.createDecoder(bytes.slice()));
  } catch {
    return undefined;
  }
}

function readBulletin(input: decoding.Decoder): InputPacket {
  const through = readInteger(input) - 1;
  const acknowledged = readInteger(input) - 1;
  const shown = readVector(input, ORIGIN);
  const last = { step: 0, left: shown, right: shown };
  const inputs = readList(input, limits.datagramBytes, (): Input => {
    last.step += readInteger(input, through - last.step);
    const rampSteps = insist(readInteger(input, 1_000) || false);
    const strokes = readList(input, HANDS.length, () => {
      const both = readInteger(input, 2 * limits.grips + 1);
      const hand = insist(HANDS[both % 2]);
      const from = readVector(input, last[hand]);
      last[hand] = readVector(input, from);
      return { hand, grip: both < 2 ? undefined : (both >> 1) - 1, from, to: last[hand] };
    });
    return { step: last.step, rampSteps, strokes };
  });
  const [step, ...numbers] = readList(input, limits.datagramBytes / 8, decoding.readFloat64);
  insist(step === undefined || Number.isSafeInteger(step));
  return { through, inputs, acknowledged, shown, checkpoint: step === undefined ? undefined : { step, numbers } };
}

export const SIMULATION_CHANNEL = "simulation";
