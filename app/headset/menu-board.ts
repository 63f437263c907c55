import type { Menu, PageTitle } from "../menu/menu.ts";
import { Keyboard } from "./keyboard.ts";
import {
  BUTTON_HEIGHT,
  type CellRow,
  type Handlers,
  heightOf,
  MARGIN,
  MENU_SIZE,
  rowsOf,
  spread,
  WIDTH,
} from "./menu-rows.ts";
import type { Cell, Ruler } from "./panel.ts";

const BODY_TOP = MARGIN + BUTTON_HEIGHT + 20;
const FOOT_TOP = MENU_SIZE.pixels[1] - MARGIN - BUTTON_HEIGHT;
const PAGER_WIDTH = 200;

/** Splits rows into as many sheets as they need, and sets each at its height. A heading stays with its first row. */
function sheetsOf(rows: CellRow[]): Cell[][] {
  const sheets: Cell[][] = [[]];
  let top = BODY_TOP;
  for (const [index, row] of rows.entries()) {
    const next = row[0]?.kind === "heading" ? rows[index + 1] : undefined;
    if (top + heightOf(row) + (next ? heightOf(next) : 0) > FOOT_TOP - 10) {
      sheets.push([]);
      top = BODY_TOP;
    }
    for (const cell of row) cell.box[1] += top;
    sheets.at(-1)?.push(...row);
    top += Math.max(heightOf(row) - top, row[0]?.kind === "button" ? BUTTON_HEIGHT + 4 : 0);
  }
  return sheets;
}

/** Lays the menu out for a board: tabs, one sheet of the open page or a keyboard, and a way to the other sheets. */
export class MenuBoard {
  #page: PageTitle | undefined;
  #sheet = 0;
  #keyboard: Keyboard | undefined;
  readonly #handlers: Handlers = {
    close: () => this.#open(undefined),
    type: (item) => {
      this.#keyboard = new Keyboard(item, () => {
        this.#keyboard = undefined;
      });
    },
  };

  constructor(
    private readonly menu: Menu,
    private readonly ruler: Ruler,
  ) {}

  /** None while the menu is closed. */
  cells(): Cell[] {
    const { page } = this.menu;
    if (page !== this.#page) this.#open(page);
    if (!page) return [];
    const tabs = this.menu.titles.map((title) => ({
      text: title,
      isOn: title === page,
      press: () => this.#open(title),
    }));
    const body = this.#keyboard?.cells(BODY_TOP, this.ruler) ?? this.#sheetOf(page);
    return [...spread([...tabs, { text: "Close", press: this.#handlers.close }], MARGIN), ...body];
  }

  #open(page: PageTitle | undefined): void {
    this.menu.page = this.#page = page;
    this.#sheet = 0;
    this.#keyboard = undefined;
  }

  #sheetOf(page: PageTitle): Cell[] {
    const sheets = sheetsOf(this.menu.sectionsOf(page).flatMap((each) => rowsOf(each, this.ruler, this.#handlers)));
    const sheet = Math.min(this.#sheet, sheets.length - 1);
    const pager = (text: string, left: number, to: number): Cell[] => {
      const press = (): void => {
        this.#sheet = to;
      };
      return sheets[to] ? [{ kind: "button", box: [left, FOOT_TOP, PAGER_WIDTH, BUTTON_HEIGHT], text, press }] : [];
    };
    const count: Cell = {
      kind: "text",
      box: [MARGIN + WIDTH / 2 - 50, FOOT_TOP, PAGER_WIDTH, BUTTON_HEIGHT],
      text: `${sheet + 1} of ${sheets.length}`,
    };
    return [
      ...(sheets[sheet] ?? []),
      ...pager("Back", MARGIN, sheet - 1),
      ...(sheets.length > 1 ? [count] : []),
      ...pager("More", MARGIN + WIDTH - PAGER_WIDTH, sheet + 1),
    ];
  }
}
