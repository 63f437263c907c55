import { Group, type Object3D, Quaternion } from "three";
import { add, type Pose } from "../../peer/pose.ts";
import type { Status } from "../guide/status.ts";
import { HEADSET_CONTROLS } from "../input/controls.ts";
import { at, Brush } from "./brush.ts";
import { Board, fillRounded, font, INK, SLATE, wrap } from "./text.ts";

const FOLLOW_MS = 220;
const SIGN_HEIGHT = 1.5;
const gaze = new Quaternion();

function paintCaption(pen: CanvasRenderingContext2D, { step, message, progress, attachment }: Status): void {
  pen.font = font(40);
  const lines = wrap(pen, step, 960).slice(0, 3);
  const height = 86 + lines.length * 50;
  fillRounded(pen, SLATE, [0, 84, 1024, height], 28);
  pen.fillStyle = INK;
  for (const [index, line] of lines.entries()) pen.fillText(line, 32, 190 + index * 50, 960);
  pen.font = font(30, 600);
  pen.fillText(`${progress.done} of ${progress.total}${attachment ? `  ·  ${attachment} fitted` : ""}`, 32, 132, 480);
  fillRounded(pen, "#ffffff33", [540, 114, 452, 14], 7);
  fillRounded(pen, "#9be37a", [540, 114, (452 * progress.done) / Math.max(1, progress.total), 14], 7);
  if (!message) return;
  fillRounded(pen, message.tone === "problem" ? "#ffd166" : "#c8f2b4", [0, 0, 1024, 72], 28);
  Object.assign(pen, { font: font(40, 600), fillStyle: "#1b2621", textAlign: "center" });
  pen.fillText(message.text, 512, 50, 960);
}

function paintSign(pen: CanvasRenderingContext2D, { code, people }: Pick<Status, "code" | "people">): void {
  fillRounded(pen, "#22352b", [0, 0, 1024, 800], 36);
  Object.assign(pen, { font: font(36), fillStyle: INK });
  pen.fillText("Room code", 48, 76);
  pen.fillText(`Here: ${people.map((person) => person.name).join(", ")}`, 48, 222, 928);
  for (const [index, [, action]] of HEADSET_CONTROLS.entries()) pen.fillText(action, 470, 320 + index * 70, 510);
  Object.assign(pen, { font: font(36, 700), fillStyle: "#ffd166" });
  for (const [index, [control]] of HEADSET_CONTROLS.entries()) pen.fillText(control, 48, 320 + index * 70, 400);
  pen.font = font(68, 700);
  pen.fillText(code, 48, 156, 928);
}

/** What the flat panels say, for inside a headset: a caption that trails the gaze, and a sign where people start. */
export class HeadsetDisplay {
  readonly #root = new Group();
  readonly #follower = new Group();
  readonly #caption = new Board(0.8, [1024, 330], paintCaption);
  readonly #sign = new Board(1.8, [1024, 800], paintSign);

  constructor(parent: Object3D) {
    const caption = this.#caption.mesh;
    caption.position.set(0, -0.46, -1);
    caption.rotation.x = -0.35;
    caption.material.depthTest = false;
    caption.renderOrder = 2;
    this.#sign.mesh.rotation.y = -0.95;
    const legs = new Brush(this.#sign.mesh);
    for (const x of [-0.75, 0.75]) legs.rod([x, -SIGN_HEIGHT, -0.05], [x, 0.6, -0.05], 0.08, "#8a673f");
    legs.draw({ shape: "box", material: "wood", size: [1.88, 1.48, 0.02], pose: at([0, 0, -0.02]) });
    this.#root.add(this.#follower.add(caption), this.#sign.mesh);
    parent.add(this.#root);
  }

  hide(): void {
    this.#root.visible = false;
  }

  show(status: Status, head: Pose, start: Pose["position"], elapsedMs: number): void {
    this.#root.visible = true;
    this.#caption.show(status);
    this.#sign.show({ code: status.code, people: status.people });
    this.#sign.mesh.position.fromArray(add(start, [2.8, SIGN_HEIGHT, -1]));
    this.#follower.position.fromArray(head.position);
    this.#follower.quaternion.slerp(gaze.fromArray(head.orientation), 1 - Math.exp(-elapsedMs / FOLLOW_MS));
  }
}
