import type { ChatLine, MarkView } from "../modules/chat.ts";
import type { RunStatus } from "../modules/simulation/shared-run.ts";
import type { Pose, Vec3 } from "../peer/math.ts";
import type { Access, Body, Hand, RoomStatus, Verdict } from "../peer/types.ts";
import type { Scene } from "./scene/scene.ts";

// Metres, milliseconds and WebXR axes (+Y up, -Z forward). The ground is y = 0.

export type Outcome = { ok: true; entity: string } | { ok: false; reason: string };

export interface EntityView {
  id: string;
  /** A kind from the scene, or that kind followed by "-stack". */
  kind: string;
  pose: Pose;
  /** Where a hand can take hold, in world space. */
  grips: Vec3[];
  /** `grip` is an index into `grips`. */
  holders: { peer: string; hand: Hand; grip: number }[];
  fixed: boolean;
  /** On a tool. */
  attachment?: string;
  /** On a stack: the kind of part that it gives. */
  makes?: string;
  /** On a stack that has a count: how many it still holds. With none, it has no grips. */
  left?: number;
  /** On a part that is seated or fixed: its place in the plan. */
  place?: string;
  /** On a screw or nail that has been put in: the part that it is in. */
  stuckIn?: string;
  /** On a part that moves as one with others. They share `id`, which is that of one of them. `carriers` are peers. */
  whole?: { id: string; massKg: number; carriers: string[] };
}

export interface PointView {
  /** On the surface of the part, with -Z pointing into it. */
  pose: Pose;
  /** The kind of fastener that goes here. */
  fastener: string;
  next: "drill" | "insert" | "drive" | "done";
}

export interface PlaceView {
  id: string;
  kind: string;
  pose: Pose;
  /**
   * `waiting` for the places that it needs; `open` to a part; `seated`, with a part held in it; `fixed`, with some
   * of its points fastened; `done`.
   */
  state: "waiting" | "open" | "seated" | "fixed" | "done";
  part?: string;
  points: PointView[];
}

export interface HoleView {
  part: string;
  /** In world space, with -Z pointing into the part. */
  pose: Pose;
}

/** A screw or nail that is in a part. It is an entity too, with the same id. */
export interface FastenerView {
  id: string;
  part: string;
  driven: boolean;
  /** The part that it holds `part` to, once driven. A wooden prop is `prop-1` and so on, by its order in the scene. */
  onto?: string;
  /** It was put in away from the plan. */
  isFree?: boolean;
  /** On a free one that is driven. False if earlier joins, or the ground, already connect the two. */
  bears?: boolean;
}

/** Another participant's empty hand is closing in on a grip. It decides nothing. */
export interface ReachView {
  peer: string;
  hand: Hand;
  entity: string;
  grip: number;
}

/** One of this participant's hands that is not shown where it is tracked, because of what it holds. */
export interface ContactView {
  hand: Hand;
  /** From where it is tracked to where everyone sees it. */
  offset: Vec3;
  /** What it holds is against something. Otherwise it is catching up. */
  isBlocked: boolean;
}

/** The props, the stacks, what is built, and the fence. Feet are on the ground, whatever height is given for them. */
export interface Obstacles {
  /** Where feet end up if they try to move `by`. They slide along what is in the way. */
  walk(feet: Vec3, by: Vec3): Vec3;
  canStand(feet: Vec3): boolean;
  /** The corners of a way to stand `within` some metres of the target, ending with that spot, if there is a way. */
  route(feet: Vec3, target: Vec3, within: number): Vec3[] | undefined;
  /** Where a line first meets a solid. */
  castRay(from: Vec3, to: Vec3): Vec3 | undefined;
  /** To the nearest solid. It is 0 inside one. */
  distanceTo(point: Vec3): number;
}

export interface AvatarView extends Body {
  id: string;
  name: string;
  /** While someone with another key has the same name: the start of this one's fingerprint, to tell them apart by. */
  tag?: string;
  /** A small number that they keep, and that nobody else here has, to choose a colour by. A recording has none. */
  colour?: number;
  /** Their tab is hidden, or their headset is off. */
  away: boolean;
  /** The hand that points, along its -Z. */
  pointing?: Hand;
  /** The hand whose part is against something. */
  blocked?: Hand;
}

/** How a challenge ended. It is in the document, so every peer gives the same. */
export interface Ending {
  /** False when the time ran out. */
  succeeded: boolean;
  /** From the first touch. */
  durationMs: number;
  /** In a lift: how long the cube has been above the line. */
  aloftMs: number;
  /** In a carry: the mean distance from the path over the way travelled, and the ids of what fell off. */
  offPathMetres: number;
  dropped: string[];
}

/** A task that is shared by force, with its score so far. */
export interface ChallengeView extends Pick<Ending, "aloftMs" | "offPathMetres" | "dropped"> {
  /** What hands act on. */
  entity: string;
  /** On each hand that presses or pulls. */
  forces: { peer: string; hand: Hand; newtons: number }[];
  /** Where each of the others showed the entity, when last heard. */
  ghosts: { peer: string; position: Vec3 }[];
  ending: Ending | undefined;
}

/**
 * What this peer would draw now. It is valid until the next call on any peer; copy what you keep.
 * It is read-only: what it shares with the room is frozen, so copy a list before you sort it.
 */
