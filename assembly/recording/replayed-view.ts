import { POINTINGS } from "../../modules/chat.ts";
import { compose, distance, mixPoses, type Pose } from "../../peer/math.ts";
import { decodeFingers } from "../../peer/pose/finger-coding.ts";
import { frozenCopy, frozenOnce } from "../../peer/read-only.ts";
import type { AvatarView, ChallengeView, EntityView, View } from "../api.ts";
import type { AssemblyState } from "../world/assembly-state.ts";
import { endingIn, fastenerView, gripsAt, progressOf, stackViews, viewOf } from "../world/entity-views.ts";
import { inOrder, type World } from "../world/world.ts";
import type { RecordedFrame } from "./frames.ts";
import { FINE, poseIn, positionIn, type Track } from "./tracks.ts";

/** Further than this between two frames is a teleport, which is not smoothed. */
const JUMP_METRES = 1;

// Most things lie still, and drawing skips what has the very pose that it had.
const poses = new WeakMap<Track, Pose>();

function poseBetween(track: Track, next: Track | undefined, share: number): Pose {
  const from = poses.get(track) ?? frozenCopy(poseIn(track.numbers));
  poses.set(track, from);
  if (!next || next === track || share === 0) return from;
  const to = poseIn(next.numbers);
  return distance(from.position, to.position) > JUMP_METRES ? from : mixPoses(from, to, share);
}

/** What the recorder showed at `ms`, which is from `frame` until `next`. `room` is as it was at `frame`. */
export function replayedView(
  room: AssemblyState,
  world: World,
  frame: RecordedFrame,
  next: RecordedFrame | undefined,
  ms: number,
): View {
  const share = next ? (ms - frame.atMs) / (next.atMs - frame.atMs) : 0;
  const shown = new Map<string, Pose>();
  const people = new Map<string, Partial<AvatarView>>();
  const describe = (id: string, facts: Partial<AvatarView>) => people.set(id, { ...people.get(id), ...facts });
  const rest: Pick<View, "reaches" | "marks" | "elapsedMs"> = { reaches: [], marks: [], elapsedMs: 0 };
  const score: Omit<ChallengeView, "entity" | "ending"> = {
    aloftMs: 0,
    offPathMetres: 0,
    dropped: [],
    forces: [],
    ghosts: [],
  };

  for (const [index, track] of frame.tracks) {
    const { key, numbers } = track;
    const [first = 0, second = 0, , fourth = 0] = numbers;
    const pose = (): Pose => poseBetween(track, next?.tracks.get(index), share);
    if (key[0] === "thing") shown.set(key[1], pose());
    else if (key[0] === "body") describe(key[1], { [key[2]]: pose() });
    else if (key[0] === "person") describe(key[1], { name: key[2], away: first > 0, pointing: POINTINGS[second] });
    else if (key[0] === "fingers") {
      const joints = decodeFingers(Uint8Array.from(numbers), key[2]);
      describe(key[1], { fingers: { ...people.get(key[1])?.fingers, [key[2]]: joints } });
    } else if (key[0] === "reach") rest.reaches.push({ peer: key[1], hand: key[2], entity: key[3], grip: first });
    else if (key[0] === "mark") rest.marks.push({ peer: key[1], position: positionIn(numbers), ageMs: fourth });
    else if (key[0] === "clock") rest.elapsedMs = first;
    else if (key[0] === "score") Object.assign(score, { aloftMs: first, offPathMetres: second / FINE });
    else if (key[0] === "dropped") score.dropped.push(key[1]);
    else if (key[0] === "force") score.forces.push({ peer: key[1], hand: key[2], newtons: first / FINE });
    else if (key[0] === "ghost") score.ghosts.push({ peer: key[1], position: positionIn(numbers) });
  }

  const places = frozenOnce(room.places);
  const entity = world.scene.challenge?.bodies[0].id;
  const challenge = entity === undefined ? undefined : { entity, ...score, ending: endingIn(world) };
  const avatars = [...people].flatMap(([id, { name, away = false, head, ...others }]) =>
    name !== undefined && head ? [{ id, name, away, head, ...others }] : [],
  );
  return {
    avatars,
    ...entitiesOf(world, shown),
    places,
    progress: progressOf(places, challenge),
    challenge,
    contacts: [],
    ...rest,
  };
}

function entitiesOf(world: World, shown: Map<string, Pose>): Pick<View, "entities" | "holes" | "fasteners"> {
  const { scene, assembly } = world;
  const entities: EntityView[] = stackViews(world).map((stack) => ({ ...stack, pose: frozenOnce(stack.pose) }));
  const holes: View["holes"] = [];
  for (const entity of inOrder(world.entities.values())) {
    const { id } = entity;
    const pose = shown.get(id) ?? frozenOnce(entity.lastPose);
    entities.push(viewOf(entity, pose, gripsAt(entity, pose, scene)));
    for (const onPart of assembly.holesIn.get(id) ?? []) holes.push({ part: id, pose: compose(pose, onPart) });
  }
  return { entities, holes, fasteners: [...assembly.lodged.values()].map((lodging) => fastenerView(lodging, world)) };
}
