import { aboutAxis, compose, distance, IDENTITY, type Pose, slerp, yaw } from "../../peer/math.ts";
import { headingOf } from "../input/stance.ts";
import type { Menu } from "../menu/menu.ts";
import { MenuBoard } from "./menu-board.ts";
import { MENU_SIZE } from "./menu-rows.ts";
import { type Cell, type Hit, hitOn, type Panel, type PanelSize, type Ruler } from "./panel.ts";

export const DOCK_SIZE: PanelSize = { metres: 0.8, pixels: [1024, 160] };
/** The caption stands on this, and the buttons hang from it. From the trailing gaze. */
export const SHELF: Pose = { position: [0, -0.5, -1], orientation: aboutAxis([1, 0, 0], -0.42) };
const DOCK = compose(SHELF, { ...IDENTITY, position: [0, -0.07, 0] });
const MENU: Pose = { position: [0, -0.12, -1.15], orientation: aboutAxis([1, 0, 0], -0.1) };
const DOCK_PITCH = { across: 206, down: 80 };
const FOLLOW_SECONDS = 0.22;
const REFRESH_SECONDS = 0.25;
/** A menu that has been left this far behind comes round to the front again. */
const LEFT_BEHIND_METRES = 2.5;

export type DockButton = Pick<Cell, "text" | "isOn" | "press" | "hold">;

/** Rows start under the first, so that a button stays put when another comes or goes. */
const dockCells = (rows: DockButton[][]): Cell[] =>
  rows.flatMap((row, down) => {
    const left = (DOCK_SIZE.pixels[0] - (rows[0] ?? row).length * DOCK_PITCH.across) / 2 + 5;
    return row.map((button, across) => ({
      ...button,
      kind: "button",
      box: [
        left + across * DOCK_PITCH.across,
        down * DOCK_PITCH.down + 4,
        DOCK_PITCH.across - 10,
        DOCK_PITCH.down - 10,
      ],
    }));
  });

/** What can be pressed in a headset, and where it is in the play area: the menu, or else the caption's buttons. */
export class Boards {
  /** Follows the head a little late, so that what hangs from it is steady enough to read. */
  gaze = IDENTITY;
  menu: Panel | undefined;
  dock: Panel | undefined;
  /** The cells that a ray is on in this frame. */
  aimedAt: Cell[] = [];
  readonly #board: MenuBoard;
  #staleSeconds = 0;

  constructor(
    private readonly source: Menu,
    ruler: Ruler,
  ) {
    this.#board = new MenuBoard(source, ruler);
  }

  /** Puts everything straight ahead at once. */
  bringRound(head: Pose): void {
    this.gaze = head;
    this.menu = undefined;
  }

  update(head: Pose, dock: DockButton[][], seconds: number): void {
    const orientation = slerp(this.gaze.orientation, head.orientation, 1 - Math.exp(-seconds / FOLLOW_SECONDS));
    this.gaze = { position: head.position, orientation };
    this.aimedAt = [];
    this.#staleSeconds += seconds;
    if (this.menu && distance(this.menu.pose.position, head.position) > LEFT_BEHIND_METRES) this.menu = undefined;
    if (this.#staleSeconds >= REFRESH_SECONDS || Boolean(this.menu) !== Boolean(this.source.page)) {
      const cells = this.#board.cells();
      const pose = this.menu?.pose ?? compose({ ...head, orientation: yaw(headingOf(head.orientation)) }, MENU);
      this.menu = this.source.page && { size: MENU_SIZE, pose, cells };
      this.#staleSeconds = 0;
    }
    this.dock = this.menu ? undefined : { size: DOCK_SIZE, pose: compose(this.gaze, DOCK), cells: dockCells(dock) };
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
}
