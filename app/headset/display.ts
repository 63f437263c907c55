import { Group, type Object3D, type WebGLProgramParametersWithUniforms } from "three";
import { compose, distance, IDENTITY, type Pose, type Vec3 } from "../../peer/math.ts";
import { Brush } from "../drawing/brush.ts";
import { place } from "../drawing/place.ts";
import { Board } from "../drawing/text.ts";
import type { Line } from "../guide/chat.ts";
import type { Warning } from "../guide/company.ts";
import type { Status } from "../guide/status.ts";
import { type Boards, DOCK_SIZE } from "./boards.ts";
import { MENU_SIZE } from "./menu-rows.ts";
import { ALERT_PIXELS, CAPTION_PIXELS, paintAlert, paintCaption } from "./paint-caption.ts";
import { GOLD, type PanelContent, paintCells, paintMenu } from "./paint-panel.ts";
import type { Panel } from "./panel.ts";
import { Blackout, Vignette } from "./vignette.ts";

/** A warning stands under the caption for this long. After that it is in the menu only. */
const ALERT_MS = 12_000;
const CAPTION_METRES = 0.8;
/** These two are from the caption's foot. */
const CAPTION: Pose = { ...IDENTITY, position: [0, (CAPTION_METRES * CAPTION_PIXELS[1]) / CAPTION_PIXELS[0] / 2, 0] };
const ALERT: Pose = { ...IDENTITY, position: [0, -0.1, 0] };
const IN_A_SOLID = "You are inside something solid. Step back.";
/** From the middle of the menu. */
const ABOVE_MENU: Pose = { ...IDENTITY, position: [0, 0.6, 0] };

export interface HeadsetView {
  status: Status;
  said: Line[];
  warnings: Warning[];
  /** Who is recording, in words. */
  recording?: string;
  boards: Boards;
  /** These and the poses are in the garden. */
  rays: { from: Vec3; to: Vec3 }[];
  floor: Pose;
  eyes: Pose;
  isSliding: boolean;
  /** From the eyes to the nearest solid. */
  clearance: number;
}

/** Gives a board the depth of an arm's length: the garden never cuts into it, and yet it never covers a nearer hand. */
function hideOnlyBehindHands(shader: WebGLProgramParametersWithUniforms): void {
  shader.vertexShader = shader.vertexShader.replace(
    "#include <project_vertex>",
    `#include <project_vertex>
    vec4 armsLength = projectionMatrix * vec4(0.0, 0.0, -0.65, 1.0);
    gl_Position.z = gl_Position.w * armsLength.z / armsLength.w;`,
  );
}

/** All that only a headset shows: the caption, a wrist's buttons, warnings, the menu, rays and the vignette. */
export class HeadsetDisplay {
  /** What can be pressed now, for looking at from the console or from a test. */
  panel: Panel | undefined;
  readonly #root = new Group();
  readonly #caption = new Board(CAPTION_METRES, CAPTION_PIXELS, paintCaption);
  readonly #alert = new Board(CAPTION_METRES, ALERT_PIXELS, paintAlert);
  readonly #dock = new Board(DOCK_SIZE.metres, DOCK_SIZE.pixels, paintCells);
  readonly #menu = new Board(MENU_SIZE.metres, MENU_SIZE.pixels, paintMenu);
  readonly #vignette = new Vignette();
  readonly #blackout = new Blackout();
  readonly #rays: Brush;
  /** How long each standing warning has been before the eyes. */
  readonly #alertedMs = new Map<string, number>();

  constructor(parent: Object3D) {
    // A group's order comes before its children's, so all of this is drawn over the garden, and the rays over it.
    const rays = Object.assign(new Group(), { renderOrder: 2 });
    Object.assign(this.#root, { name: "headset", renderOrder: 1 });
    this.#rays = new Brush(rays);
    const boards = { caption: this.#caption, dock: this.#dock, menu: this.#menu, alert: this.#alert };
    for (const [index, [name, { mesh }]] of Object.entries(boards).entries()) {
      // Nothing that is carried may hide words. A wrist's buttons are within reach, so a finger must cover them.
      const depth = name === "menu" ? { onBeforeCompile: hideOnlyBehindHands } : { depthTest: false };
      Object.assign(mesh.material, { depthWrite: false, ...depth });
      this.#root.add(Object.assign(mesh, { name, renderOrder: index + 1 }));
    }
    this.hide();
    parent.add(this.#root.add(this.#vignette.mesh, this.#blackout.mesh, rays));
  }

  hide(): void {
    this.#root.visible = false;
    this.panel = undefined;
    this.#alertedMs.clear();
  }

  show(view: HeadsetView, elapsedMs: number): void {
    const { status, said, recording, boards, floor } = view;
    this.#root.visible = true;
    this.panel = boards.menu ?? boards.dock;
    this.#caption.mesh.visible = !boards.menu && !boards.wrist;
    if (!boards.menu) this.#caption.show({ status, recording, said: said.map(({ name, text }) => `${name}: ${text}`) });
    place(this.#caption.mesh, compose(floor, compose(boards.caption.pose, CAPTION)));
    this.#showPanel(this.#dock, boards.dock, view);
    this.#showPanel(this.#menu, boards.menu, view);
    this.#showAlert(view, elapsedMs);
    place(this.#vignette.mesh, view.eyes);
    place(this.#blackout.mesh, view.eyes);
    this.#blackout.fade(view.clearance);
    this.#vignette.fade(view.isSliding, elapsedMs);
    this.#rays.clear();
    for (const { from, to } of view.rays) {
      if (distance(from, to) > 0.01) this.#rays.rod(from, to, 0.004, "#ffffff", "marker");
      this.#rays.ball(to, 0.014 * Math.max(1, distance(to, view.eyes.position)), GOLD, "marker");
    }
  }

  #showPanel(board: Board<PanelContent>, panel: Panel | undefined, { boards, floor }: HeadsetView): void {
    board.mesh.visible = panel !== undefined;
    if (!panel) return;
    board.show({ cells: panel.cells, aimedAt: boards.aimedAt.map((cell) => panel.cells.indexOf(cell)) });
    place(board.mesh, compose(floor, panel.pose));
    board.mesh.scale.setScalar(panel.size.metres / board.mesh.geometry.parameters.width);
    board.mesh.material.depthTest = panel === boards.menu || boards.wrist !== undefined;
  }

  /** Warnings take turns. With the menu open there is no caption, so what that would answer comes here. */
  #showAlert({ warnings, status, boards, floor, clearance }: HeadsetView, elapsedMs: number): void {
    const alerts = warnings.filter(({ urgent, inHeadset }) => urgent || inHeadset).map(({ text }) => text);
    for (const text of this.#alertedMs.keys()) if (!alerts.includes(text)) this.#alertedMs.delete(text);
    const due = alerts.find((text) => (this.#alertedMs.get(text) ?? 0) < ALERT_MS);
    if (due !== undefined) this.#alertedMs.set(due, (this.#alertedMs.get(due) ?? 0) + elapsedMs);
    const text = clearance === 0 ? IN_A_SOLID : ((boards.menu && status.message?.text) ?? due);
    this.#alert.mesh.visible = text !== undefined;
    if (text === undefined) return;
    this.#alert.show(text);
    const pose = boards.menu ? compose(boards.menu.pose, ABOVE_MENU) : compose(boards.caption.pose, ALERT);
    place(this.#alert.mesh, compose(floor, pose));
  }
}
