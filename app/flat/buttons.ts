/** Acts as the finger lands. A second finger makes no click, so this works while another holds the stick. */
export function onPress(button: HTMLElement, signal: AbortSignal, press: () => void): void {
  button.addEventListener("pointerdown", press, { signal });
  // Only a click by keyboard or by assistive technology has no count.
  button.addEventListener("click", ({ detail }) => detail === 0 && press(), { signal });
}

/** Reports a button going down and coming up, by pointer or by keyboard. */
export function onHold(button: HTMLElement, signal: AbortSignal, set: (isDown: boolean) => void): void {
  const until = { signal };
  const hold = (isDown: boolean): void => {
    button.classList.toggle("held", isDown);
    set(isDown);
  };
  const press = ({ pointerId }: PointerEvent): void => {
    button.setPointerCapture(pointerId);
    hold(true);
  };
  button.addEventListener("pointerdown", press, until);
  button.addEventListener("keydown", ({ key }) => [" ", "Enter"].includes(key) && hold(true), until);
  for (const name of ["lostpointercapture", "keyup", "blur"]) button.addEventListener(name, () => hold(false), until);
  button.addEventListener("contextmenu", (event) => event.preventDefault(), until);
  signal.addEventListener("abort", () => hold(false));
}
