import { limits } from "../../peer/limits.ts";
import { newRoomCode, normaliseRoomCode } from "../../peer/transport/link.ts";
import { builtInScenes } from "../../scenes/index.ts";
import { element, make } from "../dom.ts";
import type { Visit } from "./visit.ts";

/** Shows the lobby, filled in with what is `known`, until the person starts or joins a room. */
export function askInLobby(known: Partial<Visit>, problem = ""): Promise<Visit> {
  const lobby = element("lobby", HTMLElement);
  const name = element("name", HTMLInputElement);
  const code = element("code", HTMLInputElement);
  const start = element("start", HTMLFormElement);
  const join = element("join", HTMLFormElement);
  const alert = element("lobby-problem", HTMLElement);
  const invited = Boolean(known.code && !known.scene);

  name.maxLength = limits.nameLength;
  name.value = known.name ?? "";
  code.value = invited ? (known.code ?? "") : "";
  alert.textContent = problem;
  listScenes(known.scene);
  start.hidden = invited;
  lobby.hidden = false;
  name.focus();

  return new Promise((resolve) => {
    const refuse = (field: HTMLInputElement, why: string): void => {
      alert.textContent = why;
      field.focus();
    };
    const enter = (event: Event, room: Omit<Visit, "name">): void => {
      event.preventDefault();
      if (!name.value.trim()) refuse(name, "Give a name, so that the others know who you are.");
      else if (!room.code) refuse(code, "Type the room's code, or paste the whole invitation.");
      else {
        lobby.hidden = true;
        resolve({ ...room, name: name.value.trim() });
      }
    };
    start.addEventListener("submit", (event) =>
      enter(event, { code: known.code ?? newRoomCode(), scene: String(new FormData(start).get("scene")) }),
    );
    join.addEventListener("submit", (event) => enter(event, { code: normaliseRoomCode(code.value) }));
    name.addEventListener("keydown", ({ key }) => {
      if (key === "Enter") (code.value ? join : start).requestSubmit();
    });
  });
}

function listScenes(wanted: string | undefined): void {
  for (const [index, { name, title }] of [...builtInScenes.values()].entries()) {
    const label = make("label", { className: "scene" });
    label.append(
      make("input", { type: "radio", name: "scene", value: name, checked: index === 0 || name === wanted }),
      ` ${title}`,
    );
    element("scenes", HTMLElement).append(label);
  }
}
