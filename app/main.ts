import { limits } from "../peer/limits.ts";
import { invitationLink, newRoomCode, normaliseRoomCode, parseLink, type RoomLink } from "../peer/transport/link.ts";
import { builtInScenes } from "../scenes/index.ts";
import { element } from "./dom.ts";
import { askInLobby } from "./lobby/lobby.ts";
import { lastVisit, rememberVisit, type Visit } from "./lobby/visit.ts";

async function chooseVisit({ code, scene, name: typed }: RoomLink): Promise<Visit> {
  const last = lastVisit();
  const name = typed?.slice(0, limits.nameLength);
  if (scene && !builtInScenes.has(scene)) {
    return askInLobby({ code, scene, name }, `There is no scene called "${scene}". Choose one of these.`);
  }
  if (name && (code || scene)) return { name, scene, code: code ?? newRoomCode() };
  if (last && last.code === code && !scene) return last;
  return askInLobby({ code, scene, name: name ?? last?.name });
}

async function main(): Promise<void> {
  const link = parseLink(location.href);
  let code = link.code ?? "";
  // A link pasted over this one differs only in its fragment, which loads nothing by itself.
  window.addEventListener("hashchange", () => {
    if (normaliseRoomCode(location.hash) !== code) location.reload();
  });
  const visit = await chooseVisit(link);
  code = visit.code;
  rememberVisit(visit);
  // People copy the address bar, so it must be an invitation, without this person's name.
  const invitation = invitationLink(location.href, visit.code);
  history.replaceState(null, "", invitation);

  element("room", HTMLElement).hidden = false;
  const { enterRoom } = await import("./room/room.ts");
  await enterRoom(visit, { invitation, signalling: link.signalling });
}

main().catch((error: unknown) => {
  element("room", HTMLElement).hidden = false;
  const waiting = element("waiting", HTMLElement);
  waiting.hidden = false;
  waiting.textContent = `Joinery could not start: ${error instanceof Error ? error.message : error}`;
  console.error(error);
});
