export { newKey } from "./peer/access/key-file.ts";
export { type JoinOptions, joinRoom } from "./peer/join/join-room.ts";
export type { LogRecord, RecordTypes } from "./peer/log/record.ts";
export type { Pose, Quat, Vec3 } from "./peer/math.ts";
export type { Attachments, ModuleContext, ModuleEvents, RoomModule } from "./peer/module.ts";
export { newRoomCode } from "./peer/transport/link.ts";
export type { VoiceLine, VoiceListener } from "./peer/transport/voice-line.ts";
export type {
  Access,
  Body,
  Entity,
  EntityEvents,
  EntityInit,
  Hand,
  Holder,
  Json,
  LinkView,
  Message,
  Participant,
  PoseDriver,
  Role,
  Room,
  RoomEvents,
  RoomStatus,
  Snapshot,
  Verdict,
} from "./peer/types.ts";
export type { BareChannel, Channel, Link, Outgoing } from "./peer/wire/channel.ts";
