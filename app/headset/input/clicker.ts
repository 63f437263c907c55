import { compose, type Pose, toLocal, toWorld, type Vec3 } from "../../../peer/math.ts";
import type { Cell, Hit } from "../panel.ts";
import type { InputFrame } from "./frame.ts";

/** In metres before a wrist's buttons: where a tip starts to count, presses, has let up, and has gone right through. */
const DEPTH = { hover: 0.08, press: 0.005, up: 0.02, through: -0.06 };

/** Works the menu and the buttons, by a ray, or by the touch of a fingertip or a controller. */
export class Clicker {
  #hit: Hit | undefined;
  #pressed: Cell | undefined;
  #touch: "away" | "near" | Cell = "away";

  get isOnBoard(): boolean {
    return this.#hit !== undefined;
  }

  /** Called in each frame before any `press`. `ray` is in the play area, and undefined while the hand is busy. */
  aim({ boards, asked, floor }: InputFrame, ray: Pose | undefined, isDown: boolean): void {
    this.#hit = ray && this.#touch === "away" ? boards.aim(ray) : undefined;
    if (!isDown) this.#pressed = undefined;
    this.#pressed?.hold?.();
    const hit = this.#hit;
    if (this.#pressed?.kind === "level" && hit?.cell?.box.join() === this.#pressed.box.join()) boards.press(hit);
    if (!ray || (!hit && !boards.menu)) return;
    const aim = compose(floor, ray);
    asked.rays.push({ from: aim.position, to: toWorld(aim, [0, 0, -(hit?.metres ?? 0.4)]) });
  }

  press({ boards }: InputFrame): void {
    this.#pressed = this.#hit?.cell;
    this.#pressed?.hold?.();
    if (this.#hit) boards.press(this.#hit);
  }

  /** Called in each frame. Only a tip that comes from the front presses. */
  touch({ boards }: InputFrame, tip: Vec3 | undefined): void {
    const panel = boards.wrist && boards.dock;
    const [x, y, depth] = panel && tip ? toLocal(panel.pose, tip) : [0, 0, Number.POSITIVE_INFINITY];
    const isClose = panel && depth < DEPTH.hover && depth > DEPTH.through;
    const hit = isClose ? boards.aim({ ...panel.pose, position: toWorld(panel.pose, [x, y, 1]) }) : undefined;
    if (!hit?.cell) this.#touch = "away";
    else if (depth > (typeof this.#touch === "object" ? DEPTH.up : DEPTH.press)) this.#touch = "near";
    else if (this.#touch === "near") {
      this.#touch = hit.cell;
      boards.press(hit);
    }
    if (typeof this.#touch === "object") this.#touch.hold?.();
  }
}
