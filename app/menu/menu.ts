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
/** A participant is not shown the conditions, and cannot change them or start again. */
export const STUDY_TITLES = ["Study", "Mend", "People", "Chat", "Comfort"] as const;
export type PageTitle = (typeof PAGE_TITLES | typeof STUDY_TITLES)[number] | "Replay";

/** What the menu offers, whichever way it is shown. Each feature adds its own sections to a page. */
export class Menu {
  /** The page that is showing. Undefined while the menu is closed. */
  page: PageTitle | undefined;
  #question: { page: PageTitle | undefined; section: Section } | undefined;
  readonly #sources: { page: PageTitle; sections(): Section[] }[] = [];

  constructor(readonly titles: readonly PageTitle[] = PAGE_TITLES) {}

  /** `sections` is asked again several times a second while its page shows. */
  add(page: PageTitle, sections: () => Section[]): void {
    this.#sources.push({ page, sections });
  }

  /** Takes the place of the open page until it is answered, or the page is left. */
  confirm(question: string, label: string, act: () => void, refusal = "Stay here"): void {
    const answer = (then?: () => void) => (): void => {
      this.#question = undefined;
      then?.();
    };
    // The safe answer comes first, where a second press of the same button would land.
    const items: Item[] = [
      { type: "note", text: question },
      { type: "button", label: refusal, press: answer() },
      { type: "button", label, press: answer(act), closes: true },
    ];
    this.#question = { page: this.page, section: { items } };
  }

  sectionsOf(title: PageTitle): Section[] {
    if (this.#question?.page === title) return [this.#question.section];
    this.#question = undefined;
    return this.#sources.filter(({ page }) => page === title).flatMap(({ sections }) => sections());
  }

  toggle(): void {
    this.#question = undefined;
    this.page = this.page ? undefined : this.titles[0];
  }
}
