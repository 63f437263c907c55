import { isForTheGarden } from "./keyboard.ts";
import type { Pointer, ScreenInput } from "./screen-input.ts";

/** A press that moves less than `dragPixels` is a click or a tap. */
const MOUSE = { dragPixels: 5, radiansPerPixel: 0.004 };
const FINGER = { dragPixels: 12, radiansPerPixel: 0.005 };

const isFinger = ({ pointerType }: PointerEvent): boolean => pointerType !== "mouse";

/** The mouse and fingers on the garden: a click or a tap acts, and a drag looks around. M captures the mouse. */
export function listenToPointers(
  canvas: HTMLCanvasElement,
  input: ScreenInput,
  signal: AbortSignal,
  onCaptureRefused: () => void,
): void {
  const presses = new Map<number, { x: number; y: number; dragged: boolean }>();
  const isCaptured = (): boolean => document.pointerLockElement === canvas;

  function pointerAt({ clientX, clientY }: PointerEvent): Pointer {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    return { x: ((clientX - left) / width) * 2 - 1, y: 1 - ((clientY - top) / height) * 2 };
  }

  function down(event: PointerEvent): void {
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    input.byTouch = isFinger(event);
    if (isCaptured()) {
      if (event.button === 0) input.give("act");
      return;
    }
    input.cursor = input.byTouch ? undefined : pointerAt(event);
    presses.set(event.pointerId, { x: event.clientX, y: event.clientY, dragged: false });
    canvas.setPointerCapture(event.pointerId);
  }

  function move(event: PointerEvent): void {
    const { dragPixels, radiansPerPixel } = isFinger(event) ? FINGER : MOUSE;
    if (isCaptured()) {
      input.turn((event.movementX * radiansPerPixel) / 2, (event.movementY * radiansPerPixel) / 2);
      return;
    }
    if (!isFinger(event)) input.cursor = pointerAt(event);
    const { clientX: x, clientY: y } = event;
    const press = presses.get(event.pointerId);
    if (!press || (!press.dragged && Math.hypot(x - press.x, y - press.y) < dragPixels)) return;
    input.turn((x - press.x) * radiansPerPixel, (y - press.y) * radiansPerPixel);
    presses.set(event.pointerId, { x, y, dragged: true });
  }

  function up(event: PointerEvent): void {
    if (presses.get(event.pointerId)?.dragged === false && event.button === 0) {
      input.give(input.isMarking && input.byTouch ? "mark" : "act", pointerAt(event));
      input.isMarking = false;
    }
    presses.delete(event.pointerId);
  }

  async function toggleCapture(event: KeyboardEvent): Promise<void> {
    if (event.code !== "KeyM" || event.repeat || !isForTheGarden(event)) return;
    if (isCaptured()) document.exitPointerLock();
    else await canvas.requestPointerLock();
  }

  const loseCursor = (): void => {
    input.cursor = undefined;
  };
  const until = { signal };
  canvas.addEventListener("pointerdown", down, until);
  canvas.addEventListener("pointermove", move, until);
  canvas.addEventListener("pointerup", up, until);
  canvas.addEventListener("pointercancel", ({ pointerId }) => presses.delete(pointerId), until);
  canvas.addEventListener("pointerleave", loseCursor, until);
  document.addEventListener("pointerlockchange", loseCursor, until);
  // A click would otherwise focus the garden, and the next key would draw a focus ring round it.
  for (const name of ["contextmenu", "mousedown"])
    canvas.addEventListener(name, (event) => event.preventDefault(), until);
  window.addEventListener("keydown", (event) => toggleCapture(event).catch(onCaptureRefused), until);
}
