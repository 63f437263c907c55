import type { Pose, Vec3 } from "./math.ts";

// Metres, milliseconds and WebXR axes (+Y up, -Z forward).

export type Hand = "left" | "right";
export const HANDS: readonly Hand[] = ["left", "right"];

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

/** A call that can be refused says why, in a phrase that is fit to show. */
export type Verdict = { ok: true } | { ok: false; reason: string };

export const OK: Verdict = Object.freeze({ ok: true });
export const refuse = (reason: string): { ok: false; reason: string } => ({ ok: false, reason });

export interface Body {
  head: Pose;
  left?: Pose;
  right?: Pose;
  /** For a tracked hand: the positions of its 25 WebXR joints, in the frame of the wrist, which is then its pose. */
  fingers?: Partial<Record<Hand, Vec3[]>>;
}

export interface LinkView {
  peer: string;
  /** Once it has been heard. */
  name?: string;
  /**
   * `relayed` goes through a third participant, and `forwarded` through the server. `silent` is known to be in the
   * room, but is not being heard.
   */
  route: "direct" | "relayed" | "forwarded" | "silent";
  /** In a room of more than thirteen: it is not one of the twelve with a link, so it is shown at a low rate, with no voice. */
  isDistant?: boolean;
  /** A keeper, which has no avatar. */
  invisible: boolean;
  roundTripMs: number;
  /** Of the datagrams that arrive: the mean change in delay from one to the next, and the share that are lost. */
  jitterMs: number;
  loss: number;
  /** On the wire. */
  sentBytesPerSecond: number;
  receivedBytesPerSecond: number;
  /** The rate at which it is sent this participant's poses. */
  poses: "partner" | "near" | "middle" | "far";
  /** Poses are being held back, because the link has shown a growing queue. */
  isShedding: boolean;
}

export interface RoomStatus {
  links: LinkView[];
  /** How much has been thrown away, by cause. "newer version" means that this Joinery needs updating. */
  dropped: Record<string, number>;
}

/** Someone else in the room. */
export interface Participant {
  readonly id: string;
  readonly name: string;
  /** Their tab is hidden, or their headset is off. */
  readonly away: boolean;
  /** Predicted to the present. Undefined for a hand that is not tracked. With `out`, it makes no new objects. */
  readPose(part: "head" | Hand, out?: Pose): Pose | undefined;
  /** The joints of a tracked hand, as in `Body`. */
  readFingers(hand: Hand): readonly Vec3[] | undefined;
}

export interface Message {
  from: string;
  type: string;
  data: Json;
}

export interface EntityInit {
  /** In the parent's frame, or the world's. */
  pose?: Pose;
  parent?: Entity;
  props?: Record<string, Json>;
  /** Where hands take it, in its own frame. With two, two people can hold it at once. */
  grips?: Vec3[];
  /** It is there only while its creator is, as an avatar's hat would be. Its children are too. By default it lasts. */
  transient?: boolean;
}

export interface Holder {
  peer: string;
  hand: Hand;
  /** An index into the entity's `grips`. */
  grip: number;
}

export interface EntityEvents {
  /** A property has a new value, whoever set it. */
  change: (key: string) => void;
  owner: () => void;
  holders: () => void;
  parent: () => void;
  /** It has been despawned, or it is transient and its creator has gone. */
  despawn: () => void;
}

/** A shared object. */
export interface Entity {
  readonly id: string;
  /** Who spawned it. Undefined for one that was declared. */
  readonly creator: string | undefined;
  readonly transient: boolean;
  readonly grips: readonly Vec3[];

  readonly parent: Entity | undefined;
  /** Keeps its pose in the world. */
  setParent(parent: Entity | undefined): Verdict;
  /** In the world, as it should be drawn now. */
  readPose(out?: Pose): Pose;
  /** The same, in its parent's frame. */
  readLocalPose(out?: Pose): Pose;

  /** A list or an object comes frozen. */
  get(key: string): Json | undefined;
  /** Anyone may set a property, whoever owns or holds the entity. */
  set(key: string, value: Json): Verdict;
  keys(): string[];

  /** Who may `move` it: at first its creator, and for a declared entity nobody. */
  readonly owner: string | undefined;
  /** Takes effect here at once. If the race is lost, "owner" fires again. */
  claim(): Verdict;
  /** In the parent's frame. Call it on every frame: motion is streamed and predicted, and only where it stops is stored. */
  move(pose: Pose): Verdict;

  /** While it is held, its pose comes from the hands, and `move` is refused. It stays where it is let go. */
  readonly holders: readonly Holder[];
  /** The grip nearest to that hand, if one is within reach. */
  grab(hand: Hand): Verdict;
  release(hand: Hand): Verdict;

  /** With its children. */
  despawn(): Verdict;
  /** Returns a function that stops the listening. An unknown event throws. */
  on<Name extends keyof EntityEvents>(event: Name, listener: EntityEvents[Name]): () => void;
}

