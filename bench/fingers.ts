import { readFile } from "node:fs/promises";
import { max } from "simple-statistics";
import * as v from "valibot";
import { spreadOf } from "../lab/bench/fidelity.ts";
import { distance, type Pose, toLocal, unit } from "../peer/math.ts";
import { decodeFingers, encodeFingers, JOINTS } from "../peer/pose/finger-coding.ts";
import { HANDS } from "../peer/types.ts";
import { nth, printTable, type Section } from "./section.ts";

const TIPS = [4, 9, 14, 19, 24];

const n = v.number();
const jointSchema = v.pipe(
  v.tuple([n, n, n, n, n, n, n]),
  v.transform(([x, y, z, ...turn]): Pose => ({ position: [x, y, z], orientation: unit(turn) })),
);
const handSchema = v.nullish(v.pipe(v.array(jointSchema), v.length(JOINTS)));
const fileSchema = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({ frames: v.array(v.object({ left: handSchema, right: handSchema })) }),
);

/** How far coding alone moves each joint, with no network. */
export const fingers: Section = async ({ fingersPath }) => {
  if (!fingersPath) {
    console.log("Not measured: no JSON file of tracked fingers was given.");
    return [];
  }
  const file = v.safeParse(fileSchema, await readFile(fingersPath, "utf8"));
  if (!file.success) throw new Error(`${fingersPath}: ${v.summarize([file.issues[0]])}`);
  const hands = file.output.frames.flatMap((frame) =>
    HANDS.flatMap((hand) => {
      const poses = frame[hand];
      if (!poses) return [];
      const joints = poses.map(({ position }) => toLocal(nth(poses, 0), position));
      const bytes = encodeFingers(joints, hand);
      const errorsMm = decodeFingers(bytes, hand).map((joint, index) => 1000 * distance(joint, nth(joints, index)));
      return [{ size: bytes.length, errorsMm }];
    }),
  );
  if (hands.length === 0) throw new Error(`${fingersPath} has no tracked hand`);
  const row = (name: string, errorsMm: number[]): string[] => {
    const { mean, p95 } = spreadOf(errorsMm);
    return [name, ...[mean, p95, max(errorsMm)].map((mm) => mm.toFixed(1))];
  };
  const joints = hands.flatMap(({ errorsMm }) => errorsMm.slice(1));
  const tips = hands.flatMap(({ errorsMm }) => TIPS.map((tip) => nth(errorsMm, tip)));
  printTable([
    [`${hands.length} hands`, "Mean, mm", "p95, mm", "Largest, mm"],
    row("every joint but the wrist", joints),
    row("fingertips", tips),
  ]);
  return [{ what: "one hand's fingers", measured: max(hands.map(({ size }) => size)), most: 24, unit: "bytes" }];
};
