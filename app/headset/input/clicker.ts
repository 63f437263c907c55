import { compose, type Pose, toWorld } from "../../../peer/math.ts";
import type { Cell, Hit } from "../panel.ts";
import type { InputFrame } from "./frame.ts";

/** One ray that works the menu and the buttons under the caption. */
export class Clicker {
  #hit: Hit | undefined;
  #pressed: Cell | undefined;

  get isOnBoard(): boolean {
    return this.#hit !== undefined;
  }

  /** Called in each frame before any `press`. `ray` is in the play area, and undefined while the hand is busy. */
  aim({ boards, asked, floor }: InputFrame, ray: Pose | undefined, isDown: boolean): void {
    this.#hit = ray && boards.aim(ray);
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
}
