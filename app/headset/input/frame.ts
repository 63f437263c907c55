import type { Peer } from "../../../assembly/api.ts";
import { reach } from "../../../assembly/world/reach.ts";
import { spotNear, tipOf } from "../../../assembly/world/wood.ts";
import { compose, distance, FORWARD, type Pose, rotate, toWorld, type Vec3 } from "../../../peer/math.ts";
import type { Hand } from "../../../peer/types.ts";
import type { Chat } from "../../guide/chat.ts";
import { freeSpots, woodenParts } from "../../guide/free-spots.ts";
import type { Messages } from "../../guide/messages.ts";
import { type Holding, pendingPoints, type Situation } from "../../guide/situation.ts";
import type { Arc } from "../../input/device.ts";
import { pointerOf } from "../../input/pointing.ts";
import { spotUnder } from "../../input/screen/sight-line.ts";
import type { Target } from "../../input/screen/targets.ts";
import type { Stance } from "../../input/stance.ts";
import type { Menu } from "../../menu/menu.ts";
import type { Settings } from "../../menu/settings.ts";
import type { Voices } from "../../sound/voices.ts";
import type { Boards, DockButton } from "../boards.ts";
import { type Drive, LADEN_HOP } from "./legs.ts";
import type { Button } from "./senses.ts";
import { TELEPORT_RANGE, teleportArc } from "./teleport.ts";

const THIN_AIR_METRES = 6;
const TOUCHING_METRES = 0.18;

/** What of a session the headset acts on. */
export interface HeadsetInputContext {
  peer: Pick<
    Peer,
    | "body"
    | "obstacles"
    | "track"
    | "withinReach"
    | "grab"
    | "release"
    | "use"
    | "changeAttachment"
    | "recallTool"
    | "mark"
    | "point"
  >;
  stance: Stance;
  messages: Messages;
  settings: Settings;
  menu: Menu;
  /** A replay has no voices, and has buttons of its own. */
  voices?: Pick<Voices, "microphone" | "isPushing" | "toggleMicrophone">;
  chat?: Pick<Chat, "unread">;
  buttons?(): DockButton[];
}

/** One frame, in which each hand acts, and then the gaze. */
export interface InputFrame extends HeadsetInputContext {
  boards: Boards;
  situation: Situation;
  held: Holding[];
  /** Holding something that cannot come along on a teleport. */
  isLaden: boolean;
  /** In the garden. */
  floor: Pose;
  eyes: Pose;
  seconds: number;
  asked: Asked;
}

/** What the hands and the gaze ask for in one frame. */
export interface Asked extends Drive {
  arc?: Arc;
  pointing?: Hand;
  isTalking?: boolean;
  /** A hand has taken or worked something. */
  hasActed?: boolean;
  /** In the garden. */
  rays: { from: Vec3; to: Vec3 }[];
  chosen: Vec3[];
  /** The controls that have just been let up. */
  used: [Hand, Button][];
}

export const holdingOf = ({ held }: InputFrame, hand: Hand): Holding | undefined =>
  held.find((each) => each.hand === hand);

export const toolOf = ({ held }: InputFrame): Holding | undefined => held.find(({ kind }) => kind.tool);

export function changeAttachment(frame: InputFrame): void {
  frame.messages.report(frame.peer.changeAttachment(toolOf(frame)?.hand ?? frame.settings.values.mainHand));
}

/** The grip that an empty hand would take, or the point that the tool in it would work on. */
export function aimOf(
  frame: InputFrame,
  hand: Hand,
  pointedAt: Target | undefined,
  within: number = reach.work,
): Vec3 | undefined {
  const holding = holdingOf(frame, hand);
  if (!holding) {
    const near = frame.peer.withinReach(hand);
    const entity = near && frame.situation.view.entities.find(({ id }) => id === near.entity);
    const grip = entity && (entity.makes || !(entity.fixed || entity.stuckIn)) ? entity.grips[near.grip] : undefined;
    // Two hands are often near each other, and what the other holds is meant only if it is touched.
    const isOwn = frame.held.some((each) => each.entity === entity);
    const isTouched = grip && distance(grip, frame.peer.body[hand]?.position ?? grip) < TOUCHING_METRES;
    return isOwn && !isTouched ? undefined : grip;
  }
  if (!holding.kind.tool) return undefined;
  const tip = toWorld(holding.entity.pose, holding.kind.tool.tip);
  const [point] = [
    ...pendingPoints(frame.situation).map(({ point }) => point),
    ...freeSpots(frame.situation, [holding]),
  ]
    .map(({ pose }) => pose.position)
    .filter((position) => distance(position, tip) <= within)
    .sort((a, b) => distance(a, tip) - distance(b, tip));
  // Someone who points past the wood at a ring of the plan means the ring.
  const isFree = holding.entity.attachment === "drill" && !pointedAt?.key.startsWith("work ");
  return point ?? (isFree ? woodAt(frame, holding, reach.wood) : undefined);
}

/** The spot of bare wood at the tip of a held tool or fastener. */
export function woodAt(
  { situation }: InputFrame,
  { entity: { pose }, kind }: Holding,
  within: number,
): Vec3 | undefined {
  const tip = toWorld(pose, tipOf(kind));
  const spot = spotNear(woodenParts(situation), tip, rotate(FORWARD, pose.orientation), within);
  return spot && toWorld(spot.wood.pose, spot.pose.position);
}

/** What a ray in the garden points at, or failing that, a spot in thin air. */
export const spotAlong = ({ situation }: InputFrame, ray: Pose): Vec3 =>
  spotUnder(situation, ray) ?? toWorld(ray, [0, 0, -THIN_AIR_METRES]);

/** Shows everyone that a hand is pointing. Returns what at. */
export function pointWith(frame: InputFrame, hand: Hand): Vec3 | undefined {
  const pose = pointerOf(frame.peer.body, hand);
  if (!pose) return undefined;
  const to = spotAlong(frame, pose);
  frame.asked.pointing = hand;
  frame.asked.chosen.push(to);
  return to;
}

/** Shows a teleport along a ray in the play area. Returns where it would land. */
export function aimTeleport({ asked, floor, eyes, isLaden, peer }: InputFrame, ray: Pose): Vec3 | undefined {
  asked.arc = teleportArc(compose(floor, ray), eyes.position, isLaden ? LADEN_HOP : TELEPORT_RANGE, peer.obstacles);
  return asked.arc.landing;
}

export function mark({ peer, messages }: InputFrame, spot: Vec3): void {
  messages.report(peer.mark(spot));
}

/** The microphone's control has been pressed. With push to talk, holding it is what counts. */
export function pressMicrophone({ voices, settings }: InputFrame): void {
  if (!settings.values.pushToTalk || voices?.microphone !== "on") voices?.toggleMicrophone();
}
