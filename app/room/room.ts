import { createNanoEvents } from "nanoevents";
import type { Peer } from "../../assembly/api.ts";
import { reportAway } from "../../bindings/three/away.ts";
import { RoomFileError } from "../../peer/log/room-file.ts";
import { flat } from "../../peer/math.ts";
import { newRoomCode } from "../../peer/transport/link.ts";
import { startFlat } from "../flat/flat.ts";
import { openGraphics } from "../graphics.ts";
import { Chat } from "../guide/chat.ts";
import { type Message, Messages } from "../guide/messages.ts";
import { guided, nextStep } from "../guide/next-step.ts";
import { heldBy, situationOf } from "../guide/situation.ts";
import { statusOf } from "../guide/status.ts";
import { startHeadset } from "../headset/start-headset.ts";
import type { Device } from "../input/device.ts";
import { Stance } from "../input/stance.ts";
import { offeredScenes } from "../lobby/offered-scenes.ts";
import type { Visit } from "../lobby/visit.ts";
import { Menu } from "../menu/menu.ts";
import { Settings } from "../menu/settings.ts";
import { startSound } from "../sound/sound.ts";
import { Voices } from "../sound/voices.ts";
import { requestPersistentStorage } from "../storage/persistence.ts";
import { type Connection, join } from "./join.ts";
import { addPages } from "./pages/pages.ts";
import { RecordingController } from "./recording-controller.ts";
import type { RoomSession } from "./session.ts";
import { watchCompany } from "./watch-company.ts";

/** Stays in the room until `signal`. Resolves once in, or to why the visit's file is refused. */
export async function enterRoom(
  visit: Visit,
  { invitation, signalling, moveTo }: { invitation: string; signalling: string; moveTo(visit: Visit): void },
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
  const { peer } = connection;
  const { stage, picture } = graphics;
  const messages = new Messages();
  const settings = new Settings();
  const voices = new Voices(connection, settings, signal);
  const session: RoomSession = {
    ...connection,
    ...graphics,
    visit,
    invitation,
    stance: new Stance(),
    messages,
    settings,
    menu: new Menu(),
    chat: new Chat(peer, messages, (id) => voices.hidden.has(id)),
    voices,
    recordings: new RecordingController(peer, messages, visit.code),
    startAgain: (scene) =>
      moveTo({
        code: newRoomCode(),
        name: visit.name,
        scene,
        timing: visit.timing,
        describedScene: scene ? undefined : peer.scene,
      }),
    events: createNanoEvents(),
    signal,
  };
  peer.on("notice", (notice) => messages.notice(notice));
  reportAway(peer, stage.element.renderer.xr, signal);
  window.joinery = session;
  signal.addEventListener("abort", () => {
    window.joinery = undefined;
    picture.clear();
  });
  stage.run(signal);

  const network = addPages(session, offered);
  if (visit.guided) session.helpers.add({ follows: true });
  const devices = { flat: startFlat(session), headset: startHeadset(session) };
  startSound(session);
  watchCompany(session, network);
  keepStorageOnceUsed(session);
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
  stance.spot = flat(peer.body.head.position);
  stage.onFrame((elapsedMs, timeMs) => {
    peer.filtersPerception = settings.values.perceptionFilter;
    const before = situationOf(peer);
    const cues = before && devices[stage.inHeadset ? "headset" : "flat"].update(before, elapsedMs);
    const situation = situationOf(peer);
    if (!cues || !situation) return;
    const step = visit.guided ? guided(nextStep(situation), situation) : nextStep(situation);
    const hint = settings.values.hints && step.deed ? cues.howTo[step.deed] : undefined;
    const status = statusOf(situation, {
      code: visit.code,
      step: step.text,
      hint,
      message: messages.current ?? modelProgress(peer),
    });
    const frame = { situation, step, status, cues, elapsedMs, timeMs };
    stage.viewFrom(stance.pose, cues.eyes);
    session.fitGarden(situation.scene.radius);
    const { speaking, hidden } = session.voices;
    picture.draw(frame, {
      lift: stance.lift,
      showsGhosts: settings.values.ghost,
      speaking,
      hidden,
      said: session.chat.fresh,
    });
    events.emit("frame", frame);
  });
}

/** In steps of this many per cent, as a screen reader says each change. */
const STEP = 5;

/** How much of the scene's models has come from the others, while some has not. */
function modelProgress(peer: Peer): Message | undefined {
  const all = [...(peer.scene?.models.values() ?? [])];
  if (all.every(({ bytes }) => bytes)) return undefined;
  if (peer.status().links.length === 0)
    return { text: "Some parts are drawn as boxes, until someone comes who has their models.", tone: "news" };
  const total = all.reduce((sum, { byteLength }) => sum + byteLength, 0);
  const received = all.reduce((sum, { receivedBytes }) => sum + receivedBytes, 0);
  const percent = STEP * Math.floor((100 * received) / total / STEP);
  return { text: `Getting the models from the others: ${percent}%. You can start without them.`, tone: "news" };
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
