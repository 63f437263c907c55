import { HANDS } from "../../peer/types.ts";
import { byId, element, setText } from "../dom.ts";
import type { Instructions } from "../guide/instructions.ts";
import type { Status } from "../guide/status.ts";
import { LET_GO_KEYS } from "../input/screen/controls.ts";
import type { Lesson } from "../lesson/lesson.ts";
import type { Menu } from "../menu/menu.ts";
import type { SessionEvents } from "../session-events.ts";

const SIDES = { left: "Left", right: "Right" };

export function showStatus({
  title,
  step,
  hint,
  instructions,
  time,
  count,
  score,
  progress,
  message,
  hands,
  attachment,
}: Status): void {
  byId("task").hidden = false;
  byId("waiting").hidden = true;
  setText(byId("title"), title);
  setText(byId("step"), step);
  setText(byId("hint"), hint ?? "");
  showInstructions(instructions);
  setText(byId("count"), count);
  setText(byId("score"), score);
  setText(byId("time"), time);
  Object.assign(element("progress", HTMLProgressElement), {
    max: progress.total || 1,
    value: progress.done,
    hidden: progress.total === 0,
  });
  setText(byId("message"), message?.text ?? "");
  byId("message").className = message?.tone ?? "";
  for (const hand of HANDS) {
    const thing = hands[hand];
    const keys = `${thing === attachment ? "T changes, " : ""}${LET_GO_KEYS[hand]} lets go`;
    setText(byId(`${hand}-hand`), thing ? `${SIDES[hand]}: ${thing} (${keys})` : "");
  }
}

function showInstructions({ text = "", warning = "", picture }: Partial<Instructions> = {}): void {
  byId("instructions").hidden = !text && !warning && !picture;
  setText(byId("instruction"), text);
  setText(byId("caution"), warning && `Warning: ${warning}`);
  const canvas = element("illustration", HTMLCanvasElement);
  canvas.hidden = !picture;
  if (!picture || canvas.dataset.hash === picture.hash) return;
  canvas.dataset.hash = picture.hash;
  Object.assign(canvas, { width: picture.bitmap.width, height: picture.bitmap.height });
  canvas.getContext("2d")?.drawImage(picture.bitmap, 0, 0);
}

function showFinish({ verdict = "", credits, time, score }: Status, isBuilding: boolean): void {
  setText(byId("finish-heading"), verdict);
  setText(byId("finish-score"), score);
  setText(byId("build-again"), isBuilding ? "Build it again" : "Try again");
  setText(byId("finish-time"), time);
  setText(byId("finish-team"), credits);
}

export interface TaskPanelContext {
  startAgain(): void;
  lesson: Lesson | undefined;
  menu: Menu;
  events: SessionEvents;
  signal: AbortSignal;
}

/** The step to do, what the hands hold, the latest message, and the finish. */
export function startTaskPanel({ startAgain, lesson, menu, events, signal }: TaskPanelContext): void {
  const finish = byId("finish");
  let shown = "";
  let lastVerdict: string | undefined;
  const dismiss = (): void => {
    finish.hidden = true;
  };
  byId("build-again").addEventListener("click", () => startAgain(), { signal });
  byId("stay-here").addEventListener("click", dismiss, { signal });
  byId("show-again").addEventListener("click", () => lesson?.showAgain(), { signal });
  const showResults = (): void => {
    dismiss();
    menu.page = "Room";
  };
  byId("see-results").addEventListener("click", showResults, { signal });

  events.on("frame", ({ status, situation }) => {
    const wanted = JSON.stringify(status);
    if (wanted === shown) return;
    shown = wanted;
    showStatus(status);
    const isLesson = lesson && situation.view.places.length > 0;
    byId("show-again").hidden = !isLesson || lesson.mode === "test" || status.isFinished;
    byId("see-results").hidden = !isLesson;
    if (status.verdict) showFinish(status, !situation.scene.challenge);
    if (status.verdict !== lastVerdict) finish.hidden = !status.verdict;
    lastVerdict = status.verdict;
  });
  signal.addEventListener("abort", clearStatus);
}

export function clearStatus(): void {
  for (const id of ["task", "finish", "show-again", "see-results"]) byId(id).hidden = true;
  for (const id of ["message", "left-hand", "right-hand"]) setText(byId(id), "");
}
