import { BUTTON_HEIGHT, GAP, MARGIN, spread, WIDTH } from "./menu-rows.ts";
import type { Cell, Ruler } from "./panel.ts";

const KEYS = ["1234567890", "qwertyuiop", "asdfghjkl'", "zxcvbnm,.?"];
const KEY_HEIGHT = 96;

/** Typing one line on the menu's board. */
export class Keyboard {
  #text = "";
  #isShifted = true;

  constructor(
    private readonly field: { label: string; send(text: string): boolean },
    private readonly close: () => void,
  ) {}

  cells(top: number, ruler: Ruler): Cell[] {
    const key = (letter: string) => {
      const text = this.#isShifted ? letter.toUpperCase() : letter;
      return { text, press: () => this.#write(this.#text + text) };
    };
    const rows = [
      ...KEYS.map((row) => [...row].map(key)),
      [
        { text: "Cancel", press: this.close },
        { text: "Shift", isOn: this.#isShifted, press: () => this.#write(this.#text, !this.#isShifted) },
        { text: "Space", press: () => this.#write(`${this.#text} `) },
        { text: "Delete", press: () => this.#write(this.#text.slice(0, -1)) },
        { text: "Send", press: () => this.field.send(this.#text) && this.close() },
      ],
    ];
    let shown = `${this.#text}|`;
    while (ruler.widthOf(shown) > WIDTH - 2 * MARGIN) shown = shown.slice(1);
    const keys = rows.flatMap((row, index) =>
      spread(row, top + 2 * (BUTTON_HEIGHT + GAP) + index * (KEY_HEIGHT + GAP)),
    );
    for (const { box } of keys) box[3] = KEY_HEIGHT;
    return [
      { kind: "heading", box: [MARGIN, top, WIDTH, BUTTON_HEIGHT], text: this.field.label },
      { kind: "field", box: [MARGIN, top + BUTTON_HEIGHT, WIDTH, BUTTON_HEIGHT], text: shown },
      ...keys,
    ];
  }

  #write(text: string, isShifted = false): void {
    this.#text = text;
    this.#isShifted = isShifted;
  }
}
