import { digestOf } from "../../peer/digest.ts";
import { highestEpoch } from "../../peer/log/epoch.ts";
import { earliestFirst, packPose } from "../../peer/log/record.ts";
import { compose, IDENTITY, type Pose } from "../../peer/math.ts";
import type { EntityStatus, WorldEntity } from "./entity.ts";
import { type CompoundBody, frameOf, type Member } from "./joins.ts";
import { currentFirst, takeIds } from "./record-index.ts";
import { type Rest, stalestFirst, type Take, type WorldRecord } from "./records.ts";

interface Part {
  member: Member;
  /** As its own records leave it. */
  alone: WorldEntity;
}

/** W7: a join ends every hold that was taken without knowing of it. */
export const predatesJoin = ({ afterJoin = -1 }: Take | Rest, { formedBy }: CompoundBody): boolean =>
  afterJoin < formedBy.at;

/** A part that is joined to something fixed. */
export const anchor = (alone: WorldEntity, lastPose: Pose): WorldEntity => ({
  ...alone,
  status: { type: "anchored", footing: packPose(lastPose).join() },
  holds: [],
  lastPose,
});

/** What each part of a compound body is as one of many. */
export function joinEntities(compound: CompoundBody, entities: ReadonlyMap<string, WorldEntity>): WorldEntity[] {
  const parts = compound.members.flatMap((member): Part[] => {
    const alone = entities.get(member.id);
    return alone ? [{ member, alone }] : [];
  });
  const holdsOf = ({ holds }: WorldEntity): Take[] => holds.filter((take) => !predatesJoin(take, compound));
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
        records: { rest },
      },
    }) => (rest ? [{ ...rest, from: frameOf(rest.from, offset), to: frameOf(rest.to, offset) }] : []),
  );
  const restKey = digestOf([compound.id, ...parts.flatMap(({ alone }) => takeIds(alone.records))].join()).slice(0, 12);
  const round = highestEpoch(rests.map((rest) => rest.round));
  const [rest] = rests.filter((each) => each.whole === restKey).sort(currentFirst);

  const status: EntityStatus =
    holds.length > 0 ? { type: "held" } : rest ? { type: "resting", rest } : { type: "loose" };
  const load = { kind: compound.shape, holds, lastPose: rest?.to ?? lastPoseOf(compound, parts) };
  return parts.map(({ member: { offset }, alone }) => ({
    ...alone,
    status,
    holds: holdsOf(alone),
    lastPose: compose(load.lastPose, offset),
    joint: { compound, offset, load, restKey, round },
  }));
}

/** Where the latest record that knew of the compound body put any of its parts. */
function lastPoseOf(compound: CompoundBody, parts: Part[]): Pose {
  const sightings: { record: WorldRecord; pose: Pose }[] = [];
  for (const { member, alone } of parts) {
    const saw = (record: WorldRecord, pose: Pose) => sightings.push({ record, pose: frameOf(pose, member.offset) });
    const { takes, releases, rest } = alone.records;
    if (compound.formedBy.part === member.id) saw(compound.formedBy, compound.formedBy.pose);
    if (rest && !predatesJoin(rest, compound)) saw(rest, rest.to);
    for (const [grip, take] of takes.entries()) {
      if (!take || predatesJoin(take, compound)) continue;
      const latest = releases[grip] ?? take;
      saw(latest, latest.pose);
    }
  }
  return sightings.sort((a, b) => stalestFirst(a.record, b.record)).at(-1)?.pose ?? IDENTITY;
}
