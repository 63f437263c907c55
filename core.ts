export { type JoinOptions, joinRoom } from "./peer/join/join-room.ts";
export type { Pose, Quat, Vec3 } from "./peer/math.ts";
export type { ModuleContext, RoomModule } from "./peer/module.ts";
export { newRoomCode } from "./peer/transport/link.ts";
export type { VoiceLine, VoiceListener } from "./peer/transport/voice-line.ts";
export type {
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
  Room,
  RoomEvents,
  RoomStatus,
  Verdict,
} from "./peer/types.ts";
