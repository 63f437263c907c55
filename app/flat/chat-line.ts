import { byId, element, make, setText } from "../dom.ts";
import type { Chat, Line } from "../guide/chat.ts";
import { isForTheGarden } from "../input/screen/keyboard.ts";
import type { Menu } from "../menu/menu.ts";
import type { SessionEvents } from "../session-events.ts";

const LINES_IN_VIEW = 4;

export interface ChatLineContext {
  chat: Chat;
  menu: Menu;
  events: SessionEvents;
  signal: AbortSignal;
}

/** The last few seconds' chat, and a line to type in, which brings up all the rest. */
export function startChatLine({ chat, menu, events, signal }: ChatLineContext): void {
  const [log, form, field] = [byId("said"), byId("say"), element("saying", HTMLInputElement)];
  const opener = byId("open-chat");
  const until = { signal };
  const shown = new Map<Line, HTMLElement>();

  // Lines are added one by one, so that a screen reader says each once.
  function show(): void {
    if (!form.hidden) chat.markRead();
    const { unread } = chat;
    setText(opener, unread > 0 && !signal.aborted ? `Chat (${unread})` : "Chat");
    opener.classList.toggle("unread", unread > 0 && !signal.aborted);
    const recent = form.hidden ? chat.fresh.slice(-LINES_IN_VIEW) : chat.lines;
    const lines = menu.page === "Chat" || signal.aborted ? [] : recent;
    for (const [line, row] of shown) {
      if (lines.includes(line)) continue;
      row.remove();
      shown.delete(line);
    }
    for (const [index, line] of lines.entries()) {
      if (shown.has(line)) continue;
      const row = make("p", { className: "panel" });
      row.append(make("strong", { textContent: `${line.name}:` }), ` ${line.text}`);
      log.insertBefore(row, log.children[index] ?? null);
      shown.set(line, row);
      log.scrollTop = log.scrollHeight;
    }
  }

  function setOpen(isOpen: boolean): void {
    form.hidden = !isOpen;
    if (isOpen) field.focus();
    else field.blur();
    show();
  }

  function keyDown(event: KeyboardEvent): void {
    if (event.key === "Escape") setOpen(false);
    if (event.key !== "Enter" || event.repeat || !isForTheGarden(event)) return;
    event.preventDefault();
    setOpen(true);
  }

  function send(event: SubmitEvent): void {
    event.preventDefault();
    if (field.value.trim() && !chat.send(field.value)) return;
    field.value = "";
    setOpen(false);
  }

  window.addEventListener("keydown", keyDown, until);
  opener.addEventListener("click", () => setOpen(Boolean(form.hidden)), until);
  form.addEventListener("submit", send, until);
  events.on("company", show);
  signal.addEventListener("abort", () => {
    field.value = "";
    setOpen(false);
  });
}
