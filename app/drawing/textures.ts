import { create } from "lib0/prng";
import { CanvasTexture, RepeatWrapping, SRGBColorSpace } from "three";

/** The same numbers on every page, so that everyone sees the same garden. */
export function seeded(seed: number): (low: number, high: number) => number {
  const generator = create(seed);
  return (low, high) => low + generator.next() * (high - low);
}

export function canvasOf(width: number, height: number): CanvasRenderingContext2D {
  const context = Object.assign(document.createElement("canvas"), { width, height }).getContext("2d");
  if (!context) throw new Error("this browser cannot draw on a canvas");
  return context;
}

export function textureOf({ canvas }: CanvasRenderingContext2D): CanvasTexture {
  const texture = new CanvasTexture(canvas);
  texture.colorSpace = SRGBColorSpace;
  texture.anisotropy = 4;
  return texture;
}

/** Nearly white, to be tinted. The grain runs along a part's X. */
export function woodGrain(): CanvasTexture {
  const between = seeded(1);
  const pen = canvasOf(256, 128);
  pen.fillStyle = "#fff";
  pen.fillRect(0, 0, 256, 128);
  for (let line = 0; line < 46; line++) {
    const y = between(0, 128);
    pen.strokeStyle = `rgb(110 65 25 / ${between(0.04, 0.2)})`;
    pen.lineWidth = between(0.6, 3.5);
    pen.beginPath();
    pen.moveTo(0, y);
    pen.bezierCurveTo(85, y + between(-9, 9), 170, y + between(-9, 9), 256, y + between(-4, 4));
    pen.stroke();
  }
  // Darkened edges keep neighbouring boards apart.
  pen.strokeStyle = "rgb(70 40 15 / 0.3)";
  pen.lineWidth = 5;
  pen.strokeRect(-5, 0, 266, 128);
  return textureOf(pen);
}

/** One tile of lawn, with a light and a dark stripe from the mower. */
export function lawn(repeats: number): CanvasTexture {
  const between = seeded(2);
  const pen = canvasOf(512, 512);
  pen.fillStyle = "#6f9f47";
  pen.fillRect(0, 0, 512, 512);
  pen.fillStyle = "#679742";
  pen.fillRect(0, 0, 256, 512);
  for (let blade = 0; blade < 14_000; blade++) {
    pen.fillStyle = `hsl(${between(76, 106)} 44% ${between(30, 56)}% / 0.4)`;
    pen.fillRect(between(0, 512), between(0, 512), between(1, 2), between(2, 6));
  }
  const texture = textureOf(pen);
  texture.wrapS = texture.wrapT = RepeatWrapping;
  texture.repeat.set(repeats, repeats);
  return texture;
}

/** From the zenith at the top to the horizon in the middle. */
export function skyGradient(zenith: string, horizon: string): CanvasTexture {
  const pen = canvasOf(2, 256);
  const gradient = pen.createLinearGradient(0, 0, 0, 256);
  gradient.addColorStop(0.18, zenith);
  gradient.addColorStop(0.49, horizon);
  pen.fillStyle = gradient;
  pen.fillRect(0, 0, 2, 256);
  return textureOf(pen);
}
