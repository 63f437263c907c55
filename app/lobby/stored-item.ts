import { limits } from "../../peer/limits.ts";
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
  picture?: HTMLElement;
  rename?(title: string): void;
  /** The first is the usual one. */
  actions: [label: string, act: () => void][];
  remove(): void;
}

/** One row of a list of what this browser keeps. Removing asks first. */
export function storedItem({ title, beside, facts, picture, actions, rename, remove }: StoredItem): HTMLElement {
  const heading = make("p", { className: "stored-title" });
  heading.append(make("strong", { textContent: title }), ...beside);
  const detail = make("small", { textContent: facts });
  const buttons = make("div", { className: "buttons" });
  const item = make("li");
  item.append(...(picture ? [picture] : []), heading, detail, buttons);

  const offer = (): void => {
    Object.assign(detail, { textContent: facts, className: "" });
    buttons.replaceChildren(
      ...actions.map(([label, act], index) => button(label, index === 0 ? "" : "quiet", act)),
      ...(rename ? [button("Rename", "quiet", () => askName(rename))] : []),
      button("Remove", "quiet", ask),
    );
  };
  const askName = (keep: (title: string) => void): void => {
    const field = make("input", { value: title, ariaLabel: "The room's name", maxLength: limits.nameLength });
    const form = make("form");
    form.append(field, make("button", { textContent: "Keep this name" }));
    form.onsubmit = (event) => {
      event.preventDefault();
      keep(field.value.trim());
    };
    buttons.replaceChildren(form);
    field.select();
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
