import type { Peer } from "../../../assembly/api.ts";
import { reach } from "../../../assembly/world/reach.ts";
import { spotNear, tipOf } from "../../../assembly/world/wood.ts";
import { distance, FORWARD, type Pose, rotate, toWorld, type Vec3 } from "../../../peer/math.ts";
import type { Hand } from "../../../peer/types.ts";
import { freeSpots, woodenParts } from "../../guide/free-spots.ts";
import type { Messages } from "../../guide/messages.ts";
import { type Holding, pendingPoints, type Situation } from "../../guide/situation.ts";
import { spotUnder } from "../../input/screen/sight-line.ts";
import type { Stance } from "../../input/stance.ts";
import type { Menu } from "../../menu/menu.ts";
import type { Settings } from "../../menu/settings.ts";
import type { Voices } from "../../sound/voices.ts";
import type { Boards, DockButton } from "../boards.ts";
import type { Drive } from "./legs.ts";

const THIN_AIR_METRES = 6;

/** What of a session the headset acts on. */
export interface HeadsetInputContext {
  peer: Pick<
    Peer,
    "body" | "track" | "withinReach" | "grab" | "release" | "use" | "changeAttachment" | "recallTool" | "mark" | "point"
  >;
  stance: Stance;
  messages: Messages;
  settings: Settings;
  menu: Menu;
  /** A replay has no voices, and has buttons of its own under the caption. */
  voices?: Pick<Voices, "microphone" | "isPushing" | "toggleMicrophone">;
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
  arc?: Vec3[];
  pointing?: Hand;
  isTalking?: boolean;
  /** A hand has taken or worked something. */
  hasActed?: boolean;
  /** In the garden. */
  rays: { from: Vec3; to: Vec3 }[];
  chosen: Vec3[];
}

export const holdingOf = ({ held }: InputFrame, hand: Hand): Holding | undefined =>
  held.find((each) => each.hand === hand);

export const toolOf = ({ held }: InputFrame): Holding | undefined => held.find(({ kind }) => kind.tool);

export function changeAttachment(frame: InputFrame): void {
  frame.messages.report(frame.peer.changeAttachment(toolOf(frame)?.hand ?? frame.settings.values.mainHand));
}

/** The grip that an empty hand would take, or the point that the tool in it would work on. */
export function aimOf(frame: InputFrame, hand: Hand, within: number = reach.work): Vec3 | undefined {
  const holding = holdingOf(frame, hand);
  if (!holding) {
    const near = frame.peer.withinReach(hand);
    const entity = near && frame.situation.view.entities.find(({ id }) => id === near.entity);
    return entity && (entity.makes || !(entity.fixed || entity.stuckIn)) ? entity.grips[near.grip] : undefined;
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
  return point ?? (holding.entity.attachment === "drill" ? woodAt(frame, holding, reach.wood) : undefined);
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
  const pose = frame.peer.body[hand];
  if (!pose) return undefined;
  const to = spotAlong(frame, pose);
  frame.asked.pointing = hand;
  frame.asked.chosen.push(to);
  return to;
}

export function mark({ peer, messages }: InputFrame, spot: Vec3): void {
  messages.report(peer.mark(spot));
}

/** The microphone's control has been pressed. With push to talk, holding it is what counts. */
export function pressMicrophone({ voices, settings }: InputFrame): void {
  if (!settings.values.pushToTalk || voices?.microphone !== "on") voices?.toggleMicrophone();
}
