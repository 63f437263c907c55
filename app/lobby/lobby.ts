import { TIMING_NAMES } from "../../modules/simulation/timing/names.ts";
import { newRoomCode, normaliseRoomCode } from "../../peer/transport/link.ts";
import { byId, element, make } from "../dom.ts";
import { readChosen } from "./chosen-files.ts";
import type { Chosen } from "./chosen-scene.ts";
import { offerFiles } from "./offer-files.ts";
import type { OfferedScene } from "./offered-scenes.ts";
import { offerRecordings } from "./stored-recordings.ts";
import { showStoredRooms } from "./stored-rooms.ts";
import { faultInName, rememberRecordedRoom, type Visit } from "./visit.ts";

/** In the list of scenes, the one that was dropped. No scene has an empty name. */
const HELD = "";

export function fileRefusal(error: unknown): string {
  const why = String(error instanceof Error ? error.message : error);
  return `That file was not opened:${why.includes("\n") ? "\n" : " "}${why.replace(/(?<![.?…])$/gm, ".")}`;
}

/** A room to enter, or a recording to play. */
export type Destination = Visit | { recording: Uint8Array };

/** Shows the lobby, filled in with what is `known`, until the person chooses. After `cancel`, it never resolves. */
export function askInLobby(
  known: Partial<Visit>,
  offered: OfferedScene[],
  cancel: AbortSignal,
  problem = "",
): Promise<Destination> {
  if (cancel.aborted) return new Promise(() => {});
  // Coming here ends a recording for good: it is listed below, and does not go on in the next room.
  rememberRecordedRoom(undefined);
  const lobby = byId("lobby");
  const name = element("name", HTMLInputElement);
  const code = element("code", HTMLInputElement);
  const start = element("start", HTMLFormElement);
  const firstVisit = element("first-visit", HTMLFormElement);
  const join = element("join", HTMLFormElement);
  const timing = element("timing", HTMLSelectElement);
  const alert = byId("lobby-problem");
  const invited = Boolean(known.code && !known.scene);

  name.value = known.name ?? "";
  code.value = invited ? (known.code ?? "") : "";
  alert.textContent = problem;
  listScenes(offered, known.scene);
  timing.replaceChildren(
    new Option("the scene's own", ""),
    ...TIMING_NAMES.map((value) => new Option(value, value, false, value === known.timing)),
  );
  element("advanced", HTMLDetailsElement).open = known.timing !== undefined;
  start.hidden = invited;
  firstVisit.hidden = invited;
  for (const id of ["own-scene", "stored", "recordings"]) byId(id).hidden = invited;
  lobby.hidden = false;
  name.focus();

  const listening = new AbortController();
  const { signal } = listening;
  const close = (): void => {
    if (!signal.aborted) lobby.hidden = true;
    listening.abort();
  };
  cancel.addEventListener("abort", close, { signal });

  return new Promise((resolve) => {
    let held: Visit["describedScene"];
    const refuse = (field: HTMLElement, why: string): void => {
      alert.textContent = why;
      field.focus();
    };
    const chosenTiming = (): string | undefined => timing.value || undefined;
    const hasName = (): boolean => {
      const fault = faultInName(name.value.trim());
      if (fault) refuse(name, fault);
      return !fault;
    };
    const enter = (room: Omit<Visit, "name">): void => {
      if (signal.aborted || !hasName()) return;
      if (!room.code) refuse(code, "Type the room's code, or paste the whole invitation.");
      else {
        close();
        resolve({ ...room, name: name.value.trim() });
      }
    };
    const on = <Type extends keyof HTMLElementEventMap>(
      target: HTMLElement,
      type: Type,
      listener: (event: HTMLElementEventMap[Type]) => void,
    ): void => target.addEventListener(type, listener, { signal });

    for (const form of [firstVisit, start, join]) on(form, "submit", (event) => event.preventDefault());
    on(start, "submit", () => {
      const scene = String(new FormData(start).get("scene"));
      if (scene === HELD) enter({ code: newRoomCode(), describedScene: held, timing: chosenTiming() });
      else enter({ code: known.code ?? newRoomCode(), scene, timing: chosenTiming() });
    });
    on(firstVisit, "submit", () => enter({ code: newRoomCode(), scene: "archway", guided: true }));
    on(join, "submit", () => enter({ code: normaliseRoomCode(code.value) }));
    on(name, "keydown", ({ key }) => key === "Enter" && (code.value ? join : start).requestSubmit());
    const open = async (chosen: Chosen[] | Promise<Chosen[]>): Promise<void> => {
      try {
        const room = await readChosen(await chosen);
        if (room.describedScene && faultInName(name.value.trim())) {
          // It waits in the list, so that it need not be dropped again.
          held = room.describedScene;
          listScenes([{ name: HELD, title: held.title }, ...offered], HELD);
          start.hidden = false;
        }
        enter({ code: newRoomCode(), timing: chosenTiming(), ...room });
      } catch (error) {
        alert.textContent = fileRefusal(error);
        alert.scrollIntoView({ block: "nearest" });
      }
    };
    offerFiles(hasName, open, signal);
    offerRecordings((recording) => {
      if (signal.aborted) return;
      close();
      resolve({ recording });
    }, signal);
    void showStoredRooms((stored) => enter({ code: stored })).then(([latest]) => {
      if (!latest || name.value) return;
      name.value = latest.name;
      if (document.activeElement === name) name.select();
    });
  });
}

function listScenes(offered: OfferedScene[], wanted: string | undefined): void {
  const scenes = byId("scenes");
  for (const old of scenes.querySelectorAll("label")) old.remove();
  for (const [index, { name, title }] of offered.entries()) {
    const label = make("label", { className: "scene" });
    label.append(
      make("input", { type: "radio", name: "scene", value: name, checked: index === 0 || name === wanted }),
      ` ${title}`,
    );
    scenes.append(label);
  }
}
