import { make } from "../dom.ts";

export const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

function button(textContent: string, className: string, onclick: () => void): HTMLButtonElement {
  return make("button", { type: "button", textContent, className, onclick });
}

export interface StoredItem {
  title: string;
  /** What follows the title. */
  beside: (Node | string)[];
  facts: string;
  /** The first is the usual one. */
  actions: [label: string, act: () => void][];
  remove(): void;
}

/** One row of a list of what this browser keeps. Removing asks first. */
export function storedItem({ title, beside, facts, actions, remove }: StoredItem): HTMLElement {
  const heading = make("p", { className: "stored-title" });
  heading.append(make("strong", { textContent: title }), ...beside);
  const detail = make("small", { textContent: facts });
  const buttons = make("div", { className: "buttons" });
  const item = make("li");
  item.append(heading, detail, buttons);

  const offer = (): void => {
    Object.assign(detail, { textContent: facts, className: "" });
    buttons.replaceChildren(
      ...actions.map(([label, act], index) => button(label, index === 0 ? "" : "quiet", act)),
      button("Remove", "quiet", ask),
    );
  };
  const ask = (): void => {
    Object.assign(detail, { textContent: "This may be the only copy. Remove it?", className: "problem" });
    const keep = button("Keep", "quiet", () => {
      offer();
      buttons.querySelector("button")?.focus();
    });
    // Keep comes where Remove was, so that a double click removes nothing.
    buttons.replaceChildren(button("Remove for good", "danger", remove), keep);
    keep.focus();
  };
  offer();
  return item;
}
