import dracoUrl from "draco3dgltf/draco_decoder_gltf.wasm?url";
import type { Pixels } from "./basis.ts";

export async function dracoDecoder(): Promise<unknown> {
  const { default: create } = await import("draco3dgltf/draco_decoder_gltf_nodejs.js");
  return create({ locateFile: () => dracoUrl });
}

async function encoded(bitmap: ImageBitmap, type: string): Promise<Uint8Array> {
  const canvas = new OffscreenCanvas(bitmap.width, bitmap.height);
  canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(bitmap);
  return new Uint8Array(await (await canvas.convertToBlob({ type })).arrayBuffer());
}

export async function ktx2ToPng(image: Uint8Array): Promise<Uint8Array> {
  const worker = new Worker(new URL("./ktx2-worker.ts", import.meta.url));
  const { rgba, width, height } = await new Promise<Pixels>((resolve, reject) => {
    worker.onmessage = ({ data }) => (typeof data === "string" ? reject(new Error(data)) : resolve(data));
    worker.onerror = () => reject(new Error("the KTX2 decoder did not load"));
    worker.postMessage(image.slice());
  }).finally(() => worker.terminate());
  const pixels = new ImageData(new Uint8ClampedArray(rgba.buffer), width, height);
  return encoded(await createImageBitmap(pixels, { premultiplyAlpha: "none" }), "image/png");
}

export async function shrunk(image: Uint8Array, pixels: number, type: "image/jpeg" | "image/png"): Promise<Uint8Array> {
  const whole = await createImageBitmap(new Blob([image.slice()]), { premultiplyAlpha: "none" });
  const fitted = (side: number): number => Math.ceil((side * pixels) / Math.max(whole.width, whole.height));
  const size = { resizeWidth: fitted(whole.width), resizeHeight: fitted(whole.height) };
  return encoded(await createImageBitmap(whole, { ...size, resizeQuality: "high", premultiplyAlpha: "none" }), type);
}
