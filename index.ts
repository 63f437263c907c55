export type {
  AvatarView,
  ChallengeView,
  Ending,
  EntityView,
  FastenerView,
  HoleView,
  Notice,
  Outcome,
  Peer,
  PeerEvents,
  PeerStatus,
  PlaceView,
  PointView,
  ReachView,
  Recorder,
  View,
} from "./assembly/api.ts";
export { startBot } from "./assembly/bots/bot.ts";
export { type Recording, readRecording } from "./assembly/recording/recording.ts";
export type { Scene } from "./assembly/scene/scene.ts";
export { type ConnectOptions, connect } from "./lab/connect.ts";
export { type JoinOptions, type SimulatedRoom, type SimulateOptions, simulate } from "./lab/simulate.ts";
export type { Traffic } from "./lab/simulation/controls.ts";
export type { MarkView } from "./modules/chat.ts";
export type { Network, NetworkName, NetworkOptions } from "./modules/emulation/networks.ts";
export type { RunStatus } from "./modules/simulation/shared-run.ts";
export type { TimingName } from "./modules/simulation/timing/names.ts";
export type { Pose, Quat, Vec3 } from "./peer/math.ts";
export { newRoomCode } from "./peer/transport/link.ts";
export type { LinkState, TransportStatus } from "./peer/transport/status.ts";
export type { Access, Body, Hand, LinkView, Role, Snapshot, Verdict } from "./peer/types.ts";
