export { type ConnectOptions, connect } from "./lab/connect.ts";
export { type SimulatedRoom, simulate, type Traffic } from "./lab/simulate.ts";
export type {
  AvatarView,
  Body,
  ChallengeView,
  Ending,
  EntityView,
  FastenerView,
  Hand,
  HoleView,
  LinkView,
  MarkView,
  Notice,
  Outcome,
  Peer,
  PeerEvents,
  PeerStatus,
  PlaceView,
  PointView,
  ReachView,
  Recorder,
  RunStatus,
  Verdict,
  View,
} from "./peer/api.ts";
export { startBot } from "./peer/bots/bot.ts";
export type { TimingName } from "./peer/forces/timing/names.ts";
export type { Network, NetworkName } from "./peer/network/networks.ts";
export type { Pose, Quat, Vec3 } from "./peer/pose.ts";
export { type Recording, readRecording } from "./peer/recording/recording.ts";
export { newRoomCode } from "./peer/transport/link.ts";
export type { LinkState, TransportStatus } from "./peer/transport/status.ts";
export type { Scene } from "./peer/world/scene.ts";
