/** One row of a menu. The flat dialog and the headset's board each draw every kind. */
export type Item =
  | { type: "note"; text: string }
  /** With `closes`, the menu gets out of the way of what the button does. */
  | { type: "button"; label: string; press(): void; closes?: boolean }
  | { type: "toggle"; label: string; on: boolean; set(on: boolean): void }
  | {
      type: "choice";
      label: string;
      options: { value: string; label: string }[];
      value: string;
      set(value: string): void;
    }
  /** From 0 to 1. */
  | { type: "level"; label: string; value: number; set(value: number): void }
  /** `send` returns whether the text was taken, and so can be cleared. */
  | { type: "text"; label: string; send(text: string): boolean }
  /** `values` are oldest first, from 0 at the foot of the plot to 1 at its top. `reading` says the newest in words. */
  | { type: "plot"; label: string; values: number[]; reading: string };

export interface Section {
  heading?: string;
  items: Item[];
}

export const PAGE_TITLES = ["Room", "Mend", "People", "Chat", "Comfort", "Network"] as const;
export type PageTitle = (typeof PAGE_TITLES)[number] | "Replay";

/** What the menu offers, whichever way it is shown. Each feature adds its own sections to a page. */
export class Menu {
  /** The page that is showing. Undefined while the menu is closed. */
  page: PageTitle | undefined;
  readonly #sources: { page: PageTitle; sections(): Section[] }[] = [];

  constructor(readonly titles: readonly PageTitle[] = PAGE_TITLES) {}

  /** `sections` is asked again several times a second while its page shows. */
  add(page: PageTitle, sections: () => Section[]): void {
    this.#sources.push({ page, sections });
  }

  sectionsOf(title: PageTitle): Section[] {
    return this.#sources.filter(({ page }) => page === title).flatMap(({ sections }) => sections());
  }

  toggle(): void {
    this.page = this.page ? undefined : this.titles[0];
  }
}
