import {
  aboutAxis,
  addScaled,
  compose,
  distance,
  dot,
  FORWARD,
  headingAlong,
  multiply,
  normalise,
  type Pose,
  rotate,
  shortWay,
  subtract,
  UP,
  type Vec3,
  yaw,
} from "../../peer/math.ts";
import { HANDS, type Hand } from "../../peer/types.ts";
import { headingOf, sideOf } from "../input/stance.ts";
import type { Menu } from "../menu/menu.ts";
import { CaptionAnchor } from "./caption-anchor.ts";
import { MenuBoard } from "./menu-board.ts";
import { MENU_SIZE } from "./menu-rows.ts";
import { type Cell, type Hit, hitOn, type Panel, type PanelSize, type Ruler } from "./panel.ts";

const DOCK_PITCH = { across: 230, down: 96 };
const DOCK_GRID = { across: 3, down: 5 };
export const DOCK_SIZE: PanelSize = {
  metres: 0.21,
  pixels: [DOCK_GRID.across * DOCK_PITCH.across, DOCK_GRID.down * DOCK_PITCH.down],
};
/** With no hands there is no wrist, so the buttons stand low down in front, and larger. */
const STANDING_DOCK_SIZE = { ...DOCK_SIZE, metres: 0.6 };
const STANDING_DOCK: Pose = { position: [0, -0.78, -0.85], orientation: aboutAxis([1, 0, 0], -0.75) };
const ABOVE_WRIST = 0.13;
/** Cosines within which a palm faces the eyes, and the eyes look at it: for the buttons to come, and to stay. */
const PALM_UP = { come: 0.7, stay: 0.3 };
const LOOKED_AT = { come: 0.8, stay: 0.55 };
const MENU: Pose = { position: [0, -0.12, -1.15], orientation: aboutAxis([1, 0, 0], -0.1) };
const REFRESH_SECONDS = 0.25;
/** What has been left this far behind comes round to the front again. */
const LEFT_BEHIND = { menuMetres: 2.5, dockMetres: 0.8, dockRadians: 1.2 };

export type DockButton = Pick<Cell, "text" | "isOn" | "press" | "hold">;

/** Each group starts a row, from the foot up, so that a button stays put when another comes or goes. */
function dockCells(groups: DockButton[][]): Cell[] {
  const rows = groups.flatMap((group) =>
    Array.from({ length: Math.ceil(group.length / DOCK_GRID.across) }, (_, row) =>
      group.slice(row * DOCK_GRID.across, (row + 1) * DOCK_GRID.across),
    ),
  );
  const { across: width, down: height } = DOCK_PITCH;
  return rows.flatMap((row, up) =>
    row.map((button, across) => ({
      ...button,
      kind: "button",
      box: [across * width + 5, (DOCK_GRID.down - 1 - up) * height + 5, width - 10, height - 10],
    })),
  );
}

/** How squarely a palm faces the eyes, as a cosine. */
export const facingOf = (hand: Hand, palm: Pose, eyes: Vec3): number =>
  dot(rotate([-sideOf(hand), 0, 0], palm.orientation), normalise(subtract(eyes, palm.position)));

/** The head and hands, in the play area. With no `palms`, there are no hands to track. */
export interface Posture {
  head: Pose;
  palms: Partial<Record<Hand, Pose>> | undefined;
  /** Where the step is done. */
  target: Vec3 | undefined;
}

/** What there is to read and press in a headset, and where it is in the play area: the caption, a wrist's buttons, the menu. */
export class Boards {
  readonly caption = new CaptionAnchor();
  menu: Panel | undefined;
  dock: Panel | undefined;
  /** The wrist that the buttons are on. */
  wrist: Hand | undefined;
  /** The cells that a ray or a fingertip is on in this frame. */
  aimedAt: Cell[] = [];
  readonly #board: MenuBoard;
  #standing: Pose | undefined;
  #staleSeconds = 0;

  constructor(
    private readonly source: Menu,
    ruler: Ruler,
  ) {
    this.#board = new MenuBoard(source, ruler);
  }

  /** Puts everything straight ahead at once. */
  bringRound(): void {
    this.caption.reset();
    this.menu = this.#standing = undefined;
  }

  update({ head, palms, target }: Posture, dock: DockButton[][], seconds: number): void {
    const level = { ...head, orientation: yaw(headingOf(head.orientation)) };
    this.caption.update(head, target, seconds);
    this.aimedAt = [];
    this.#staleSeconds += seconds;
    if (this.menu && distance(this.menu.pose.position, head.position) > LEFT_BEHIND.menuMetres) this.menu = undefined;
    if (this.#staleSeconds >= REFRESH_SECONDS || Boolean(this.menu) !== Boolean(this.source.page)) {
      const cells = this.#board.cells();
      this.menu = this.source.page && { size: MENU_SIZE, pose: this.menu?.pose ?? compose(level, MENU), cells };
      this.#staleSeconds = 0;
    }
    const pose = palms ? this.#onWrist(head, palms) : this.#inFront(level);
    const size = palms ? DOCK_SIZE : STANDING_DOCK_SIZE;
    this.dock = pose && !this.menu ? { size, pose, cells: dockCells(dock) } : undefined;
  }

  /** The whole menu stops a ray. Of the dock, only its buttons do. */
  aim(ray: Pose): Hit | undefined {
    const panel = this.menu ?? this.dock;
    const hit = panel && hitOn(panel, ray);
    if (hit?.cell) this.aimedAt.push(hit.cell);
    return this.menu || hit?.cell ? hit : undefined;
  }

  press({ cell, across }: Hit): void {
    cell?.press?.(across);
    this.#staleSeconds = REFRESH_SECONDS;
  }

  #onWrist(head: Pose, palms: NonNullable<Posture["palms"]>): Pose | undefined {
    const isShown = (hand: Hand): boolean => {
      const [palm, edge] = [palms[hand], hand === this.wrist ? "stay" : "come"] as const;
      const toPalm = palm && normalise(subtract(palm.position, head.position));
      const isLookedAt = toPalm !== undefined && dot(toPalm, rotate(FORWARD, head.orientation)) > LOOKED_AT[edge];
      return palm !== undefined && isLookedAt && facingOf(hand, palm, head.position) > PALM_UP[edge];
    };
    this.wrist = this.wrist && isShown(this.wrist) ? this.wrist : HANDS.find(isShown);
    const palm = this.wrist && palms[this.wrist];
    if (!palm) return undefined;
    const position = addScaled(palm.position, rotate(UP, head.orientation), ABOVE_WRIST);
    const sight = normalise(subtract(position, head.position));
    return { position, orientation: multiply(yaw(headingAlong(sight)), aboutAxis([1, 0, 0], Math.asin(sight[1]))) };
  }

  /** It keeps still while it is looked for. */
  #inFront(level: Pose): Pose {
    const standing = this.#standing ?? level;
    const turned = Math.abs(shortWay(headingOf(level.orientation) - headingOf(standing.orientation)));
    const isLeft =
      turned > LEFT_BEHIND.dockRadians || distance(standing.position, level.position) > LEFT_BEHIND.dockMetres;
    this.#standing = isLeft ? level : standing;
    this.wrist = undefined;
    return compose(this.#standing, STANDING_DOCK);
  }
}
