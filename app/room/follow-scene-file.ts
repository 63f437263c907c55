import { byId } from "../dom.ts";
import type { Warning } from "../guide/company.ts";
import { type OfferedScene, servedScenes } from "../lobby/offered-scenes.ts";
import type { RoomSession } from "./session.ts";

const POLL_MS = 2_000;
const MISTAKES_SHOWN = 5;
const CHANGED = "The scene's file has changed. This room keeps the scene that it began with.";

/** For whoever started the room from a file that the server was given: says when it changes, or has mistakes. */
export function followSceneFile(
  { peer, visit, menu, startAgain, signal }: Pick<RoomSession, "peer" | "visit" | "menu" | "startAgain" | "signal">,
  offered: OfferedScene[],
): { warnings: Warning[] } {
  const news = { warnings: [] as Warning[] };
  const name = visit.scene ?? (visit.isServed ? visit.describedScene?.name : undefined);
  if (!offered.some((scene) => scene.name === name && !scene.isBuiltIn)) return news;
  const button = byId("take-change");
  let begunWith: string | undefined;
  const poll = async (): Promise<void> => {
    // The room's panel already says when the server cannot be reached.
    const { hash, mistakes = [] } = (await servedScenes().catch(() => [])).find((scene) => scene.name === name) ?? {};
    if (signal.aborted || !hash || !peer.scene) return;
    // Another timing policy makes another scene of the same file.
    begunWith ??= visit.timing ? hash : peer.scene.hash;
    button.hidden = mistakes.length > 0 || hash === begunWith;
    const texts = button.hidden ? mistakes.slice(0, MISTAKES_SHOWN) : [CHANGED];
    news.warnings = texts.map((text) => ({ text, urgent: false, inHeadset: true }));
  };
  const press = (): void => startAgain(name);
  button.addEventListener("click", press, { signal });
  menu.add("Room", () =>
    button.hidden ? [] : [{ items: [{ type: "button", label: "Start again with the changed file", press }] }],
  );
  const timer = setInterval(poll, POLL_MS);
  signal.addEventListener("abort", () => {
    clearInterval(timer);
    button.hidden = true;
  });
  return news;
}
