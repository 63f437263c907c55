import { compose, flat, rotate, type Vec3, yaw } from "../../../peer/math.ts";
import type { Hand } from "../../../peer/types.ts";
import { headingOf } from "../../input/stance.ts";
import { Clicker } from "./clicker.ts";
import { aimOf, changeAttachment, holdingOf, type InputFrame, mark, pointWith, pressMicrophone } from "./frame.ts";
import type { Grip } from "./grip.ts";
import { CENTRED, LADEN_HOP, PUSHED } from "./legs.ts";
import type { Button, SensedController } from "./senses.ts";
import { shortened, teleportArc } from "./teleport.ts";

/** One controller, for as long as it is tracked without a break. What is already pressed at the start does nothing. */
export class Controller {
  readonly #clicker = new Clicker();
  #before: ReadonlySet<Button>;
  #stick: "centred" | "aiming" | "turning" = "centred";
  #landing: Vec3 | undefined;
  #isPointing = false;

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
    const aim = aimOf(frame, hand);
    if (aim) frame.asked.chosen.push(aim);

    grip.keep(frame, down.has("grip"));
    if (pressed("grip")) grip.squeeze(frame);

    const isBusy = this.#isPointing || this.#stick === "aiming" || (aim && !frame.boards.menu);
    this.#clicker.aim(frame, isBusy ? undefined : ray, down.has("trigger"));
    if (pressed("trigger")) this.#pullTrigger(frame);
    this.#isPointing &&= down.has("trigger") && !holdingOf(frame, hand);
    const spot = this.#isPointing ? pointWith(frame, hand) : undefined;
    if (pressed("lower") && spot) mark(frame, spot);
    else if (pressed("lower")) changeAttachment(frame);

    if (down.has("upper")) frame.asked.rise += isMain ? 1 : -1;
    if (pressed("stick") && isMain) pressMicrophone(frame);
    else if (pressed("stick")) frame.menu.toggle();
    if (isMain && down.has("stick")) frame.asked.isTalking = true;
    if (isMain) this.#turnOrTeleport(frame, sensed);
    else if (Math.hypot(stick.x, stick.y) > CENTRED)
      frame.asked.push = rotate([stick.x, 0, stick.y], yaw(headingOf(frame.eyes.orientation)));
    this.#before = down;
  }

  #pullTrigger(frame: InputFrame): void {
    if (this.#clicker.isOnBoard) this.#clicker.press(frame);
    else if (holdingOf(frame, this.hand)) frame.messages.report(frame.peer.use(this.hand));
    else this.#isPointing = true;
  }

  #turnOrTeleport({ asked, floor, eyes, isLaden }: InputFrame, { stick: { x, y }, ray }: SensedController): void {
    if (Math.hypot(x, y) < CENTRED) {
      asked.landing ??= this.#landing;
      this.#stick = "centred";
    } else if (this.#stick === "centred" && y < -PUSHED) this.#stick = "aiming";
    else if (this.#stick === "centred" && Math.abs(x) > Math.abs(y)) this.#stick = "turning";
    if (this.#stick === "turning") asked.turn = -x;
    this.#landing = undefined;
    if (this.#stick !== "aiming") return;
    const arc = teleportArc(compose(floor, ray));
    asked.arc = isLaden ? shortened(arc, flat(eyes.position), LADEN_HOP) : arc;
    this.#landing = asked.arc.at(-1);
  }
}
