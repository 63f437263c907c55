import { clamp } from "../../peer/math.ts";
import type { Item, Section } from "../menu/menu.ts";
import type { Cell, PanelSize, Ruler } from "./panel.ts";

export const MENU_SIZE: PanelSize = { metres: 1.25, pixels: [1200, 960] };
export const MARGIN = 30;
export const WIDTH = MENU_SIZE.pixels[0] - 2 * MARGIN;
export const BUTTON_HEIGHT = 64;
export const GAP = 10;
const LINE_HEIGHT = 44;
const PLOT_HEIGHT = 84;
/** Where a control starts, to the right of its label. */
const COLUMN = 590;
const LABEL_WIDTH = COLUMN - MARGIN - GAP;
const CONTROL_WIDTH = MARGIN + WIDTH - COLUMN;
const LEVEL_STEPS = 20;

/** Its cells are placed from its own top. */
export type CellRow = Cell[];
type Button = Pick<Cell, "text" | "isOn" | "press">;

export interface Handlers {
  close(): void;
  type(item: Extract<Item, { type: "text" }>): void;
}

export const heightOf = (row: CellRow): number => Math.max(...row.map(({ box: [, y, , height] }) => y + height));

const label = (text: string, top = 0, height = BUTTON_HEIGHT): Cell => ({
  kind: "text",
  box: [MARGIN, top, LABEL_WIDTH, height],
  text,
});

/** Sets buttons side by side from `left`, in as many rows as they need. */
function flow(buttons: Button[], left: number, ruler: Ruler): CellRow[] {
  const rows: CellRow[] = [];
  let x = Number.POSITIVE_INFINITY;
  for (const button of buttons) {
    const width = clamp(ruler.widthOf(button.text) + 80, 170, MARGIN + WIDTH - left);
    if (x + width > MARGIN + WIDTH) {
      rows.push([]);
      x = left;
    }
    rows.at(-1)?.push({ ...button, kind: "button", box: [x, 0, width, BUTTON_HEIGHT - GAP / 2] });
    x += width + GAP;
  }
  return rows;
}

/** Beside their label if they fit there, and otherwise under it. */
function labelled(text: string, buttons: Button[], ruler: Ruler): CellRow[] {
  const [beside = [], ...more] = flow(buttons, COLUMN, ruler);
  return more.length === 0 ? [[label(text), ...beside]] : [[label(text)], ...flow(buttons, MARGIN, ruler)];
}

function rowsOfItem(item: Exclude<Item, { type: "button" }>, ruler: Ruler, handlers: Handlers): CellRow[] {
  const control = (cell: Omit<Cell, "box">, height = BUTTON_HEIGHT - GAP / 2): Cell => ({
    ...cell,
    box: [COLUMN, 0, CONTROL_WIDTH, height],
  });
  switch (item.type) {
    case "note":
      return ruler.wrap(item.text, WIDTH).map((text) => [{ kind: "text", box: [MARGIN, 0, WIDTH, LINE_HEIGHT], text }]);
    case "toggle":
      return labelled(
        item.label,
        [{ text: item.on ? "On" : "Off", isOn: item.on, press: () => item.set(!item.on) }],
        ruler,
      );
    case "choice": {
      const buttons = item.options.map(({ value, label: text }) => ({
        text,
        isOn: value === item.value,
        press: () => item.set(value),
      }));
      return labelled(item.label, buttons, ruler);
    }
    case "level": {
      const press = (across: number) => item.set(Math.round(clamp(across, 0, 1) * LEVEL_STEPS) / LEVEL_STEPS);
      const text = `${Math.round(item.value * 100)}%`;
      return [[label(item.label), control({ kind: "level", text, values: [item.value], press })]];
    }
    case "text":
      return [[label(item.label), control({ kind: "field", text: "Type…", press: () => handlers.type(item) })]];
    case "plot": {
      const half = PLOT_HEIGHT / 2;
      const plot = control({ kind: "plot", text: "", values: item.values }, PLOT_HEIGHT - GAP / 2);
      return [[label(item.label, 0, half), { ...label(item.reading, half - 6, half + 6), kind: "reading" }, plot]];
    }
  }
}

export function rowsOf({ heading, items }: Section, ruler: Ruler, handlers: Handlers): CellRow[] {
  const rows: CellRow[] = heading ? [[{ kind: "heading", box: [MARGIN, 14, WIDTH, 50], text: heading }]] : [];
  let buttons: Button[] = [];
  for (const item of items) {
    if (item.type === "button") {
      const press = (): void => {
        if (item.closes) handlers.close();
        item.press();
      };
      buttons.push({ text: item.label, press });
      continue;
    }
    rows.push(...flow(buttons, MARGIN, ruler), ...rowsOfItem(item, ruler, handlers));
    buttons = [];
  }
  return [...rows, ...flow(buttons, MARGIN, ruler)];
}

/** Shares a row's whole width among buttons. */
export function spread(buttons: Button[], top: number): Cell[] {
  const pitch = (WIDTH + GAP) / buttons.length;
  return buttons.map((button, index) => ({
    ...button,
    kind: "button",
    box: [MARGIN + index * pitch, top, pitch - GAP, BUTTON_HEIGHT],
  }));
}
