export type Command = "act" | "mark" | "release-left" | "release-right" | "change-attachment" | "turn-part";

/** What lasts for as long as a key or a button is down. */
export type Hold =
  | "forward"
  | "back"
  | "left"
  | "right"
  | "rise"
  | "sink"
  | "turn-left"
  | "turn-right"
  | "look-up"
  | "look-down"
  | "point";

/** From -1 to 1 across the view, with +y up. */
export type Pointer = { x: number; y: number };
const CENTRE: Pointer = { x: 0, y: 0 };

export interface Intent {
  /** Each from -1 to 1. */
  axes: { right: number; back: number; rise: number; turnLeft: number; lookUp: number };
  /** Radians since the last reading. */
  look: { left: number; up: number };
  /** A finger hovers over nothing, so a touch screen has none unless it is pointing. */
  pointer: Pointer | undefined;
  isPointing: boolean;
  /** Each with where the pointer was when it was given, as it may have moved on before the next frame. */
  commands: { command: Command; pointer: Pointer }[];
}

/** Gathers what the keyboard, the mouse and the touch screen ask for between frames. */
export class ScreenInput {
  /** Whichever last acted on the garden decides the layout and the wording. */
  byTouch = false;
  /** Without one, the centre of the view aims. */
  cursor: Pointer | undefined;
  stick: Pointer = CENTRE;
  /** The next tap marks its spot, and does nothing else. */
  isMarking = false;
  readonly #held = new Set<Hold>();
  #look = { left: 0, up: 0 };
  #commands: Intent["commands"] = [];

  give(command: Command, pointer = this.cursor ?? CENTRE): void {
    this.#commands.push({ command, pointer });
  }

  hold(hold: Hold, isDown: boolean): void {
    if (isDown) this.#held.add(hold);
    else this.#held.delete(hold);
  }

  releaseAll(): void {
    this.#held.clear();
    this.stick = CENTRE;
  }

  turn(rightRadians: number, downRadians: number): void {
    this.#look.left -= rightRadians;
    this.#look.up -= downRadians;
  }

  read(): Intent {
    const axis = (plus: Hold, minus: Hold): number => Number(this.#held.has(plus)) - Number(this.#held.has(minus));
    const isPointing = this.#held.has("point");
    const intent = {
      axes: {
        right: axis("right", "left") || this.stick.x,
        back: axis("back", "forward") || -this.stick.y,
        rise: axis("rise", "sink"),
        turnLeft: axis("turn-left", "turn-right"),
        lookUp: axis("look-up", "look-down"),
      },
      look: this.#look,
      pointer: this.byTouch && !isPointing ? undefined : (this.cursor ?? CENTRE),
      isPointing,
      commands: this.#commands,
    };
    this.#look = { left: 0, up: 0 };
    this.#commands = [];
    return intent;
  }
}
