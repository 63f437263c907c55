import { Messages } from "../../app/guide/messages.ts";
import type { Cues } from "../../app/input/device.ts";
import { Desktop } from "../../app/input/screen/desktop.ts";
import { Inbox } from "../../app/input/screen/inbox.ts";
import { Stance } from "../../app/input/stance.ts";
import { Settings } from "../../app/menu/settings.ts";
import { FRAME_MS } from "../../peer/host.ts";
import { flat, toLocal } from "../../peer/pose.ts";
import { watch } from "./moves.ts";

export function situationOf(peer) {
  const { id: me, body, scene, isReversed, pointing } = peer;
  return { me, body, scene, isReversed, pointing, view: peer.view() };
}

/** One person at a square window with a right-angled view, in a simulated room. */
export function sitAtAScreen(room, peer) {
  const [stance, messages, inbox] = [new Stance(), new Messages(), new Inbox()];
  const settings = new Settings(() => ({ getItem: () => null, setItem() {} }));
  const desktop = new Desktop(peer, stance, messages, settings, inbox, { fov: 90, aspect: 1 });
  stance.spot = flat(peer.body.head.position);
  let cues: Cues;
  const play = (ms) =>
    watch(room, ms, () => {
      cues = desktop.update(situationOf(peer), FRAME_MS);
    });
  const aimAt = (spot) => {
    const [x, y, z] = toLocal(cues.eyes, spot);
    inbox.cursor = { x: x / -z, y: y / -z };
  };
  const click = (spot) => {
    aimAt(spot);
    inbox.give("act");
    play(4_000);
  };
  play(100);
  return { stance, messages, settings, inbox, desktop, play, aimAt, click };
}
