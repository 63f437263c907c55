import { Messages } from "../../app/guide/messages.ts";
import { situationOf } from "../../app/guide/situation.ts";
import type { Cues } from "../../app/input/device.ts";
import { ScreenDevice } from "../../app/input/screen/screen-device.ts";
import { ScreenInput } from "../../app/input/screen/screen-input.ts";
import { Stance } from "../../app/input/stance.ts";
import { Settings } from "../../app/menu/settings.ts";
import { FRAME_MS } from "../../peer/host.ts";
import { flat, toLocal } from "../../peer/math.ts";
import { watch } from "./moves.ts";

export const frameTime = (room) => ({ elapsedMs: FRAME_MS, timeMs: room.now, ageMs: () => 0 });

/** One person at a square window with a right-angled view, in a simulated room. */
export function sitAtAScreen(room, peer) {
  const [stance, messages, input] = [new Stance(), new Messages(), new ScreenInput()];
  const settings = new Settings(() => ({ getItem: () => null, setItem() {} }));
  const device = new ScreenDevice(peer, stance, messages, settings, input, { fov: 90, aspect: 1 });
  stance.spot = flat(peer.body.head.position);
  let cues: Cues;
  const play = (ms) =>
    watch(room, ms, () => {
      cues = device.update(situationOf(peer), frameTime(room));
    });
  const aimAt = (spot) => {
    const [x, y, z] = toLocal(cues.eyes, spot);
    input.cursor = { x: x / -z, y: y / -z };
  };
  const click = (spot) => {
    aimAt(spot);
    input.give("act");
    play(4_000);
  };
  play(100);
  return { stance, messages, settings, input, device, play, aimAt, click };
}
