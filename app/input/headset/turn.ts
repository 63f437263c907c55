import type { Hand, Peer } from "../../../peer/api.ts";
import {
  addScaled,
  distance,
  dot,
  FORWARD,
  type Pose,
  rotate,
  subtract,
  toWorld,
  type Vec3,
} from "../../../peer/pose.ts";
import { reach } from "../../../peer/world/reach.ts";
import type { Messages } from "../../guide/messages.ts";
import { type Holding, pendingPoints, type Situation } from "../../guide/situation.ts";
import type { Boards } from "../../headset/boards.ts";
import type { Menu } from "../../menu/menu.ts";
import type { Settings } from "../../menu/settings.ts";
import type { Voices } from "../../sound/voices.ts";
import type { Stance } from "../stance.ts";
import type { Drive } from "./legs.ts";

const FURTHEST_MARK = 12;
/** A ray that passes this near to a grip or a place is pointing at it. */
const POINTING_SLACK = 0.25;

/** What of a stay the headset acts on. */
export interface Means {
  peer: Peer;
  stance: Stance;
  messages: Messages;
  settings: Settings;
  menu: Menu;
  voices: Pick<Voices, "microphone" | "isPushing" | "toggleMicrophone">;
}

/** One frame, in which each hand and the gaze take their turn. */
export interface Turn extends Means {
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

export const holdingOf = ({ held }: Turn, hand: Hand): Holding | undefined => held.find((each) => each.hand === hand);

export const toolOf = ({ held }: Turn): Holding | undefined => held.find(({ kind }) => kind.tool);

export function changeAttachment(turn: Turn): void {
  turn.messages.report(turn.peer.changeAttachment(toolOf(turn)?.hand ?? turn.settings.values.mainHand));
}

/** The grip that an empty hand would take, or the point that the tool in it would work on. */
export function aimOf(turn: Turn, hand: Hand, within: number = reach.work): Vec3 | undefined {
  const holding = holdingOf(turn, hand);
  if (!holding) {
    const near = turn.peer.withinReach(hand);
    const entity = near && turn.situation.view.entities.find(({ id }) => id === near.entity);
    return entity && (entity.makes || !(entity.fixed || entity.stuckIn)) ? entity.grips[near.grip] : undefined;
  }
  if (!holding.kind.tool) return undefined;
  const tip = toWorld(holding.entity.pose, holding.kind.tool.tip);
  return pendingPoints(turn.situation)
    .map(({ point }) => point.pose.position)
    .filter((position) => distance(position, tip) <= within)
    .sort((a, b) => distance(a, tip) - distance(b, tip))[0];
}

/** Where a ray in the garden meets the ground, if it does so near enough to matter. */
export function groundAlong({ position, orientation }: Pose): Vec3 | undefined {
  const direction = rotate(FORWARD, orientation);
  const metres = position[1] / -direction[1];
  return metres > 0 && metres < FURTHEST_MARK ? addScaled(position, direction, metres) : undefined;
}

/** What a ray points at: the first grip or place that it passes, or else the ground, or else thin air. */
export function spotAlong({ situation: { view }, held }: Turn, ray: Pose): Vec3 {
  const direction = rotate(FORWARD, ray.orientation);
  const along = (spot: Vec3): number => dot(subtract(spot, ray.position), direction);
  const things = view.entities.filter(({ id }) => !held.some(({ entity }) => entity.id === id));
  const [first] = [...things.flatMap(({ grips }) => grips), ...view.places.map(({ pose }) => pose.position)]
    .filter(
      (spot) => along(spot) > 0 && distance(spot, addScaled(ray.position, direction, along(spot))) < POINTING_SLACK,
    )
    .sort((a, b) => along(a) - along(b));
  return first ?? groundAlong(ray) ?? addScaled(ray.position, direction, FURTHEST_MARK / 2);
}

/** Shows everyone that a hand is pointing. Returns what at. */
export function pointWith(turn: Turn, hand: Hand): Vec3 | undefined {
  const pose = turn.peer.body[hand];
  if (!pose) return undefined;
  const to = spotAlong(turn, pose);
  turn.asked.pointing = hand;
  turn.asked.chosen.push(to);
  return to;
}

export function mark({ peer, messages }: Turn, spot: Vec3): void {
  messages.report(peer.mark(spot));
}

/** The microphone's control has been pressed. With push to talk, holding it is what counts. */
export function pressMicrophone({ voices, settings }: Turn): void {
  if (!settings.values.pushToTalk || voices.microphone !== "on") voices.toggleMicrophone();
}
