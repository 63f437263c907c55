import { digestOf } from "../../peer/digest.ts";
import { highestEpoch } from "../../peer/log/epoch.ts";
import { earliestFirst, packPose } from "../../peer/log/record.ts";
import { compose, IDENTITY, type Pose } from "../../peer/math.ts";
import type { Thing, ThingStatus } from "./entity.ts";
import { type FreeStructure, frameOf, type Member, type Whole } from "./joins.ts";
import { currentFirst, takeIds } from "./record-index.ts";
import { type Rest, stalestFirst, type Take, type WorldRecord } from "./records.ts";

interface Part {
  member: Member;
  /** As its own records leave it. */
  alone: Thing;
}

/** A whole whose parts' records are as they were is not worked out again. */
const remembered = new WeakMap<Whole, { parts: Part[]; things: Thing[] }>();

/** W7: a join ends every hold that was taken without knowing of it. */
export const predatesJoin = ({ afterJoin = -1 }: Take | Rest, { formedBy }: Whole): boolean => afterJoin < formedBy.at;

/** Replaces each joined part with what it is as one of many. */
export function joinThings(things: Map<string, Thing>, { wholes, anchored }: FreeStructure): void {
  for (const [id, lastPose] of anchored) {
    const alone = things.get(id);
    const status: ThingStatus = { type: "anchored", footing: packPose(lastPose).join() };
    if (alone) things.set(id, { ...alone, status, holds: [], lastPose });
  }
  for (const whole of wholes) {
    const parts = whole.members.flatMap((member) => {
      const alone = things.get(member.id);
      return alone ? [{ member, alone }] : [];
    });
    const known = remembered.get(whole);
    const isSame = known?.parts.every(({ alone }, index) => alone === parts[index]?.alone);
    const joined = known && isSame ? known.things : thingsOf(whole, parts);
    remembered.set(whole, { parts, things: joined });
    for (const thing of joined) things.set(thing.id, thing);
  }
}

function thingsOf(whole: Whole, parts: Part[]): Thing[] {
  const holdsOf = ({ holds }: Thing): Take[] => holds.filter((take) => !predatesJoin(take, whole));
  const holds = parts
    .flatMap(({ member: { offset, firstGrip }, alone }) =>
      holdsOf(alone).map((take) => ({
        ...take,
        grip: firstGrip + take.grip,
        offset: frameOf(take.offset, offset),
        pose: frameOf(take.pose, offset),
      })),
    )
    .sort(earliestFirst);
  const rests = parts.flatMap(
    ({
      member: { offset },
      alone: {
        account: { rest },
      },
    }) => (rest ? [{ ...rest, from: frameOf(rest.from, offset), to: frameOf(rest.to, offset) }] : []),
  );
  const restKey = digestOf([whole.id, ...parts.flatMap(({ alone }) => takeIds(alone.account))].join()).slice(0, 12);
  const round = highestEpoch(rests.map((rest) => rest.round));
  const [rest] = rests.filter((each) => each.whole === restKey).sort(currentFirst);

  const status: ThingStatus =
    holds.length > 0 ? { type: "held" } : rest ? { type: "resting", rest } : { type: "loose" };
  const load = { kind: whole.bulk, holds, lastPose: rest?.to ?? lastPoseOf(whole, parts) };
  return parts.map(({ member: { offset }, alone }) => ({
    ...alone,
    status,
    holds: holdsOf(alone),
    lastPose: compose(load.lastPose, offset),
    joint: { whole, offset, load, restKey, round },
  }));
}

/** Where the latest record that knew of the whole put any of its parts. */
function lastPoseOf(whole: Whole, parts: Part[]): Pose {
  const sightings: { record: WorldRecord; pose: Pose }[] = [];
  for (const { member, alone } of parts) {
    const saw = (record: WorldRecord, pose: Pose) => sightings.push({ record, pose: frameOf(pose, member.offset) });
    const { takes, releases, rest } = alone.account;
    if (whole.formedBy.part === member.id) saw(whole.formedBy, whole.formedBy.pose);
    if (rest && !predatesJoin(rest, whole)) saw(rest, rest.to);
    for (const [grip, take] of takes.entries()) {
      if (!take || predatesJoin(take, whole)) continue;
      const latest = releases[grip] ?? take;
      saw(latest, latest.pose);
    }
  }
  return sightings.sort((a, b) => stalestFirst(a.record, b.record)).at(-1)?.pose ?? IDENTITY;
}
