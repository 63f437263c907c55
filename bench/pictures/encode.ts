import { execFileSync } from "node:child_process";
import { resolve } from "node:path";

export const FRAME_MS = 80;
/** For a scene's card in the lobby. */
export const CARD = ["-vf", "scale=400:225", "-quality", "62"];

/** `path` is from the checkout, where these scripts are run. */
export function encode(path: string, frames: Buffer[], settings: string[]): void {
  const input = ["-f", "image2pipe", "-framerate", String(1000 / FRAME_MS), "-i", "-"];
  execFileSync("ffmpeg", ["-y", "-loglevel", "error", ...input, ...settings, resolve(path)], {
    input: Buffer.concat(frames),
  });
  console.log(`${path}: ${frames.length} frames`);
}
