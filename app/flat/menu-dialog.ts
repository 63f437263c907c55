import { byId, element, make, setText } from "../dom.ts";
import type { Stage } from "../drawing/stage.ts";
import type { Item, Menu, PageTitle, Section } from "../menu/menu.ts";
import type { SessionEvents } from "../session-events.ts";
import { type Row, rowFor, rowList } from "./menu-rows.ts";

function sectionRow(close: () => void): Row<Section> {
  const [section, title, body] = [make("div"), make("h2"), make("div", { className: "rows" })];
  const showItems = rowList<Item>(
    body,
    ({ type }) => type,
    (item) => rowFor(item, close),
  );
  section.role = "group";
  section.append(title, body);
  return {
    element: section,
    show({ heading, items }) {
      title.hidden = !heading;
      setText(title, heading ?? "");
      section.ariaLabel = heading ?? null;
      showItems(items);
    },
  };
}

export interface MenuDialogContext {
  menu: Menu;
  stage: Stage;
  events: SessionEvents;
  signal: AbortSignal;
}

/** Draws the session's menu. It is not modal: the garden can be played beside it. */
export function startMenuDialog({ menu, stage, events, signal }: MenuDialogContext): void {
  const dialog = element("menu", HTMLDialogElement);
  const [opener, tabList, page] = [byId("open-menu"), byId("menu-tabs"), byId("menu-page")];
  const until = { signal };
  const tabs = new Map(
    menu.titles.map((title) => {
      const tab = make("button", { type: "button", role: "tab", id: `tab-${title}`, textContent: title });
      tab.setAttribute("aria-controls", page.id);
      tab.addEventListener("click", () => turnTo(title), until);
      return [title, tab];
    }),
  );
  const showSections = rowList<Section>(
    byId("menu-sections"),
    () => "section",
    () => sectionRow(() => turnTo(undefined)),
  );
  let shown: PageTitle | undefined;

  function draw(): void {
    const title = stage.inHeadset || signal.aborted ? undefined : menu.page;
    if (title !== shown) {
      for (const [name, tab] of tabs) {
        tab.ariaSelected = String(name === title);
        tab.tabIndex = name === title ? 0 : -1;
        tab.autofocus = name === title;
      }
      page.setAttribute("aria-labelledby", `tab-${title ?? menu.titles[0]}`);
      page.scrollTop = 0;
      dialog.dataset.page = title ?? "";
      opener.ariaExpanded = String(title !== undefined);
      if (title) dialog.show();
      else dialog.close();
      showSections([]);
      shown = title;
    }
    if (title) showSections(menu.sectionsOf(title));
  }

  function turnTo(title: PageTitle | undefined): void {
    menu.page = title;
    draw();
  }

  function moveAlongTabs(event: KeyboardEvent): void {
    const at = shown ? menu.titles.indexOf(shown) : 0;
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    const title = to === undefined ? undefined : menu.titles.at(to % menu.titles.length);
    if (!title) return;
    event.preventDefault();
    turnTo(title);
    tabs.get(title)?.focus();
  }

  const toggle = (): void => {
    menu.toggle();
    draw();
  };
  // A page of plots has nothing else to focus, and must still scroll by keyboard.
  page.tabIndex = 0;
  tabList.replaceChildren(...tabs.values());
  tabList.addEventListener("keydown", moveAlongTabs, until);
  opener.addEventListener("click", toggle, until);
  byId("close-menu").addEventListener("click", () => turnTo(undefined), until);
  window.addEventListener("keydown", ({ key }) => key === "Escape" && shown && turnTo(undefined), until);
  // A checkbox's click comes before its change, and drawing then would undo it.
  dialog.addEventListener("click", ({ target }) => target instanceof HTMLButtonElement && draw(), until);
  for (const name of ["change", "submit"]) dialog.addEventListener(name, draw, until);
  events.on("company", draw);
  signal.addEventListener("abort", () => {
    draw();
    tabList.replaceChildren();
  });
}