export const ROLES = ["host", "member", "viewer"] as const;
/** A viewer walks, talks and points, and changes nothing but their own transient entities. */
export type Role = (typeof ROLES)[number];

/** An earlier state of the room, as a host keeps it. */
export interface Snapshot {
  /** Milliseconds since 1970. In a simulation, on the host's own clock. */
  readonly atMs: number;
  /** It was taken as work went on, on request, or just before the host went back to another. */
  readonly reason: "work" | "asked" | "going back";
  /** How far the task had got, such as "3 of 8". It is empty in a room with no task. */
  readonly label: string;
  /** A room file, without models. */
  readonly file: Uint8Array;
}

/** Who may do what. Only a host's calls succeed. In a room with no host everyone is a member. */
export interface Access {
  /** This participant's. Undefined while waiting to be admitted, or once removed. */
  readonly role: Role | undefined;
  readonly isRemoved: boolean;
  /** The fingerprint of the first host's key. Give it to guests with the code. */
  readonly hostKey: string | undefined;
  readonly isLocked: boolean;
  /** Whether everyone but the hosts has been muted. Single people may have been unmuted since. */
  readonly mutesEveryone: boolean;
  /** For a host: those who are knocking. */
  readonly waiting: readonly { id: string; name: string }[];
  /** For a host: those who were removed, and are still at the door. */
  readonly removed: readonly { id: string; name: string }[];
  /** For a host, oldest first. */
  readonly snapshots: readonly Snapshot[];
  /** The fingerprint of a participant's key. It is the same on each of their visits, and nobody else can show it. */
  keyOf(id: string): string | undefined;
  roleOf(id: string): Role | undefined;
  isMuted(id: string): boolean;

  /** While it is locked, anyone who has not been in the room knocks and waits. */
  lock(isLocked: boolean): Verdict;
  /** Here and below, a fingerprint will do for an id, as for someone who has gone. */
  admit(id: string): Verdict;
  setRole(id: string, role: Role): Verdict;
  /** Also locks the room, since they still know its code. */
  remove(id: string): Verdict;
  /** Nobody hears a muted person's voice. With no id, it is everyone but the hosts. */
  mute(isMuted: boolean, id?: string): Verdict;
  /** Fires "gather" for the others who are here. */
  gather(position: Vec3): Verdict;
  /** Keeps the present state among the snapshots. */
  takeSnapshot(): Verdict;
  /** Returns the room to a snapshot, or to a file from `save()`. The state that it leaves becomes a snapshot too. */
  goBack(to: Snapshot | Uint8Array): Verdict;
}

export interface RoomEvents {
  join: (participant: Participant) => void;
  leave: (participant: Participant) => void;
  /** Whoever made it, this participant too. A transient entity is spawned again when its creator returns. */
  spawn: (entity: Entity) => void;
  despawn: (entity: Entity) => void;
  message: (message: Message) => void;
  /** Something that `access` tells of has changed. */
  access: () => void;
  /** A host has called everyone to a spot. Moving this participant there is the page's job. */
  gather: (position: Vec3, host: string) => void;
  /** The room's own loop, about sixty times a second, on real or virtual time. It runs in a hidden tab too. */
  frame: (elapsedMs: number) => void;
  /** This participant has let go of everything, and is about to leave. */
  close: () => void;
}

/** One participant's copy of a shared room. */
export interface Room {
  /** This participant's. */
  readonly id: string;
  readonly access: Access;
  /** Throws if `init` is malformed or past a limit, or if this participant may change nothing. */
  spawn(init?: EntityInit): Entity;
  /** An entity that is part of the page: all who declare one id get one entity, and `init` never undoes a change. */
  declare(id: string, init?: EntityInit): Entity;
  entity(id: string): Entity | undefined;
  entities(): Iterable<Entity>;

  /** `ageMs` is how long ago the pose was true. It is negative for a pose predicted for the display. */
  track(body: Body, ageMs?: number): void;
  /** Shows as away to the others. After ten seconds away, the hands let go. */
  setAway(isAway: boolean): void;
  /** The others. */
  participants(): Iterable<Participant>;

  /** To those who are here now. Reliable and ordered, unless it says otherwise. */
  send(type: string, data: Json, options?: { to?: string; reliable?: boolean }): Verdict;

  /** Returns a function that stops the listening. An unknown event throws. */
  on<Name extends keyof RoomEvents>(event: Name, listener: RoomEvents[Name]): () => void;

  /** The room clock, which all participants share and which never steps back. */
  now(): number;
  status(): RoomStatus;
  /** Equal on two peers exactly when their shared state is. */
  digest(): string;
  /** The room as a file, without its transient entities. */
  save(): Uint8Array;
  leave(): void;
}

/**
 * Lets a module say where an entity is shown while nobody holds it, as while it falls. It writes a pose in the world
 * into `out` and returns true, or returns false to leave the entity alone. `placement` is the id that
 * `ModuleContext.place` returned, for as long as that placement is in force.
 */
export type PoseDriver = (entity: Entity, placement: string | undefined, out: Pose) => boolean;
