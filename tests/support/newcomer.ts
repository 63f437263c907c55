import { fieldOfView } from "../../app/flat/lens.ts";
import { Messages } from "../../app/guide/messages.ts";
import { placeInView } from "../../app/guide/pointer.ts";
import { ScreenDevice } from "../../app/input/screen/screen-device.ts";
import { ScreenInput } from "../../app/input/screen/screen-input.ts";
import { headingOf, Stance, sideOf } from "../../app/input/stance.ts";
import { Settings } from "../../app/menu/settings.ts";
import { Guide } from "../../app/room/guide.ts";
import { takeStart } from "../../app/room/start.ts";
import { PALM } from "../../assembly/actions/palm.ts";
import { handTurning } from "../../assembly/world/carry.ts";
import { FRAME_MS } from "../../peer/host.ts";
import {
  aboutAxis,
  add,
  addScaled,
  clamp,
  distance,
  flat,
  headingAlong,
  multiply,
  normalise,
  relativeTo,
  rotate,
  scale,
  stepToward,
  subtract,
  toLocal,
  toWorld,
  yaw,
} from "../../peer/math.ts";
import { HANDS } from "../../peer/types.ts";
import { rayFrom } from "./headset-panel.ts";
import { frameTime } from "./screen.ts";
import { Wearer } from "./wearer.ts";

// People who know nothing of Joinery. Each is given only what `shownIn` takes from a frame, and acts through a device.

const AIMING_ERROR = 0.03;
const ARM = 0.7;
const TOOL = /drill|screwdriver|hammer|allen key/;
const HAND_SPEED = 1.2;

/** The words, and the arrow if it is drawn inside a view of this size, or else the pointer toward it. */
export function shownIn({ status, step, cues, way }, field) {
  const spot = step.target && placeInView(cues.eyes, field, step.target);
  const isInView = spot && Math.max(Math.abs(spot.x), Math.abs(spot.y)) <= 1;
  return {
    step: status.step,
    hint: status.hint ?? "",
    message: status.message?.text ?? "",
    hands: status.hands,
    isFinished: status.isFinished,
    arrow: isInView ? step.target : undefined,
    pointer: way,
    landing: cues.arc?.landing,
  };
}

const missed = (spot, chance) => addScaled(spot, normalise([0, 0, 0].map(() => chance.between(-1, 1))), AIMING_ERROR);

export class ScreenNewcomer {
  eachFrame = () => {};
  #input = new ScreenInput();
  #frame;

