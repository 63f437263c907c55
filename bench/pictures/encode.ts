import { execFileSync } from "node:child_process";
import { resolve } from "node:path";
import sharp from "sharp";

export const FRAME_MS = 80;

/** For a scene's card in the lobby. */
export const writeCard = (scene: string, picture: Buffer): Promise<unknown> =>
  sharp(picture).resize(400, 225).webp({ quality: 62 }).toFile(`app/lobby/pictures/${scene}.webp`);

/** `path` is from the checkout, where these scripts are run. */
export function encode(path: string, frames: Buffer[], settings: string[]): void {
  const input = ["-f", "image2pipe", "-framerate", String(1000 / FRAME_MS), "-i", "-"];
  execFileSync("ffmpeg", ["-y", "-loglevel", "error", ...input, ...settings, resolve(path)], {
    input: Buffer.concat(frames),
  });
  console.log(`${path}: ${frames.length} frames`);
}
