import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { compileFunction } from "node:vm";
import { type Basis, transcode } from "./basis.ts";

const require = createRequire(import.meta.url);

export async function dracoDecoder(): Promise<unknown> {
  return (await import("draco3dgltf")).default.createDecoderModule();
}

let basis: Promise<Basis> | undefined;

/** The page's copy, which is a classic script. */
async function loadBasis(): Promise<Basis> {
  const folder = join(dirname(require.resolve("joinery-xr/package.json")), "dist/page/basis");
  const source = await readFile(join(folder, "basis_transcoder.js"), "utf8");
  return compileFunction(`${source}\nreturn BASIS();`, ["require", "__dirname"])(require, folder);
}

export async function ktx2ToPng(image: Uint8Array): Promise<Uint8Array> {
  basis ??= loadBasis();
  const { rgba, width, height } = transcode(await basis, image);
  const { default: sharp } = await import("sharp");
  return sharp(rgba, { raw: { width, height, channels: 4 } })
    .png()
    .toBuffer();
}

/** The image, with neither side longer than `pixels`. */
export async function shrunk(image: Uint8Array, pixels: number, type: "image/jpeg" | "image/png"): Promise<Uint8Array> {
  const { default: sharp } = await import("sharp");
  const fitted = sharp(image).autoOrient().resize(pixels, pixels, { fit: "inside" });
  return fitted.toFormat(type === "image/jpeg" ? "jpeg" : "png").toBuffer();
}
