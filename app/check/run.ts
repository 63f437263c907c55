import { aboutAxis, EYE_HEIGHT, IDENTITY, type Pose, raise, toWorld } from "../../peer/math.ts";
import { Tags } from "../drawing/tags.ts";
import { fitLens } from "../flat/lens.ts";
import type { Graphics } from "../graphics.ts";
import { situationOf } from "../guide/situation.ts";
import { statusOf } from "../guide/status.ts";
import { FrameProbe } from "./frame-probe.ts";
import { InputProbe } from "./input-probe.ts";
import { LinkProbe } from "./link-probe.ts";
import type { Probe } from "./probe.ts";

const CHECK_MS = 60_000;
const FLOOR: Pose = { ...IDENTITY, position: [0, 0, 8] };
const EYES: Pose = { ...raise(FLOOR, EYE_HEIGHT), orientation: aboutAxis([1, 0, 0], -0.1) };
const NOBODY: ReadonlySet<string> = new Set();
/** Each has an equal share of the time. */
const PROMPTS = {
  screen: [
    "Tap or click anywhere, and press a key",
    "Listen for the chimes, and say something",
    "Watch the bots build",
  ],
  headset: [
    "Press every button, and move the sticks",
    "Put the controllers down, and pinch",
    "Listen, and say something",
  ],
};

interface Run {
  graphics: Graphics;
  signalling: string;
  sound: { frame(sinceStartMs: number): void };
  prompt(text: string): void;
  finish(): void;
  signal: AbortSignal;
}

/** Draws a room of bots for a minute while it prompts the person. Returns what is watching meanwhile. */
export function runCheck({ graphics, signalling, sound, prompt, finish, signal }: Run): Probe[] {
  const { stage, picture } = graphics;
  const [input, links, frames] = [new InputProbe(signal), new LinkProbe(signalling, signal), new FrameProbe(stage)];
  const tags = new Tags(stage.element.object3D);
  const startMs = performance.now();
  const timer = setTimeout(finish, CHECK_MS);
  signal.addEventListener("abort", () => clearTimeout(timer));

  stage.run(signal);
  stage.onFrame(({ elapsedMs, timeMs }) => {
    const { xr } = stage.element.renderer;
    const [sinceMs, space] = [performance.now() - startMs, xr.getReferenceSpace()];
    frames.frame(timeMs);
    sound.frame(sinceMs);
    if (stage.inHeadset && space) input.read(xr.getFrame(), space);
    else fitLens(stage.camera);

    const prompts = PROMPTS[stage.inHeadset ? "headset" : "screen"];
    const words = prompts[Math.floor((prompts.length * sinceMs) / CHECK_MS)] ?? "";
    const left = `${10 * Math.ceil((CHECK_MS - sinceMs) / 10_000)} s or less to go`;
    prompt(`${words}. ${left}.`);
    if (stage.inHeadset)
      for (const [row, text] of [words, left].entries())
        tags.show("prompt", text, toWorld(EYES, [0, 0.4 - 0.15 * row, -2]), 0.12);
    tags.sweep();

    const situation = situationOf(links.peer);
    if (!situation) return;
    const status = statusOf(situation, { code: "", step: "", hint: undefined, message: undefined });
    const cues = { eyes: EYES, field: { across: 1, up: 1 }, hintFor: () => undefined, chosen: [] };
    const { detailedAvatars } = stage.governor.quality;
    stage.viewFrom(FLOOR, EYES);
    graphics.scenery.show(situation.scene);
    picture.draw(
      { situation, step: { text: "" }, status, cues, elapsedMs, timeMs },
      { lift: 0, isWatching: true, showsGhosts: false, speaking: NOBODY, hidden: NOBODY, said: [], detailedAvatars },
    );
  });
  return [input, links, frames];
}
