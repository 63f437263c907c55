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
} from "./assembly/api.ts";
export { startBot } from "./assembly/bots/bot.ts";
export { type Recording, readRecording } from "./assembly/recording/recording.ts";
export type { Scene } from "./assembly/world/scene.ts";
export { type ConnectOptions, connect } from "./lab/connect.ts";
export { type SimulatedRoom, simulate, type Traffic } from "./lab/simulate.ts";
export type { Network, NetworkName } from "./modules/emulation/networks.ts";
export type { TimingName } from "./modules/simulation/timing/names.ts";
export type { Pose, Quat, Vec3 } from "./peer/math.ts";
export { newRoomCode } from "./peer/transport/link.ts";
export type { LinkState, TransportStatus } from "./peer/transport/status.ts";