export interface View {
  /** The other participants. */
  avatars: AvatarView[];
  entities: EntityView[];
  places: PlaceView[];
  holes: HoleView[];
  fasteners: FastenerView[];
  reaches: ReachView[];
  contacts: ContactView[];
  /** Counted in places. A challenge counts as one. */
  progress: { done: number; total: number };
  /** This participant's own is among them. */
  marks: MarkView[];
  challenge?: ChallengeView;
  /** The team's time on the room clock: from the first part taken until now, or until the last was fastened. */
  elapsedMs: number;
}

/** Something that happened to this participant's hand without being asked for. */
export interface Notice {
  hand: Hand;
  type: "seated" | "inserted" | "fixed" | "slipped" | "taken" | "refused" | "away";
  /** A phrase to show, such as "drill a hole first". */
  text: string;
}

export interface PeerStatus extends RoomStatus {
  /** In a scene with a challenge. */
  run?: RunStatus;
  /** Everyone who is recording the room, this participant too. */
  recorders: { peer: string; name: string }[];
}

export interface PeerEvents {
  /** The peer's own loop, about sixty times a second, on real or virtual time. */
  frame: (elapsedMs: number) => void;
  notice: (notice: Notice) => void;
  /** Something that `access` tells of has changed. */
  access: () => void;
  /** A host has called everyone to a spot. */
  gather: (position: Vec3, host: string) => void;
  /** The room's scene has arrived, or another has replaced it, or a host's decision has changed what is built. */
  scene: (scene: Scene) => void;
  /** The document or its models have changed. */
  change: (update: Uint8Array) => void;
  /** Under a delivery with no causal check: another's records were applied, and did not enter the document. */
  ungated: (update: Uint8Array) => void;
  /** This participant has let go of everything, and is about to leave. */
  leave: () => void;
  /** A line of chat, this participant's own included. */
  chat: (line: ChatLine) => void;
}

export interface Recorder {
  /** It is `full` when it has stopped at the limit for a recording. */
  readonly state: "recording" | "stopped" | "full";
  /** These two are of what has been written. */
  readonly bytes: number;
  readonly durationMs: number;
  stop(): void;
}

export interface Peer {
  readonly id: string;
  readonly access: Access;
  /** Undefined until an invited peer has received it. */
  readonly scene: Scene | undefined;
  /** As last tracked. Until then, standing where the scene starts people. */
  readonly body: Body;
  /** As `colour` in an avatar's view. */
  readonly colour: number;
  /** The names of all who have taken a part, worked the tool or pushed in this room, whether or not they are still here. */
  readonly builders: string[];
  /** For moving as a person does. `track` itself lets a body go anywhere. */
  readonly obstacles: Obstacles;
  /**
   * Sets where this participant is now, or was `ageMs` ago. A jump of any size is a teleport. A hand is held back while
   * the part in it is against something, until it is 30 cm past.
   */
  track(body: Body, ageMs?: number): void;
  /** Takes the nearest grip within reach of the hand. From a stack, that is a grip of a new part. */
  grab(hand: Hand): Outcome;
  release(hand: Hand): Outcome;
  /** Works whatever the hand holds, as the trigger does. A screw or nail is put into the wood at its tip. */
  use(hand: Hand): Outcome;
  /** Fits the next attachment to the tool in that hand. */
  changeAttachment(hand: Hand): Outcome;
  /** While set, `use` takes a screw or nail out, with any attachment. Taking one out clears it. */
  isReversed: boolean;
  /** While set, what is simulated or thrown is shown in the present near this participant, and in another's time near them. */
  filtersPerception: boolean;
  /** Sends a part that lies about back to its stack, or a tool to where it began. */
  putBack(entity: string): Outcome;
  /** Brings a tool that nobody is holding to the hand, from anywhere. */
  recallTool(hand: Hand): Outcome;
  /** Sends a line of chat to those who are here now. */
  say(text: string): Verdict;
  /** Shows everyone a spot. It replaces this participant's last. */
  mark(position: Vec3): Verdict;
  /** Shows the others that a hand is pointing, or that none is. */
  point(hand: Hand | undefined): void;
  readonly pointing: Hand | undefined;
  /** The grip that `grab` would go for now. */
  withinReach(hand: Hand): { entity: string; grip: number } | undefined;
  /** Shows as away to the others. After ten seconds away, the hands let go. */
  setAway(isAway: boolean): void;
  /**
   * Raises rates that distance would lower, in metres. This participant gets everyone within its `focus` at the full
   * rate, and gives the full rate to everyone within its `nimbus`. Both start at 0.
   */
  setAura(aura: { focus?: number; nimbus?: number }): void;
  view(): View;
  status(): PeerStatus;
  /** Equal on two peers exactly when their shared state is: parts, holders, fastenings, rest poses. */
  digest(): string;
  /** The room as a file. */
  save(): Uint8Array;
  /**
   * Records the room, and tells everyone so, until it is stopped or this participant leaves. `write` is given the file
   * in pieces, about one a second. Throws if this participant is already recording.
   */
  record(write: (bytes: Uint8Array) => void): Recorder;
  /** Returns a function that stops the listening. */
  on<Name extends keyof PeerEvents>(name: Name, listener: PeerEvents[Name]): () => void;
  leave(): void;
}
