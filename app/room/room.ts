import type { Peer } from "../../peer/api.ts";
import { createPeer } from "../../peer/peer.ts";
import { flat } from "../../peer/pose.ts";
import { realHost } from "../../peer/transport/real-host.ts";
import { createWebRtcTransport } from "../../peer/transport/webrtc.ts";
import { loadPhysics } from "../../peer/world/physics.ts";
import { readScene } from "../../peer/world/scene.ts";
import { builtInScenes } from "../../scenes/index.ts";
import { element } from "../dom.ts";
import { plantGarden } from "../drawing/garden.ts";
import { HeadsetDisplay } from "../drawing/headset-display.ts";
import { Picture } from "../drawing/picture.ts";
import { Messages } from "../guide/messages.ts";
import { nextStep } from "../guide/next-step.ts";
import type { Situation } from "../guide/situation.ts";
import { statusOf } from "../guide/status.ts";
import { Desktop } from "../input/desktop/desktop.ts";
import { KeyboardAndMouse } from "../input/desktop/keyboard-and-mouse.ts";
import { Headset } from "../input/headset/headset.ts";
import { Stance } from "../input/stance.ts";
import { personId, type Visit } from "../lobby/visit.ts";
import type { Handle } from "./handle.ts";
import { Panels } from "./panels.ts";
import { Stage } from "./stage.ts";

export async function enterRoom(visit: Visit, links: { invitation: string; signalling: string }): Promise<void> {
  const messages = new Messages();
  const panels = new Panels(visit.code, links.invitation, (copied) =>
    copied ? messages.say("invitation copied", "news") : messages.say("copy the selected link by hand"),
  );
  const stage = await Stage.open(element("stage", HTMLElement));
  plantGarden(stage.element.object3D);

  const transport = createWebRtcTransport({ code: visit.code, signalling: [links.signalling] });
  transport.onStatus((status) => panels.showConnection(status));
  const peer = createPeer({
    host: realHost(),
    transport,
    // Rapier is the largest download, so the garden is drawn before it starts.
    physics: new Promise(requestAnimationFrame).then(loadPhysics),
    name: visit.name,
    person: personId(),
    scene: visit.scene ? readScene(builtInScenes.get(visit.scene)) : undefined,
  });
  peer.on("notice", (notice) => messages.notice(notice));
  window.addEventListener("pagehide", () => peer.leave());
  // A page brought back from the browser's cache has left its room.
  window.addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

  const handle: Handle = { peer, stage, stance: new Stance() };
  window.joinery = handle;
  if (!peer.scene) {
    panels.showWaiting();
    await new Promise((resolve) => peer.on("scene", resolve));
  }
  handle.stance.spot = flat(peer.body.head.position);
  play(handle, visit, panels, messages);
  await offerHeadset(stage, panels, messages);
}

function situationOf(peer: Peer): Situation | undefined {
  return peer.scene && { me: peer.id, body: peer.body, scene: peer.scene, view: peer.view() };
}

/** Each frame makes one pass: the device acts on the peer, then the peer's view is drawn and put into words. */
function play({ peer, stage, stance }: Handle, { code, name }: Visit, panels: Panels, messages: Messages): void {
  const { object3D: world, canvas, renderer } = stage.element;
  const input = new KeyboardAndMouse(canvas, () => messages.say("the browser kept the mouse: drag to look around"));
  const desktop = new Desktop(peer, stance, messages, input, stage.camera);
  const headset = new Headset(peer, stance, messages, renderer.xr);
  const picture = new Picture(world, stance);
  const display = new HeadsetDisplay(world);

  stage.onFrame((elapsedMs, timeMs) => {
    const before = situationOf(peer);
    const cues = before && (stage.inHeadset ? headset : desktop).update(before, elapsedMs);
    const situation = situationOf(peer);
    if (!cues || !situation) return;
    const step = nextStep(situation);
    const status = statusOf(situation, { code, step: step.text, message: messages.current }, name);
    stage.viewFrom(stance.pose, cues.eyes);
    picture.draw(situation, step, cues, timeMs);
    panels.show(status);
    panels.showAim(stage.inHeadset ? undefined : desktop.aim);
    if (stage.inHeadset) display.show(status, cues.eyes, situation.scene.start, elapsedMs);
    else display.hide();
  });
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
