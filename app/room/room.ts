import type { Peer } from "../../peer/api.ts";
import { flat } from "../../peer/pose.ts";
import { RoomFileError } from "../../peer/room-file.ts";
import { type Company, Lookout, type Warning } from "../guide/company.ts";
import { Messages } from "../guide/messages.ts";
import { nextStep } from "../guide/next-step.ts";
import type { Situation } from "../guide/situation.ts";
import { statusOf } from "../guide/status.ts";
import { Desktop } from "../input/desktop/desktop.ts";
import { KeyboardAndMouse } from "../input/desktop/keyboard-and-mouse.ts";
import { Headset } from "../input/headset/headset.ts";
import { Stance } from "../input/stance.ts";
import { type Visit, willReloadForget } from "../lobby/visit.ts";
import { download } from "../storage/files.ts";
import type { RoomStore } from "../storage/room-store.ts";
import { reportAway } from "./away.ts";
import { join, type Membership } from "./join.ts";
import { Panels } from "./panels.ts";
import type { Stage } from "./stage.ts";
import { openVenue, type Venue } from "./venue.ts";

const SURVEY_MS = 250;

/** One stay in a room. Everything that it starts is stopped by `signal`. */
interface Stay extends Membership, Venue {
  visit: Visit;
  stance: Stance;
  panels: Panels;
  messages: Messages;
  signal: AbortSignal;
}

/** Stays in the room until `signal`. Resolves once in, or to why the visit's file is refused. */
export async function enterRoom(
  visit: Visit,
  links: { invitation: string; signalling: string },
  signal: AbortSignal,
): Promise<RoomFileError | undefined> {
  const venue = await openVenue();
  let membership: Membership | undefined;
  try {
    membership = await join(visit, links.signalling, signal);
  } catch (error) {
    if (error instanceof RoomFileError) return error;
    throw error;
  }
  if (!membership || signal.aborted) return undefined;
  const { peer } = membership;
  const { stage } = venue;
  const messages = new Messages();
  const panels = new Panels(visit.code, links.invitation, signal, {
    copied: (copied) =>
      copied ? messages.say("invitation copied", "news") : messages.say("copy the selected link by hand"),
    save: () => peer.scene && download(peer.save(), peer.scene.name),
  });
  const stay: Stay = { ...membership, ...venue, visit, stance: new Stance(), panels, messages, signal };
  peer.on("notice", (notice) => messages.notice(notice));
  reportAway(peer, stage.element.renderer.xr, signal);
  window.joinery = { peer, stage, stance: stay.stance };
  signal.addEventListener("abort", () => {
    window.joinery = undefined;
    venue.picture.clear();
    venue.display.hide();
  });
  stage.run(signal);

  const company = watchCompany(stay);
  if (peer.scene) play(stay, company);
  else {
    const stopWaiting = peer.on("scene", () => {
      stopWaiting();
      queueMicrotask(() => play(stay, company));
    });
  }
  return undefined;
}

/** Keeps the room's panel up to date, and returns the way to read what it says. */
function watchCompany({ peer, transport, store, visit, panels, signal }: Stay): () => Company {
  const lookout = new Lookout(peer, visit.name);
  const survey = (): Company => {
    const seen = lookout.survey(transport.status(), performance.now());
    seen.warnings.push(...storageWarnings(store));
    panels.showCompany(seen);
    return seen;
  };
  let company = survey();
  const timer = setInterval(() => {
    company = survey();
  }, SURVEY_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
  return () => company;
}

function storageWarnings({ problem, isSafeAtClosing }: RoomStore): Warning[] {
  if (problem) return [{ text: problem, urgent: true }];
  const texts = [
    ...(isSafeAtClosing ? [] : ["Local storage is full or forbidden, so closing this tab may lose your last action."]),
    ...(willReloadForget() ? ["Session storage is full or forbidden, so a reload will ask who you are."] : []),
  ];
  return texts.map((text) => ({ text, urgent: false }));
}

function situationOf(peer: Peer): Situation | undefined {
  return peer.scene && { me: peer.id, body: peer.body, scene: peer.scene, view: peer.view() };
}

/** Each frame makes one pass: the device acts on the peer, then the peer's view is drawn and put into words. */
function play(stay: Stay, company: () => Company): void {
  const { peer, stage, stance, picture, display, visit, panels, messages, signal } = stay;
  const { canvas, renderer } = stage.element;
  stance.spot = flat(peer.body.head.position);
  const input = new KeyboardAndMouse(canvas, signal, () =>
    messages.say("the browser kept the mouse: drag to look around"),
  );
  const desktop = new Desktop(peer, stance, messages, input, stage.camera);
  const headset = new Headset(peer, stance, messages, renderer.xr);

  stage.onFrame((elapsedMs, timeMs) => {
    const before = situationOf(peer);
    const cues = before && (stage.inHeadset ? headset : desktop).update(before, elapsedMs);
    const situation = situationOf(peer);
    if (!cues || !situation) return;
    const step = nextStep(situation);
    const status = statusOf(situation, { code: visit.code, step: step.text, message: messages.current });
    stage.viewFrom(stance.pose, cues.eyes);
    stay.fitGarden(situation.scene.radius);
    picture.draw(situation, step, cues, stance.lift, timeMs);
    panels.show(status);
    panels.showAim(stage.inHeadset ? undefined : desktop.aim);
    if (stage.inHeadset) display.show(status, company(), cues.eyes, situation.scene.start, elapsedMs);
    else display.hide();
  });
  void offerHeadset(stage, panels, messages);
}

async function offerHeadset(stage: Stage, panels: Panels, messages: Messages): Promise<void> {
  if (!(await navigator.xr?.isSessionSupported("immersive-vr").catch(() => false))) return;
  panels.offerHeadset(async () => {
    try {
      await stage.element.enterVR();
    } catch {
      messages.say("the headset did not start: check that it is on, and that this page may use it");
    }
  });
}
