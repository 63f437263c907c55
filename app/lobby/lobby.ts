import { TIMING_NAMES } from "../../modules/simulation/timing/names.ts";
import { ownName } from "../../peer/storage/keyring.ts";
import { hostKeyIn, newRoomCode, normaliseRoomCode, slipInCode } from "../../peer/transport/link.ts";
import { byId, element } from "../dom.ts";
import { isChosenRecording, readChosenRecording } from "../storage/files.ts";
import { readChosen } from "./chosen-files.ts";
import type { Chosen } from "./chosen-scene.ts";
import { offerFiles } from "./offer-files.ts";
import type { OfferedScene } from "./offered-scenes.ts";
import { isChosenKey, takeChosenKey } from "./own-key.ts";
import { listScenes } from "./scene-cards.ts";
import { offerRecordings, recordingRefusal } from "./stored-recordings.ts";
import { showStoredRooms } from "./stored-rooms.ts";
import { faultInName, modeNamed, rememberRecordedRoom, suggestName, type Visit } from "./visit.ts";

/** In the list of scenes, the one that was dropped. No scene has an empty name. */
const HELD = "";

const newRoom = (): Pick<Visit, "code" | "isHost"> => ({ code: newRoomCode(), isHost: true });

export function fileRefusal(error: unknown): string {
  const why = String(error instanceof Error ? error.message : error);
  return `That file was not opened:${why.includes("\n") ? "\n" : " "}${why.replace(/(?<![.?…])$/gm, ".")}`;
}

/** For each thing that can be wrong, the id of what it is said under. */
const FIELDS = {
  name: "name",
  code: "code-row",
  scene: "start-row",
  mode: "mode-row",
  timing: "advanced",
  file: "own-scene",
};

export interface Problem {
  about: keyof typeof FIELDS;
  text: string;
}

function showProblem(problem: Problem | undefined): void {
  const alert = byId("lobby-problem");
  for (const id of ["name", "code"]) byId(id).ariaInvalid = String(problem?.about === id);
  const field = byId(FIELDS[problem?.about ?? "name"]);
  (field.closest("[hidden]") ? byId("name") : field).after(alert);
  alert.textContent = problem?.text ?? "";
  if (problem) alert.scrollIntoView({ block: "center" });
}

/** A room to enter, or a recording to play. */
export type Destination = Visit | { recording: Uint8Array };

/** Shows the lobby, filled in with what is `known`, until the person chooses. After `cancel`, it never resolves. */
export function askInLobby(
  known: Partial<Visit> & { dropped?: Promise<Chosen[]> },
  offered: OfferedScene[],
  cancel: AbortSignal,
  problem?: Problem,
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
  const mode = element("mode", HTMLSelectElement);
  const invited = Boolean(known.code && !known.scene);

  name.value = known.name ?? "";
  code.value = invited ? (known.code ?? "") : "";
  mode.value = known.mode ?? "";
  name.placeholder ||= suggestName();
  listScenes(offered, known.scene);
  timing.replaceChildren(
    new Option("the scene's own", ""),
    ...TIMING_NAMES.map((value) => new Option(value, value, false, value === known.timing)),
  );
  element("advanced", HTMLDetailsElement).open = known.timing !== undefined;
  start.hidden = invited;
  firstVisit.hidden = invited;
  for (const id of ["own-scene", "stored", "recordings"]) byId(id).hidden = invited;
  byId("invited").hidden = !invited;
  byId("key-note").textContent = "";
  lobby.classList.toggle("invited", invited);
  lobby.hidden = false;
  name.focus({ preventScroll: true });
  // The code of the last slip that was pointed out. It may yet be a room's own name, so a second try goes ahead.
  let doubted = invited ? known.code : undefined;
  const slipIn = (typed: string | undefined): Problem | undefined => {
    const slip = typed && slipInCode(typed);
    return slip ? { about: "code", text: `${slip} Check it, or press Join if it is right.` } : undefined;
  };
  showProblem(problem ?? slipIn(doubted));

  const listening = new AbortController();
  const { signal } = listening;
  const close = (): void => {
    if (!signal.aborted) lobby.hidden = true;
    listening.abort();
  };
  cancel.addEventListener("abort", close, { signal });

  return new Promise((resolve) => {
    let held: Visit["describedScene"];
    const refuse = (about: "name" | "code", text: string): void => {
      showProblem({ about, text });
      byId(about).focus();
    };
    const givenName = (): string => name.value.trim() || name.placeholder;
    const choices = (): Partial<Visit> => ({ timing: timing.value || undefined, mode: modeNamed(mode.value) });
    const hasName = (): boolean => {
      const fault = faultInName(givenName());
      if (fault) refuse("name", fault);
      return !fault;
    };
    const enter = (room: Omit<Visit, "name">): void => {
      if (signal.aborted || !hasName()) return;
      if (!room.code) refuse("code", "Type the room's code, or paste the whole invitation.");
      else {
        close();
        resolve({ ...room, name: givenName() });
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
      // A link that names a code may name a room that is under way.
      const room = known.code ? { code: known.code, hostKey: known.hostKey } : newRoom();
      if (scene === HELD) enter({ ...newRoom(), describedScene: held, ...choices() });
      else enter({ ...room, scene, ...choices() });
    });
    on(firstVisit, "submit", () => enter({ ...newRoom(), scene: "archway", guided: true }));
    on(join, "submit", () => {
      const typed = normaliseRoomCode(code.value);
      const slip = typed === doubted ? undefined : slipIn(typed);
      doubted = typed;
      if (slip) refuse("code", slip.text);
      else
        enter({
          mode: known.mode,
          code: typed,
          hostKey: hostKeyIn(code.value) ?? (typed === known.code ? known.hostKey : undefined),
        });
    });
    on(name, "keydown", ({ key }) => key === "Enter" && (code.value ? join : start).requestSubmit());
    const play = (recording: Uint8Array): void => {
      if (signal.aborted) return;
      close();
      resolve({ recording });
    };
    const open = async (chosen: Chosen[] | Promise<Chosen[]>): Promise<void> => {
      let refusal = fileRefusal;
      try {
        const files = await chosen;
        const [first] = files;
        if (first && files.length === 1 && (await isChosenRecording(first.file))) {
          refusal = recordingRefusal;
          return play(await readChosenRecording(first.file));
        }
        if (first && files.length === 1 && (await isChosenKey(first.file))) {
          name.value = (await takeChosenKey(first.file)).name ?? name.value;
          return showProblem(undefined);
        }
        const room = await readChosen(files);
        if (room.describedScene && faultInName(givenName())) {
          // It waits in the list, so that it need not be dropped again.
          held = room.describedScene;
          listScenes([{ name: HELD, title: held.title }, ...offered], HELD);
          start.hidden = false;
        }
        enter({ ...newRoom(), ...choices(), ...room });
      } catch (error) {
        showProblem({ about: "file", text: refusal(error) });
      }
    };
    offerFiles(hasName, open, signal);
    offerRecordings(play, signal);
    if (known.dropped) void open(known.dropped);
    void showStoredRooms((stored) => enter({ code: stored })).then(([latest]) => {
      const remembered = ownName() ?? latest?.name;
      if (!remembered || name.value) return;
      name.value = remembered;
      if (document.activeElement === name) name.select();
    });
  });
}
