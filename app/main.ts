import { TIMING_NAMES } from "../modules/simulation/timing/names.ts";
import { invitationLink, newRoomCode, normaliseRoomCode, parseLink, type RoomLink } from "../peer/transport/link.ts";

import { byId, element } from "./dom.ts";
import type { Chosen } from "./lobby/chosen-scene.ts";
import { askInLobby, type Destination, fileRefusal, type Problem } from "./lobby/lobby.ts";
import { onDrop } from "./lobby/offer-files.ts";
import { offeredScenes } from "./lobby/offered-scenes.ts";
import { recordingRefusal } from "./lobby/stored-recordings.ts";
import { faultInName, lastVisit, MOVING_ROOM, modeNamed, rememberVisit, type Visit } from "./lobby/visit.ts";
import { adviseReload } from "./retry.ts";
import { signallingAddress } from "./signalling-address.ts";

const room = byId("room");
const waiting = byId("waiting");
/** Ends what the page is showing: the lobby, a session in a room, or a recording. */
let showing = new AbortController();
/** Undefined for a recording, which no address names. */
let shownCode: string | undefined = "";

interface Arrival {
  /** Why the last way in failed. */
  refusal?: string;
  chosen?: Visit;
  /** Files that were dropped on a room or a recording, for the lobby to open. */
  dropped?: Promise<Chosen[]>;
}

async function chooseVisit(
  { code, hostKey, scene, timing, name }: RoomLink,
  signal: AbortSignal,
  { refusal, dropped }: Arrival,
): Promise<Destination> {
  const last = lastVisit();
  const scenes = await offeredScenes;
  const noSuchScene =
    scene && !scenes.some((each) => each.name === scene) && `There is no scene called "${scene}". Choose one of these.`;
  const noSuchTiming =
    scene &&
    timing &&
    !TIMING_NAMES.some((known) => known === timing) &&
    `There is no timing policy called "${timing}". Choose one under Advanced.`;
  const modeName = new URLSearchParams(location.search).get("mode");
  const mode = modeNamed(modeName);
  const noSuchMode = modeName && !mode && `There is no mode called "${modeName}". Choose one here.`;
  const faults = {
    file: refusal,
    scene: noSuchScene,
    mode: noSuchMode,
    timing: noSuchTiming,
    name: name && faultInName(name),
  };
  const [problem] = Object.entries(faults).flatMap(([about, text]) => (text ? [{ about, text } as Problem] : []));
  if (!problem && name && (code || scene))
    return { name, hostKey, scene, timing: scene && timing, mode, code: code ?? newRoomCode() };
  if (!problem && last && last.code === code && !scene) return { ...last, hostKey };
  return askInLobby({ code, hostKey, scene, timing, mode, name: name ?? last?.name, dropped }, scenes, signal, problem);
}

function showLoading(): void {
  waiting.textContent = "Loading the garden…";
  waiting.hidden = false;
  room.hidden = false;
}

async function showRecording(file: Uint8Array, signal: AbortSignal): Promise<void> {
  shownCode = undefined;
  // So that Back leads to the lobby.
  history.pushState(null, "", location.pathname + location.search);
  showLoading();
  const { playRecording } = await import("./replay/replay.ts").catch(adviseReload);
  const refused = await playRecording(file, () => history.back(), signal);
  if (refused && !signal.aborted) followAddress({ refusal: recordingRefusal(refused) });
}

async function visitAddress(signal: AbortSignal, arrival: Arrival): Promise<void> {
  const { chosen } = arrival;
  const link = parseLink(location.href);
  shownCode = link.code ?? "";
  if (link.code && new URLSearchParams(location.search).has("participant")) {
    showLoading();
    const { takePart } = await import("./experiment/take-part.ts").catch(adviseReload);
    if (!signal.aborted) takePart(link.code, signallingAddress(), signal, showFailure);
    return;
  }
  const visit = chosen ?? (await chooseVisit(link, signal, arrival));
  if (signal.aborted) return;
  onDrop((dropped) => goToLobby({ dropped }), signal);
  if ("recording" in visit) return showRecording(visit.recording, signal);
  shownCode = visit.code;
  rememberVisit(visit);
  // People copy the address bar, so it must be an invitation, without this person's name.
  const invitation = invitationLink(location.href, visit.code, visit.hostKey);
  // Back leads to the plain lobby, but not to a link that would only enter the room again.
  history[!chosen && (link.code || link.scene) ? "replaceState" : "pushState"](null, "", invitation);
  const lobby = invitation.slice(0, invitation.indexOf("#"));
  element("leave", HTMLAnchorElement).href = lobby;

  showLoading();
  const { enterRoom } = await import("./room/room.ts").catch(adviseReload);
  if (signal.aborted) return;
  const refused = await enterRoom(
    visit,
    {
      invitation: (hostKey) => {
        const link = invitationLink(invitation, visit.code, hostKey);
        if (!signal.aborted && link !== location.href) history.replaceState(null, "", link);
        return link;
      },
      signalling: signallingAddress(),
      moveTo: (chosen) => followAddress({ chosen }),
      leave: () => goToLobby(),
    },
    signal,
  );
  if (!refused || signal.aborted) return;
  history.replaceState(null, "", lobby);
  followAddress({ refusal: fileRefusal(refused) });
}

/** Shows what the address bar names, or the chosen room, in place of whatever was showing. */
function followAddress(arrival: Arrival = {}): void {
  showing.abort(arrival.chosen && MOVING_ROOM);
  showing = new AbortController();
  room.hidden = true;
  visitAddress(showing.signal, arrival).catch(showFailure);
}

function showFailure(error: unknown): void {
  room.hidden = false;
  waiting.hidden = false;
  waiting.textContent = `Joinery could not start: ${error instanceof Error ? error.message : error}`;
  console.error(error);
}

function goToLobby(arrival?: Arrival): void {
  history.pushState(null, "", location.pathname);
  followAddress(arrival);
}

element("leave", HTMLAnchorElement).addEventListener("click", (event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  goToLobby();
});
// Back, Forward, and a link pasted over this one, which differs only in its fragment and so loads nothing.
window.addEventListener("popstate", () => normaliseRoomCode(location.hash) !== shownCode && followAddress());
window.addEventListener("pagehide", () => showing.abort());
// A page brought back from the browser's cache has left its room.
window.addEventListener("pageshow", ({ persisted }) => persisted && followAddress());
followAddress();
