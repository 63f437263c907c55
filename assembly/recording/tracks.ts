import * as v from "valibot";
import { POINTINGS } from "../../modules/chat.ts";
import { type Pose, unit, type Vec3 } from "../../peer/math.ts";
import { encodeFingers, FINGER_BYTES } from "../../peer/pose/finger-coding.ts";
import { HANDS, type LinkView } from "../../peer/types.ts";
import type { AvatarView, View } from "../api.ts";

// Whatever a peer shows that its document does not say is a set of tracks: whole numbers under a key.

const text = v.string();
const hand = v.picklist(HANDS);
const keySchema = v.union([
  v.strictTuple([v.picklist(["clock", "score"])]),
  v.strictTuple([v.picklist(["thing", "mark", "ghost", "dropped"]), text]),
  v.strictTuple([v.literal("person"), text, text]),
  v.strictTuple([v.literal("body"), text, v.picklist(["head", ...HANDS])]),
  v.strictTuple([v.picklist(["fingers", "force"]), text, hand]),
  v.strictTuple([v.literal("reach"), text, hand, text]),
  v.strictTuple([v.literal("recorder"), text, text]),
  v.strictTuple([
    v.literal("link"),
    text,
    v.nullable(text),
    v.picklist(["direct", "relayed", "forwarded", "silent"]),
    v.picklist(["partner", "near", "middle", "far"]),
  ]),
]);

export type Key = v.InferOutput<typeof keySchema>;
export interface Track {
  key: Key;
  numbers: number[];
}

/** Tracks that go on as they were, unless they are listed. */
export interface SparseTracks {
  changed: Track[];
  gone: Key[];
}

const WIDTHS: Record<Key[0], number> = {
  clock: 1,
  score: 2,
  thing: 7,
  mark: 4,
  ghost: 3,
  dropped: 0,
  person: 2,
  body: 7,
  fingers: FINGER_BYTES,
  force: 1,
  reach: 1,
  recorder: 0,
  link: 7,
};

export const widthOf = ([type]: Key): number => WIDTHS[type];
export const readKey = (json: string): Key => v.parse(keySchema, JSON.parse(json));

/** Steps to the metre, the newton or the millisecond, and to a whole. */
export const FINE = 1_000;
const TURN = 4_096;

const track = (key: Key, numbers: number[]): Track => ({ key, numbers: numbers.map((each) => Math.round(each) || 0) });
const fine = (numbers: number[]): number[] => numbers.map((each) => each * FINE);
const poseTrack = (key: Key, { position, orientation }: Pose): Track =>
  track(key, [...fine(position), ...orientation.map((each) => each * TURN)]);

export const positionIn = ([x = 0, y = 0, z = 0]: number[]): Vec3 => [x / FINE, y / FINE, z / FINE];

export function poseIn(numbers: number[]): Pose {
  const [i = 0, j = 0, k = 0, w = 1] = numbers.slice(3);
  return { position: positionIn(numbers), orientation: unit([i, j, k, w]) };
}

function avatarTracks(avatar: AvatarView): Track[] {
  const { id, name, away, pointing, head, fingers } = avatar;
  const tracks = [
    track(["person", id, name], [Number(away), POINTINGS.indexOf(pointing)]),
    poseTrack(["body", id, "head"], head),
  ];
  for (const hand of HANDS) {
    const [pose, joints] = [avatar[hand], fingers?.[hand]];
    if (pose) tracks.push(poseTrack(["body", id, hand], pose));
    if (joints) tracks.push(track(["fingers", id, hand], [...encodeFingers(joints, hand)]));
  }
  return tracks;
}

/** Returns a function that takes each view's entities in turn, and gives tracks for only those that may have changed. */
export function thingTracks(): (entities: View["entities"]) => SparseTracks {
  let shown: View["entities"] | undefined;
  let entities: View["entities"] = [];
  return (frozen) => {
    const [before, changed, gone]: [View["entities"], Track[], Key[]] = [entities, [], []];
    if (frozen === shown) return { changed, gone };
    shown = frozen;
    // V8 reads a frozen array so slowly that a copy pays for itself.
    entities = [...frozen];
    // They keep their order, and none goes unless the scene changes.
    let kept = 0;
    for (let at = 0; at < entities.length; at++) {
      const entity = entities[at];
      const was = before[kept];
      // Unlike `===`, this reads neither object, and thousands of them would not be in the processor's cache.
      const isSame = Object.is(was, entity);
      if (isSame || was?.id === entity?.id) kept++;
      if (!isSame && entity && !entity.makes) changed.push(poseTrack(["thing", entity.id], entity.pose));
    }
    const ids = new Set(kept < before.length ? entities.map(({ id }) => id) : []);
    for (const { id } of before.slice(kept)) if (!ids.has(id)) gone.push(["thing", id]);
    return { changed, gone };
  };
}

/** All but those of its entities. */
export function viewTracks({ avatars, reaches, marks, challenge, elapsedMs }: View): Track[] {
  return [
    track(["clock"], [elapsedMs]),
    ...avatars.flatMap(avatarTracks),
    ...reaches.map(({ peer, hand, entity, grip }) => track(["reach", peer, hand, entity], [grip])),
    ...marks.map(({ peer, position, ageMs }) => track(["mark", peer], [...fine(position), ageMs])),
    ...(challenge
      ? [
          track(["score"], [challenge.aloftMs, challenge.offPathMetres * FINE]),
          ...challenge.dropped.map((id) => track(["dropped", id], [])),
          ...challenge.forces.map(({ peer, hand, newtons }) => track(["force", peer, hand], fine([newtons]))),
          ...challenge.ghosts.map(({ peer, position }) => track(["ghost", peer], fine(position))),
        ]
      : []),
  ];
}

export function linkTrack(link: LinkView): Track {
  const { peer, name = null, route, poses, roundTripMs, jitterMs, loss, invisible, isShedding } = link;
  const rates = [link.sentBytesPerSecond, link.receivedBytesPerSecond];
  return track(
    ["link", peer, name, route, poses],
    [...fine([roundTripMs, jitterMs, loss]), ...rates, Number(invisible), Number(isShedding)],
  );
}

export function linksIn(tracks: Iterable<Track>): LinkView[] {
  return [...tracks].flatMap(({ key, numbers }): LinkView[] => {
    if (key[0] !== "link") return [];
    const [, peer, name, route, poses] = key;
    const [roundTripMs, jitterMs, loss] = positionIn(numbers);
    const [sentBytesPerSecond = 0, receivedBytesPerSecond = 0, invisible, isShedding] = numbers.slice(3);
    const measures = { roundTripMs, jitterMs, loss, sentBytesPerSecond, receivedBytesPerSecond };
    const flags = { invisible: Boolean(invisible), isShedding: Boolean(isShedding) };
    return [{ peer, name: name ?? undefined, route, poses, ...measures, ...flags }];
  });
}