  constructor(room, peer, chance, { byTouch, aspect, guided = true }) {
    const [stance, messages, lens] = [new Stance(), new Messages(), { fov: fieldOfView(aspect), aspect }];
    const settings = new Settings(() => ({ getItem: () => null, setItem() {} }));
    const device = new ScreenDevice(peer, stance, messages, settings, this.#input, lens);
    const guide = new Guide(peer, messages, settings, { code: "", guided });
    const up = Math.tan((lens.fov * Math.PI) / 360);
    Object.assign(this, { chance, field: { up, across: up * aspect } });
    this.#input.byTouch = byTouch;
    takeStart(peer, stance);
    peer.on("notice", (notice) => messages.notice(notice));
    this.wait = (ms, isOver = () => false) => {
      for (let waited = 0; waited < ms && !isOver(); waited += FRAME_MS) {
        this.#frame = guide.frame(device, frameTime(room));
        room.advance(FRAME_MS);
        this.eachFrame(this.#frame);
      }
    };
    this.wait(FRAME_MS);
  }

  get sees() {
    return shownIn(this.#frame, this.field);
  }

  act() {
    // Time to read, in which the view may turn.
    this.wait(700);
    const { step, hint, hands, arrow, pointer } = this.sees;
    const input = this.#input;
    const letGo = /Press (Q|E) to let go|Let go of (.+)”/.exec(hint);
    if (letGo)
      input.give(`release-${{ Q: "left", E: "right" }[letGo[1]] ?? HANDS.find((hand) => hands[hand] === letGo[2])}`);
    else if (/Press Z|“Turn it”/.test(hint)) input.give("turn-part");
    else if (/Press T|Change attachment/.test(hint)) input.give("change-attachment");
    else if (pointer !== undefined) input.turn(0.4 * Math.cos(pointer), -0.4 * Math.sin(pointer));
    else if (arrow && /^(Click|Tap)/.test(hint)) {
      const spot = placeInView(this.#frame.cues.eyes, this.field, missed(arrow, this.chance));
      if (!input.byTouch) input.cursor = spot;
      input.give("act", spot);
      this.wait(8_000, () => this.sees.step !== step);
    }
  }
}

export class HeadsetNewcomer {
  eachFrame = () => {};
  /** A little less than a Quest shows. */
  field = { across: 1, up: 0.9 };
  #wasJumpShort = false;
  /** It is remembered until the move that was begun for it is over. */
  #lastArrow;
  #look = { heading: 0, pitch: 0 };

  constructor(room, peer, chance, { source, isSeated, guided = true }) {
    const me = new Wearer(room, peer, source, guided);
    Object.assign(this, { me, chance, isSeated });
    me.head = { ...me.head, position: [0, isSeated ? 1.15 : 1.6, 0] };
    me.settings.set({ seated: isSeated });
    for (const hand of HANDS) me[hand].pose = this.#resting(hand);
    me.eachFrame = () => this.eachFrame(me.frame);
    me.wait();
  }

  get sees() {
    return shownIn(this.me.frame, this.field);
  }

  /** In the play area, where the person's own body is. */
  get #arrow() {
    this.#lastArrow = this.sees.arrow ?? this.#lastArrow;
    return this.#lastArrow && toLocal(this.me.stance.pose, this.#lastArrow);
  }

  act() {
    const { hint, pointer, hands } = this.sees;
    this.#lastArrow = undefined;
    const named = /(left|right) (grip|hand)/.exec(hint)?.[1];
    const toolHand = HANDS.find((hand) => TOOL.test(hands[hand]));
    const freeHand = HANDS.find((hand) => !hands[hand]);
    const partHand = HANDS.find((hand) => hands[hand] && hand !== toolHand);
    const button = /(Hold|Press) ([ABXY])\b/.exec(hint)?.[2];
    if (/^Open/.test(hint)) this.#clench(named, false);
    else if (/then open it/.test(hint)) for (const isClosed of [true, false]) this.#clench(named, isClosed);
    else if (/^Turn a palm/.test(hint)) this.#touchButton(/touch (.*)\./.exec(hint)[1], toolHand);
    else if (button) this.#tap(/[XY]/.test(button) ? "left" : "right", /[AX]/.test(button) ? "lower" : "upper");
    else if (/^Pinch the tool/.test(hint)) this.#pinchTool(freeHand, toolHand);
    else if (!this.#arrow && pointer !== undefined) this.#turnHead(-0.3 * Math.cos(pointer), 0.3 * Math.sin(pointer));
    else if (!this.#arrow) this.me.wait(300);
    else if (this.#faceArrow()) return;
    else if (/to jump/.test(hint)) this.#jump(this.me.right.source === "hand" ? (freeHand ?? toolHand) : "right");
    else if (/^Walk with|way to walk/.test(hint)) this.#walk(freeHand ?? toolHand);
    else if (/^Point (at its|your hand)/.test(hint)) this.#take(freeHand);
    else if (/^Turn your hand/.test(hint)) this.#turnAsOutlined(partHand);
    else if (/^Point the tool/.test(hint)) this.#work(toolHand);
    else if (/^Hold it at the arrow|Stretch a hand/.test(hint))
      this.#bring(partHand ?? toolHand ?? freeHand, /down/.test(hint.split(",")[0]));
    else throw new Error(`the hint means nothing to a newcomer: ${hint}`);
  }

  #beside(local) {
    return toWorld({ position: this.me.head.position, orientation: yaw(this.#look.heading) }, local);
  }

  #resting(hand) {
    return { position: this.#beside([0.22 * sideOf(hand), -0.4, -0.3]), orientation: yaw(this.#look.heading) };
  }

  /** No further than an arm from the shoulder, and no faster than a hand goes. */
  #move(hand, { position, orientation }, mostMs = 1_000) {
    const goal = stepToward(this.#beside([0.18 * sideOf(hand), -0.2, 0]), position, ARM);
    for (let ms = 0; ms === 0 || (ms < mostMs && distance(this.me[hand].pose.position, goal) > 1e-6); ms += FRAME_MS) {
      const next = stepToward(this.me[hand].pose.position, goal, (HAND_SPEED * FRAME_MS) / 1000);
      this.me.set(hand, { pose: { position: next, orientation } }, FRAME_MS);
    }
  }

  /** Someone on a chair turns their neck only so far, and does the rest with the stick. */
  #turnHead(left, up) {
    const { me } = this;
    const look = this.#look;
    if (this.isSeated && Math.abs(look.heading + left) > 1) {
      for (const x of [-Math.sign(left), 0]) me.set("right", { stick: [x, 0] });
      return;
    }
    Object.assign(look, { heading: look.heading + left, pitch: clamp(look.pitch + up, -1.2, 1.2) });
    me.head = { ...me.head, orientation: multiply(yaw(look.heading), aboutAxis([1, 0, 0], look.pitch)) };
    me.wait(100);
  }

  /** Returns whether the head had to move. */
  #faceArrow() {
    const [x, y, z] = toLocal(this.me.head, this.#arrow);
    const [left, up] = [Math.atan2(-x, -z), Math.atan2(y, -z)];
    const isOff = Math.abs(left) > 0.4 || (Math.abs(up) > 0.4 && Math.abs(this.#look.pitch + up / 2) < 1.2);
    if (isOff) this.#turnHead(left / 2, up / 2);
    return isOff;
  }

  #clench(hand, isClosed, button = "grip") {
    const others = this.me[hand].down.filter((each) => each !== button);
    this.me.set(hand, { shape: isClosed ? "pinch" : "open", down: isClosed ? [...others, button] : others }, 300);
  }

  #tap(hand, button) {
    for (const isDown of [true, false]) this.#clench(hand, isDown, button);
  }

  #pointAtArrow(hand) {
    const spot = missed(this.#arrow, this.chance);
    this.#move(hand, rayFrom(this.#resting(hand).position, spot));
  }

  #take(hand) {
    for (const each of HANDS) this.#move(each, this.#resting(each));
    if (this.me[hand].shape !== "open") this.#clench(hand, false);
    this.#pointAtArrow(hand);
    this.#clench(hand, true);
    this.me.wait(900);
    if (!this.sees.hands[hand] || TOOL.test(this.sees.hands[hand])) this.#clench(hand, false);
  }

  /** The outline at the arrow, and the part in the hand, are both in plain view. */
  #turnAsOutlined(hand) {
    const { frame, stance } = this.me;
    const { places, entities } = frame.situation.view;
    const outline = places.find(({ id }) => id === frame.step.toward.place).pose;
    const part = entities.find(({ holders }) => holders.some((holder) => holder.hand === hand)).pose;
    const { pose } = this.me[hand];
    const orientation = handTurning(pose, relativeTo(stance.pose, part), relativeTo(stance.pose, outline));
    this.#move(hand, { ...pose, orientation });
    this.me.wait(300);
  }

  #work(hand) {
    this.#pointAtArrow(hand);
    this.#tap(hand, "trigger");
    this.me.wait(600);
  }

  #bring(hand, isStretchingDown) {
    const [x, y, z] = missed(this.#arrow, this.chance);
    // "Or above one that is low down."
    const lowest = this.me.head.position[1] - (isStretchingDown ? 0.9 : 0.55);
    this.#move(hand, { ...this.me[hand].pose, position: [x, Math.max(y, lowest), z] }, 200);
    this.me.wait(100);
  }

  /** Watches where the arc lands, and tips the hand until that is a step short of the arrow. */
  #jump(hand) {
    for (const each of HANDS) this.#move(each, this.#resting(each));
    const { me } = this;
    const [feet, arrow] = [flat(me.head.position), flat(this.#arrow)];
    const wanted = distance(arrow, feet) - 0.5;
    const position = this.#resting(hand).position;
    // An arc that stopped short the last time has hit something, so it goes to one side.
    const aside = this.#wasJumpShort ? this.chance.between(-0.9, 0.9) : 0;
    const heading = yaw(headingAlong(subtract(stepToward(feet, arrow, wanted), flat(position))) + aside);
    const aim = (pitch) => ({ position, orientation: multiply(heading, aboutAxis([1, 0, 0], pitch)) });
    // At the grass first, clear of anything that a pinch would take.
    this.#move(hand, aim(0.9));
    me.set(hand, { shape: "pinch", stick: [0, -1] }, 600);
    for (let pitch = 0.6; pitch > -1.7; pitch -= 0.06) {
      this.#move(hand, aim(pitch));
      const { landing } = this.sees;
      const length = landing ? distance(flat(toLocal(me.stance.pose, landing)), feet) : 0;
      this.#wasJumpShort = length < wanted / 2;
      if (landing && length <= wanted) break;
    }
    me.set(hand, { shape: "open", stick: [0, 0] }, 400);
  }

  #walk(hand) {
    const { me } = this;
    const way = () => normalise(flat(subtract(this.#arrow, me.head.position)));
    const { hint } = this.sees;
    const from = this.#resting(hand);
    if (me[hand].source === "hand") {
      this.#move(hand, from);
      this.#clench(hand, true);
    }
    for (let ms = 0; ms < 3_000 && this.sees.hint === hint && this.#arrow; ms += 100) {
      const [x, , z] = rotate(way(), yaw(-headingOf(me.head.orientation)));
      if (me[hand].source === "hand") this.#move(hand, { ...from, position: add(from.position, scale(way(), 0.12)) });
      else me.left.stick = [x, z];
      me.wait(100);
    }
    me.left.stick = [0, 0];
    if (me[hand].source === "hand") this.#clench(hand, false);
  }

  #pinchTool(hand, toolHand) {
    const { me } = this;
    this.#move(toolHand, this.#resting(toolHand));
    const tool = missed(toWorld(me[toolHand].pose, PALM[toolHand].position), this.chance);
    const { orientation } = me[toolHand].pose;
    this.#move(hand, { position: subtract(tool, rotate(PALM[hand].position, orientation)), orientation });
    this.#tap(hand, "grip");
    this.#move(hand, this.#resting(hand));
  }

  /** The tool's hand is the one to raise, since the other must stay closed or do the touching. */
  #touchButton(words, toolHand) {
    const { me } = this;
    me.raiseWrist(toolHand);
    me.touch(
      toolHand === "left" ? "right" : "left",
      me.boards.dock.cells.find(({ text }) => text.startsWith(words)).text,
    );
    for (const hand of HANDS) this.#move(hand, this.#resting(hand));
  }
}
