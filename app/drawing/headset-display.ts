import { Group, type Object3D, Quaternion } from "three";
import { add, type Pose } from "../../peer/pose.ts";
import { type Company, labelOf } from "../guide/company.ts";
import { countOf, type Status } from "../guide/status.ts";
import { HEADSET_CONTROLS } from "../input/headset/controls.ts";
import { at, Brush } from "./brush.ts";
import { Board, fillRounded, font, INK, SLATE, wrap } from "./text.ts";

const FOLLOW_MS = 220;
/** A warning follows the gaze for this long. After that it is on the notice board only. */
const ALERT_MS = 12_000;
const LISTED_PEOPLE = 6;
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
  pen.fillText(`${countOf(progress)}${attachment ? `  ·  ${attachment} fitted` : ""}`, 32, 132, 480);
  fillRounded(pen, "#ffffff33", [540, 114, 452, 14], 7);
  fillRounded(pen, "#9be37a", [540, 114, (452 * progress.done) / Math.max(1, progress.total), 14], 7);
  if (!message) return;
  fillRounded(pen, message.tone === "problem" ? "#ffd166" : "#c8f2b4", [0, 0, 1024, 72], 28);
  Object.assign(pen, { font: font(40, 600), fillStyle: "#1b2621", textAlign: "center" });
  pen.fillText(message.text, 512, 50, 960);
}

function paintSign(pen: CanvasRenderingContext2D, code: string): void {
  fillRounded(pen, "#22352b", [0, 0, 1024, 800], 36);
  Object.assign(pen, { font: font(36), fillStyle: INK });
  pen.fillText("Room code", 48, 76);
  for (const [index, [, action]] of HEADSET_CONTROLS.entries()) pen.fillText(action, 470, 270 + index * 76, 510);
  Object.assign(pen, { font: font(36, 700), fillStyle: "#ffd166" });
  for (const [index, [control]] of HEADSET_CONTROLS.entries()) pen.fillText(control, 48, 270 + index * 76, 400);
  pen.font = font(68, 700);
  pen.fillText(code, 48, 156, 928);
}

function paintAlert(pen: CanvasRenderingContext2D, text: string): void {
  pen.font = font(38, 600);
  const lines = wrap(pen, text, 960).slice(0, 4);
  fillRounded(pen, "#ffd166", [0, 0, 1024, 40 + lines.length * 48], 28);
  pen.fillStyle = "#1b2621";
  for (const [index, line] of lines.entries()) pen.fillText(line, 32, 58 + index * 48, 960);
}

function paintNotices(pen: CanvasRenderingContext2D, { people, warnings }: Company): void {
  fillRounded(pen, "#22352b", [0, 0, 1024, 800], 36);
  Object.assign(pen, { font: font(36, 700), fillStyle: INK });
  pen.fillText(`Who is here: ${people.length}`, 48, 76);
  pen.font = font(36);
  // When not all fit, those with a poor link matter most.
  const isWell = ({ reach = "direct" }): number => Number(reach === "direct");
  const listed = people.length > LISTED_PEOPLE ? people.toSorted((a, b) => isWell(a) - isWell(b)) : people;
  let y = 90;
  for (const person of listed.slice(0, LISTED_PEOPLE)) {
    y += 52;
    pen.fillStyle = INK;
    pen.fillText(labelOf(person), 48, y, 560);
    pen.fillStyle = isWell(person) ? "#b5eb9b" : "#ffd166";
    pen.fillText(person.reach ?? "", 640, y, 336);
  }
  Object.assign(pen, { font: font(32), fillStyle: "#ffd166" });
  for (const { text } of warnings) {
    y += 24;
    for (const line of wrap(pen, text, 928)) {
      y += 42;
      pen.fillText(line, 48, y, 928);
    }
  }
}

function standOnLegs(sign: Object3D, turn: number): void {
  sign.rotation.y = turn;
  const legs = new Brush(sign);
  for (const x of [-0.75, 0.75]) legs.rod([x, -SIGN_HEIGHT, -0.05], [x, 0.6, -0.05], 0.08, "#8a673f");
  legs.draw({ shape: "box", material: "wood", size: [1.88, 1.48, 0.02], pose: at([0, 0, -0.02]) });
}

/** What the flat panels say, for inside a headset: words that trail the gaze, and two signs where people start. */
export class HeadsetDisplay {
  readonly #root = new Group();
  readonly #follower = new Group();
  readonly #caption = new Board(0.8, [1024, 330], paintCaption);
  readonly #sign = new Board(1.8, [1024, 800], paintSign);
  readonly #notices = new Board(1.8, [1024, 800], paintNotices);
  readonly #alert = new Board(0.8, [1024, 240], paintAlert);
  /** How long each standing warning has been before the eyes. */
  readonly #alertedMs = new Map<string, number>();

  constructor(parent: Object3D) {
    const [caption, alert] = [this.#caption.mesh, this.#alert.mesh];
    caption.position.set(0, -0.46, -1);
    caption.rotation.x = -0.35;
    alert.position.set(0, 0.26, -1);
    alert.rotation.x = 0.25;
    alert.name = "alert";
    for (const mesh of [caption, alert]) {
      mesh.material.depthTest = false;
      mesh.renderOrder = 2;
    }
    standOnLegs(this.#sign.mesh, -0.95);
    standOnLegs(this.#notices.mesh, -Math.PI / 2);
    this.#root.add(this.#follower.add(caption, alert), this.#sign.mesh, this.#notices.mesh);
    this.hide();
    parent.add(this.#root);
  }

  hide(): void {
    this.#root.visible = false;
    this.#alertedMs.clear();
  }

  show(status: Status, company: Company, head: Pose, start: Pose["position"], elapsedMs: number): void {
    this.#root.visible = true;
    this.#caption.show(status);
    this.#sign.show(status.code);
    this.#notices.show(company);
    this.#showAlert(company, elapsedMs);
    this.#sign.mesh.position.fromArray(add(start, [2.8, SIGN_HEIGHT, -1]));
    this.#notices.mesh.position.fromArray(add(start, [3.4, SIGN_HEIGHT, 0.8]));
    this.#follower.position.fromArray(head.position);
    this.#follower.quaternion.slerp(gaze.fromArray(head.orientation), 1 - Math.exp(-elapsedMs / FOLLOW_MS));
  }

  /** Urgent warnings take turns. */
  #showAlert({ warnings }: Company, elapsedMs: number): void {
    const urgent = warnings.filter((warning) => warning.urgent).map(({ text }) => text);
    for (const text of this.#alertedMs.keys()) if (!urgent.includes(text)) this.#alertedMs.delete(text);
    const due = urgent.find((text) => (this.#alertedMs.get(text) ?? 0) < ALERT_MS);
    this.#alert.mesh.visible = due !== undefined;
    if (due === undefined) return;
    this.#alertedMs.set(due, (this.#alertedMs.get(due) ?? 0) + elapsedMs);
    this.#alert.show(due);
  }
}
