const DRAG_PIXELS = 5;
const LOOK_RADIANS_PER_PIXEL = 0.004;

/** By position on the keyboard, so that W A S D stay together on every layout. */
const HELD_KEYS = [
  "KeyW",
  "KeyA",
  "KeyS",
  "KeyD",
  "KeyR",
  "KeyF",
  "ArrowLeft",
  "ArrowRight",
  "ArrowUp",
  "ArrowDown",
] as const;
type HeldKey = (typeof HELD_KEYS)[number];

export type Command = "act" | "release-left" | "release-right" | "change-attachment";
const COMMAND_KEYS: Record<string, Command> = {
  Space: "act",
  KeyQ: "release-left",
  KeyE: "release-right",
  KeyT: "change-attachment",
};

/** From -1 to 1 across the view, with +y up. */
export type Pointer = { x: number; y: number };
const CENTRE: Pointer = { x: 0, y: 0 };

export interface Intent {
  /** Each from -1 to 1. */
  axes: { right: number; back: number; rise: number; turnLeft: number; lookUp: number };
  /** Radians since the last reading. */
  look: { left: number; up: number };
  pointer: Pointer;
  /** Each with where the pointer was when it was given, as it may have moved on before the next frame. */
  commands: { command: Command; pointer: Pointer }[];
}

/** Gathers DOM events between frames. The cursor aims; when the mouse is captured or away, the centre does. */
export class KeyboardAndMouse {
  readonly #down = new Set<string>();
  #look = { left: 0, up: 0 };
  #cursor: Pointer | undefined;
  #commands: Intent["commands"] = [];
  #press: { x: number; y: number; dragged: boolean } | undefined;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    signal: AbortSignal,
    private readonly onCaptureRefused: () => void,
  ) {
    const until = { signal };
    const cancelPress = (): void => {
      this.#press = undefined;
    };
    const loseCursor = (): void => {
      this.#cursor = undefined;
    };
    window.addEventListener("keydown", (event) => this.#keyDown(event), until);
    window.addEventListener("keyup", (event) => this.#down.delete(event.code), until);
    window.addEventListener("blur", () => this.#down.clear(), until);
    canvas.addEventListener("contextmenu", (event) => event.preventDefault(), until);
    canvas.addEventListener("pointerdown", (event) => this.#pointerDown(event), until);
    canvas.addEventListener("pointermove", (event) => this.#pointerMove(event), until);
    canvas.addEventListener("pointerup", (event) => this.#pointerUp(event), until);
    canvas.addEventListener("pointercancel", cancelPress, until);
    canvas.addEventListener("pointerleave", loseCursor, until);
  }

  get aimsAtCentre(): boolean {
    return this.#captured || !this.#cursor;
  }

  read(): Intent {
    const axis = (plus: HeldKey, minus: HeldKey): number =>
      Number(this.#down.has(plus)) - Number(this.#down.has(minus));
    const intent = {
      axes: {
        right: axis("KeyD", "KeyA"),
        back: axis("KeyS", "KeyW"),
        rise: axis("KeyR", "KeyF"),
        turnLeft: axis("ArrowLeft", "ArrowRight"),
        lookUp: axis("ArrowUp", "ArrowDown"),
      },
      look: this.#look,
      pointer: this.#pointer,
      commands: this.#commands,
    };
    this.#look = { left: 0, up: 0 };
    this.#commands = [];
    return intent;
  }

  get #captured(): boolean {
    return document.pointerLockElement === this.canvas;
  }

  get #pointer(): Pointer {
    return (this.#captured ? undefined : this.#cursor) ?? CENTRE;
  }

  #keyDown(event: KeyboardEvent): void {
    const { code, target } = event;
    if (
      event.ctrlKey ||
      event.metaKey ||
      event.altKey ||
      (target instanceof Element && target.closest("input, dialog"))
    )
      return;
    if (code === "Space" && target instanceof Element && target.matches("button, summary")) return;
    const command = COMMAND_KEYS[code];
    if (HELD_KEYS.some((key) => key === code)) this.#down.add(code);
    else if (!command && code !== "KeyM") return;
    event.preventDefault();
    if (event.repeat) return;
    if (command) this.#commands.push({ command, pointer: this.#pointer });
    if (code === "KeyM") this.#toggleCapture().catch(this.onCaptureRefused);
  }

  async #toggleCapture(): Promise<void> {
    if (this.#captured) document.exitPointerLock();
    else await this.canvas.requestPointerLock();
  }

  #pointerDown(event: PointerEvent): void {
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    if (this.#captured) {
      if (event.button === 0) this.#commands.push({ command: "act", pointer: CENTRE });
      return;
    }
    this.#pointerMove(event);
    this.#press = { x: event.clientX, y: event.clientY, dragged: false };
    this.canvas.setPointerCapture(event.pointerId);
  }

  #pointerMove({ clientX: x, clientY: y, movementX, movementY }: PointerEvent): void {
    if (this.#captured) {
      this.#turn(movementX / 2, movementY / 2);
      return;
    }
    const box = this.canvas.getBoundingClientRect();
    this.#cursor = { x: ((x - box.left) / box.width) * 2 - 1, y: 1 - ((y - box.top) / box.height) * 2 };
    const press = this.#press;
    if (!press || (!press.dragged && Math.hypot(x - press.x, y - press.y) < DRAG_PIXELS)) return;
    this.#turn(x - press.x, y - press.y);
    this.#press = { x, y, dragged: true };
  }

  #pointerUp({ button }: PointerEvent): void {
    if (this.#press?.dragged === false && button === 0) this.#commands.push({ command: "act", pointer: this.#pointer });
    this.#press = undefined;
  }

  #turn(rightPixels: number, downPixels: number): void {
    this.#look.left -= rightPixels * LOOK_RADIANS_PER_PIXEL;
    this.#look.up -= downPixels * LOOK_RADIANS_PER_PIXEL;
  }
}
