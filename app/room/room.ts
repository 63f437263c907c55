import { createNanoEvents } from "nanoevents";
import { reportAway } from "../../bindings/three/away.ts";
import { RoomFileError } from "../../peer/log/room-file.ts";
import { newRoomCode } from "../../peer/transport/link.ts";
import { startFlat } from "../flat/flat.ts";
import { openGraphics } from "../graphics.ts";
import { Chat } from "../guide/chat.ts";
import { Messages } from "../guide/messages.ts";
import { heldBy } from "../guide/situation.ts";
import { startHeadset } from "../headset/start-headset.ts";
import type { Device } from "../input/device.ts";
import { Stance } from "../input/stance.ts";
import { Lesson } from "../lesson/lesson.ts";
import { offeredScenes } from "../lobby/offered-scenes.ts";
import type { Visit } from "../lobby/visit.ts";
import { Menu, STUDY_TITLES } from "../menu/menu.ts";
import { Settings } from "../menu/settings.ts";
import { startSound } from "../sound/sound.ts";
import { Voices } from "../sound/voices.ts";
import { requestPersistentStorage } from "../storage/persistence.ts";
import { followHosts } from "./follow-hosts.ts";
import { followSceneFile } from "./follow-scene-file.ts";
import { Guide } from "./guide.ts";
import { type Connection, join } from "./join.ts";
import { keepPreview } from "./keep-preview.ts";
import { HostingPage } from "./pages/hosting-page.ts";
import { hasEnded } from "./pages/leaving.ts";
import { addPages } from "./pages/pages.ts";
import { RecordingController } from "./recording-controller.ts";
import type { RoomSession } from "./session.ts";
import { takeStart } from "./start.ts";
import { watchCompany } from "./watch-company.ts";

interface Site {
  /** Also puts it in the address bar. */
  invitation(hostKey: string | undefined): string;
  signalling: string;
  moveTo(visit: Visit): void;
  leave(): void;
  onEntered?(session: RoomSession): void;
}

/** Stays in the room until `signal`. Resolves once in, or to why the visit's file is refused. */
export async function enterRoom(
  visit: Visit,
  { invitation, signalling, moveTo, leave, onEntered }: Site,
  signal: AbortSignal,
): Promise<RoomFileError | undefined> {
  const [graphics, offered] = await Promise.all([openGraphics(), offeredScenes]);
  let connection: Connection | undefined;
  try {
    connection = await join(visit, signalling, signal);
  } catch (error) {
    if (error instanceof RoomFileError) return error;
    throw error;
  }
  if (!connection || signal.aborted) return undefined;
  const { peer, helpers, team } = connection;
  const { stage, picture } = graphics;
  const messages = new Messages();
  const settings = new Settings();
  const voices = new Voices({ ...connection, stage, network: visit.study?.network }, settings, signal);
  const lesson = visit.mode && new Lesson(visit.mode, visit, messages);
  helpers.lesson = lesson;
  const session: RoomSession = {
    ...connection,
    ...graphics,
    visit,
    invitation: invitation(peer.access.hostKey),
    lesson,
    stance: new Stance(),
    messages,
    settings,
    menu: new Menu(visit.study && STUDY_TITLES),
    chat: new Chat(peer, messages, (id) => voices.hidden.has(id)),
    voices,
    recordings: new RecordingController(peer, messages, visit.code),
    startAgain: (scene, mode = visit.mode) =>
      moveTo({
        ...((hasEnded(peer) && team.moveOn(scene ?? "")) || {
          code: newRoomCode(),
          isHost: Boolean(peer.access.hostKey),
        }),
        name: visit.name,
        scene,
        timing: visit.timing,
        mode,
        draft: scene ? undefined : visit.draft,
        describedScene: scene ? undefined : peer.scene,
        isServed: visit.isServed || visit.scene !== undefined,
        helpers: helpers.count,
      }),
    leave,
    events: createNanoEvents(),
    signal,
  };
  team.onMove = (next) =>
    hasEnded(peer) && !signal.aborted && moveTo({ ...next, name: visit.name, helpers: helpers.count });
  peer.on("access", () => {
    session.invitation = invitation(peer.access.hostKey);
  });
  followHosts(session);
  peer.on("notice", (notice) => messages.notice(notice));
  reportAway(peer, stage.element.renderer.xr, signal);
  window.joinery = session;
  signal.addEventListener("abort", () => {
    window.joinery = undefined;
    picture.clear();
  });
  stage.run(signal);

  const sceneFile = followSceneFile(session, visit.study ? [] : offered);
  const network = addPages(session, offered);
  if (visit.guided) helpers.add({ follows: true });
  for (let count = helpers.count; count < (visit.helpers ?? 0); count++) helpers.add();
  const devices = { flat: startFlat(session), headset: startHeadset(session) };
  const hosting = visit.study ? undefined : new HostingPage(session);
  session.menu.add("People", () => hosting?.door() ?? []);
  startSound(session, (person) => hosting?.itemsFor(person) ?? []);
  session.menu.add("People", () => hosting?.rest() ?? []);
  onEntered?.(session);
  watchCompany(session, network, sceneFile);
  keepStorageOnceUsed(session);
  keepPreview(session);
  if (peer.scene) play(session, devices);
  else {
    const stopWaiting = peer.on("scene", () => {
      stopWaiting();
      queueMicrotask(() => play(session, devices));
    });
  }
  return undefined;
}

/** Each frame makes one pass: the device acts on the peer, then the peer's view is drawn, sounded and put into words. */
function play(session: RoomSession, devices: Record<"flat" | "headset", Device>): void {
  const { peer, stage, stance, picture, visit, messages, settings, events } = session;
  const guide = new Guide(peer, messages, settings, visit, session.lesson);
  const settleAtStart = takeStart(peer, stance);

  stage.onFrame((time) => {
    stage.adaptsQuality = settings.values.adaptsQuality;
    peer.filtersPerception = settings.values.perceptionFilter;
    if (!stage.inHeadset) settleAtStart(time.elapsedMs);
    const frame = guide.frame(devices[stage.inHeadset ? "headset" : "flat"], time);
    if (!frame) return;

    stage.viewFrom(stance.pose, frame.cues.eyes);
    session.scenery.show(frame.situation.scene);
    const { speaking, hidden } = session.voices;
    picture.draw(frame, {
      ...{ speaking, hidden },
      lift: stance.lift,
      showsGhosts: settings.values.ghost,
      inHeadset: stage.inHeadset,
      detailedAvatars: stage.governor.quality.detailedAvatars,
      said: session.chat.fresh,
      hasUnreadChat: session.chat.unread > 0,
    });
    events.emit("frame", frame);
  });
}

/** Asks the browser to keep its storage once this person has something to lose, and is free to answer a prompt. */
function keepStorageOnceUsed({
  events,
  stage,
  recordings,
}: Pick<RoomSession, "events" | "stage" | "recordings">): void {
  let hasWorked = false;
  const stop = events.on("frame", ({ situation }) => {
    const isHolding = heldBy(situation).length > 0;
    hasWorked ||= isHolding || recordings.isRecording;
    if (!hasWorked || isHolding || stage.inHeadset) return;
    stop();
    void requestPersistentStorage();
  });
}
