import type * as Y from "yjs";
import type { RecordLog } from "./log/record-log.ts";
import type { Pose, Vec3 } from "./math.ts";
import type { RoomClock } from "./session/room-clock.ts";
import type { Session } from "./session/session.ts";
import type { Entity, PoseDriver, Room } from "./types.ts";
import type { BareChannel, Channel } from "./wire/channel.ts";

/** Optional behaviour. It is called once for each room that is given it, before the room reads or sends anything. */
export type RoomModule = (context: ModuleContext) => void;

export interface ModuleEvents {
  /** The saved room, if there is one, has been read. A listener that throws keeps the room from opening. */
  open: () => void;
  /** Another peer has changed the document, and its records have been applied. */
  sync: () => void;
  /** The document has changed, or an attachment has been added. */
  update: (update: Uint8Array) => void;
  /** This participant's head and hands have a new pose, which has yet to be sent. */
  track: () => void;
  /** On each frame, after the room's own listeners and before its datagrams are sent. */
  tick: (elapsedMs: number) => void;
  /** The frame's datagrams have been sent. */
  flush: () => void;
  /** A datagram that is not a bare channel's has been sent. */
  sent: (to: string, bytes: Uint8Array) => void;
  /** A bare channel can reach this peer, or no longer can. */
  link: (peer: string) => void;
  unlink: (peer: string) => void;
  /** This peer has ended the last hold on an entity. `velocity` is the hand's, in metres a second. */
  release: (entity: Entity, velocity: Vec3) => void;
  /** This participant is leaving, and may still write. */
  leave: () => void;
}

/** Data that is saved with the document and never synced, as Yjs updates by authors from 2 ** 32 up. */
export interface Attachments {
  /** Those of the saved room. Whoever takes them must give them again in `onSave`. */
  take(): Uint8Array | undefined;
  /** For storage that appends. A listener for "update" is told of it too, unless it is `quiet`. */
  add(update: Uint8Array, options?: { quiet?: boolean }): void;
  onSave(give: () => (Uint8Array | undefined)[]): void;
}

/** All that a module can reach. */
export interface ModuleContext {
  readonly room: Room;
  /** Records: shared, saved, and applied in causal order. */
  readonly log: Pick<RecordLog, "define" | "write" | "transact" | "isOpening" | "generation" | "readUngated">;
  /** For shared data that needs no order. The core has the names that start with "log-", and those in docs/protocol.md. */
  readonly doc: Y.Doc;
  readonly attachments: Attachments;
  /** This participant's body and presence, and what is known of the others. */
  readonly session: Omit<Session, "channels" | "receiver" | "track">;
  readonly clock: Pick<RoomClock, "now" | "raiseTo">;
  /** Milliseconds since the room was made. It stops while the device sleeps. */
  localNow(): number;
  /** In [0, 1). In a simulation it is seeded. */
  random(): number;
  /** Every peer must give a channel the same name. */
  addChannel(name: string, channel: Channel): void;
  /** Returns the function that sends on it. */
  addBareChannel(name: string, channel: BareChannel): (to: string, bytes: Uint8Array) => void;
  addPoseDriver(driver: PoseDriver): void;
  /** Stores an entity's pose in the world, whoever owns it. Returns the placement's id, unless the entity is gone. */
  place(entity: Entity, pose: Pose): string | undefined;
  /** Why this participant can change nothing, if so. What they write to the log then has no effect. */
  refusal(): string | undefined;
  /** Counts something that was thrown away, in `room.status().dropped`. */
  dropped(cause: string): void;
  on<Name extends keyof ModuleEvents>(event: Name, listener: ModuleEvents[Name]): () => void;
}
