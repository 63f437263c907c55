import { rotate, type Vec3, yaw } from "../../../peer/math.ts";
import type { Hand } from "../../../peer/types.ts";
import type { Target } from "../../input/screen/targets.ts";
import { headingOf } from "../../input/stance.ts";
import { Clicker } from "./clicker.ts";
import { aimOf, aimTeleport, changeAttachment, holdingOf, type InputFrame, mark, pointWith } from "./frame.ts";
import type { Grip } from "./grip.ts";
import { CENTRED, PUSHED } from "./legs.ts";
import type { Button, SensedController } from "./senses.ts";

/** One controller, for as long as it is tracked without a break. What is already pressed at the start does nothing. */
export class Controller {
  readonly #clicker = new Clicker();
  #before: ReadonlySet<Button>;
  #stick: "centred" | "aiming" | "cancelled" | "turning" = "centred";
  #landing: Vec3 | undefined;
  #isPointing = false;
  #wasCentred = true;

  constructor(
    private readonly hand: Hand,
    private readonly grip: Grip,
    { down }: SensedController,
  ) {
    this.#before = down;
    if (!down.has("grip")) grip.latch();
  }

  act(frame: InputFrame, sensed: SensedController): void {
    const { hand, grip } = this;
    const { down, ray, stick } = sensed;
    const pressed = (button: Button): boolean => down.has(button) && !this.#before.has(button);
    const isMain = hand === frame.settings.values.mainHand;
    const isAiming = this.#isPointing || this.#stick === "aiming";
    const pointedAt = isAiming || frame.boards.menu ? undefined : grip.far.pointedAt(frame, ray);
    const aim = aimOf(frame, hand, pointedAt);
    const distant = aim ? undefined : pointedAt;
    const chosen = aim ?? distant?.position;
    if (chosen) frame.asked.chosen.push(chosen);

    grip.keep(frame, down.has("grip"));
    if (pressed("grip")) grip.squeeze(frame, distant);

    const isBusy = isAiming || (aim && !frame.boards.menu) || frame.boards.wrist === hand;
    this.#clicker.touch(frame, frame.boards.wrist === hand ? undefined : ray.position);
    this.#clicker.aim(frame, isBusy ? undefined : ray, down.has("trigger"));
    if (pressed("trigger")) this.#pullTrigger(frame, distant);
    this.#isPointing &&= down.has("trigger") && !holdingOf(frame, hand);
    const spot = this.#isPointing ? pointWith(frame, hand) : undefined;
    if (pressed("lower") && spot) mark(frame, spot);
    else if (pressed("lower")) changeAttachment(frame);

    if (down.has("upper")) frame.asked.rise += isMain ? 1 : -1;
    // A thumb that pushes a stick often clicks it too, so only a click in the middle counts.
    const isCentred = Math.hypot(stick.x, stick.y) < CENTRED;
    if (pressed("stick") && !isMain && isCentred) frame.menu.toggle();
    if (isMain && down.has("stick") && isCentred) frame.asked.isTalking = true;
    if (isMain) this.#turnOrTeleport(frame, sensed);
    else if (!isCentred) frame.asked.push = rotate([stick.x, 0, stick.y], yaw(headingOf(frame.eyes.orientation)));
    for (const button of this.#before) if (!down.has(button)) frame.asked.used.push([hand, button]);
    if (isCentred && !this.#wasCentred) frame.asked.used.push([hand, "stick"]);
    [this.#before, this.#wasCentred] = [down, isCentred];
  }

  #pullTrigger(frame: InputFrame, distant: Target | undefined): void {
    const use = ({ peer, messages }: InputFrame): void => messages.report(peer.use(this.hand));
    if (this.#clicker.isOnBoard) this.#clicker.press(frame);
    else if (!holdingOf(frame, this.hand)) this.#isPointing = true;
    else if (distant) this.grip.far.send(distant, use);
    else use(frame);
  }

  #turnOrTeleport(frame: InputFrame, { stick: { x, y }, ray, down }: SensedController): void {
    const { asked } = frame;
    if (Math.hypot(x, y) < CENTRED) {
      asked.landing ??= this.#landing;
      this.#stick = "centred";
    } else if (this.#stick === "centred" && y < -PUSHED) this.#stick = "aiming";
    else if (this.#stick === "centred" && Math.abs(x) > Math.abs(y)) this.#stick = "turning";
    else if (this.#stick === "aiming" && (y > CENTRED || down.has("trigger"))) this.#stick = "cancelled";
    if (this.#stick === "turning") asked.turn = -x;
    this.#landing = this.#stick === "aiming" ? aimTeleport(frame, ray) : undefined;
  }
}
