import { make, setText } from "../dom.ts";
import type { Item } from "../menu/menu.ts";

const SVG = "http://www.w3.org/2000/svg";

type ItemOf<Type extends Item["type"]> = Extract<Item, { type: Type }>;

/** Elements that last while their item is drawn again and again, and so keep the focus and what was typed. */
export interface Row<Shown> {
  element: HTMLElement;
  show(shown: Shown): void;
}

/** `item` gives the latest that was shown. `close` closes the menu. */
type RowMaker<Kind extends Item> = (item: () => Kind, close: () => void) => Row<Kind>;

let controlsMade = 0;

function labelled<Kind extends { type: string; label: string }>(
  control: HTMLElement,
  show: (item: Kind) => void,
  element: HTMLElement = make("div"),
): Row<Kind> {
  control.id = `menu-control-${++controlsMade}`;
  const label = make("label", { htmlFor: control.id });
  element.prepend(label, control);
  return {
    element,
    show(item) {
      setText(label, item.label);
      show(item);
    },
  };
}

const MAKERS: { [Type in Item["type"]]: RowMaker<ItemOf<Type>> } = {
  note() {
    const element = make("p");
    return { element, show: ({ text }) => setText(element, text) };
  },

  button(item, close) {
    const element = make("button", { type: "button" });
    element.onclick = () => {
      const pressed = item();
      if (pressed.closes) close();
      pressed.press();
    };
    return { element, show: ({ label }) => setText(element, label) };
  },

  toggle(item) {
    const box = make("input", { type: "checkbox", onchange: () => item().set(box.checked) });
    return labelled(box, ({ on }) => {
      box.checked = on;
    });
  },

  choice(item) {
    const select = make("select", { onchange: () => item().set(select.value) });
    let listed = "";
    return labelled(select, ({ options, value }) => {
      const wanted = JSON.stringify(options);
      if (wanted !== listed) select.replaceChildren(...options.map((one) => new Option(one.label, one.value)));
      listed = wanted;
      if (select.value !== value) select.value = value;
    });
  },

  level(item) {
    const slider = make("input", { type: "range", min: "0", max: "100", step: "5" });
    slider.oninput = () => item().set(slider.valueAsNumber / 100);
    return labelled(slider, ({ value }) => {
      slider.valueAsNumber = value * 100;
    });
  },

  text(item) {
    const field = make("input", { autocomplete: "off", enterKeyHint: "send" });
    const form = make("form");
    form.append(make("button", { textContent: "Send" }));
    form.onsubmit = (event) => {
      event.preventDefault();
      if (item().send(field.value)) field.value = "";
    };
    return labelled(field, () => {}, form);
  },

  plot() {
    const [element, name, words] = [make("div"), make("span"), make("strong")];
    const picture = document.createElementNS(SVG, "svg");
    const line = document.createElementNS(SVG, "polyline");
    picture.setAttribute("viewBox", "0 -0.08 1 1.16");
    picture.setAttribute("preserveAspectRatio", "none");
    picture.ariaHidden = "true";
    picture.append(line);
    element.append(name, " ", picture, words);
    return {
      element,
      show({ label, values, reading }) {
        setText(name, label);
        setText(words, reading);
        const across = Math.max(1, values.length - 1);
        line.setAttribute("points", values.map((value, index) => `${index / across},${1 - value}`).join(" "));
      },
    };
  },
};

/** A row for items of the same type as `first`. */
export function rowFor(first: Item, close: () => void): Row<Item> {
  let latest = first;
  const { element, show } = (MAKERS[first.type] as RowMaker<Item>)(() => latest, close);
  element.className = `row ${first.type}`;
  return {
    element,
    show(item) {
      latest = item;
      show(item);
    },
  };
}

/** Keeps the children of `parent` in step with a list. The nth thing of each kind keeps its row. */
export function rowList<Thing>(
  parent: HTMLElement,
  kindOf: (thing: Thing) => string,
  makeRow: (thing: Thing) => Row<Thing>,
): (things: Thing[]) => void {
  let rows = new Map<string, Row<Thing>>();
  return (things) => {
    const kept = new Map<string, Row<Thing>>();
    const counts = new Map<string, number>();
    for (const thing of things) {
      const kind = kindOf(thing);
      counts.set(kind, (counts.get(kind) ?? 0) + 1);
      const key = `${kind} ${counts.get(kind)}`;
      const row = rows.get(key) ?? makeRow(thing);
      row.show(thing);
      kept.set(key, row);
    }
    for (const [key, { element }] of rows) if (!kept.has(key)) element.remove();
    for (const [index, { element }] of [...kept.values()].entries()) {
      if (parent.children[index] !== element) parent.insertBefore(element, parent.children[index] ?? null);
    }
    rows = kept;
  };
}
