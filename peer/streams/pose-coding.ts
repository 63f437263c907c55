import * as decoding from "lib0/decoding";
import * as encoding from "lib0/encoding";
import type { Body } from "../api.ts";
import { limits } from "../limits.ts";
import { type Pose, type Quat, unit, type Vec3 } from "../pose.ts";

const STEPS_PER_METRE = 1_000;
const STEPS_PER_UNIT = 4_000;

export function writeBody(out: encoding.Encoder, { head, left, right }: Body): void {
  encoding.writeUint8(out, (left ? 1 : 0) | (right ? 2 : 0));
  for (const pose of [head, left, right]) {
    if (!pose) continue;
    for (const metres of pose.position) encoding.writeVarInt(out, Math.round(metres * STEPS_PER_METRE));
    for (const part of pose.orientation) encoding.writeVarInt(out, Math.round(part * STEPS_PER_UNIT));
  }
}

export function readBody(input: decoding.Decoder): Body {
  const hands = decoding.readUint8(input);
  const body: Body = { head: readPose(input) };
  if (hands & 1) body.left = readPose(input);
  if (hands & 2) body.right = readPose(input);
  return body;
}

function readPose(input: decoding.Decoder): Pose {
  const metres = (): number => decoding.readVarInt(input) / STEPS_PER_METRE + 0;
  const part = (): number => decoding.readVarInt(input) / STEPS_PER_UNIT + 0;
  const position: Vec3 = [metres(), metres(), metres()];
  const orientation: Quat = [part(), part(), part(), part()];
  const isSound =
    position.every((each) => Math.abs(each) <= limits.coordinateMetres) &&
    Math.abs(Math.hypot(...orientation) - 1) < 0.01;
  if (!isSound) throw new RangeError("a pose is out of range");
  return { position, orientation: unit(orientation) };
}
