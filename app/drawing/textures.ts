import { create } from "lib0/prng";
import { CanvasTexture, RepeatWrapping, SRGBColorSpace, type Texture, type WebGLRenderer } from "three";

/** The same numbers on every page, so that everyone sees the same garden. */
export function seeded(seed: number): (low: number, high: number) => number {
  const generator = create(seed);
  return (low, high) => low + generator.next() * (high - low);
}

export function canvasOf(
  width: number,
  height: number,
  settings?: CanvasRenderingContext2DSettings,
): CanvasRenderingContext2D {
  const context = Object.assign(document.createElement("canvas"), { width, height }).getContext("2d", settings);
  if (!context) throw new Error("this browser cannot draw on a canvas");
  return context;
}

/** Clears a canvas and its pen's settings. `reset` does that too, but is newer than Safari 16. */
export function wipe({ canvas }: CanvasRenderingContext2D): void {
  const { width } = canvas;
  canvas.width = width;
}

const changed = new Set<Texture>();

export function markChanged(texture: Texture): void {
  texture.needsUpdate = true;
  changed.add(texture);
}

/** Call it before drawing. An upload in the middle of a frame costs a Quest its fast path for multisampling. */
export function uploadChangedTextures(renderer: WebGLRenderer): void {
  for (const texture of changed) renderer.initTexture(texture);
  changed.clear();
}

export function textureOf({ canvas }: CanvasRenderingContext2D): CanvasTexture {
  const texture = new CanvasTexture(canvas);
  texture.colorSpace = SRGBColorSpace;
  texture.anisotropy = 4;
  return texture;
}

function tiled(pen: CanvasRenderingContext2D, across = 1, down = across): CanvasTexture {
  const texture = textureOf(pen);
  texture.wrapS = texture.wrapT = RepeatWrapping;
  texture.repeat.set(across, down);
  return texture;
}

/** Painted by the processor, which is quicker than the graphics card at thousands of small strokes. */
function primed(width: number, height: number, colour: string): CanvasRenderingContext2D {
  const pen = canvasOf(width, height, { willReadFrequently: true });
  pen.fillStyle = colour;
  pen.fillRect(0, 0, width, height);
  return pen;
}

function dab(
  pen: CanvasRenderingContext2D,
  [x, y]: [number, number],
  radii: [number, number],
  rgb: string,
  alpha: number,
): void {
  const fade = pen.createRadialGradient(0, 0, 0, 0, 0, 1);
  fade.addColorStop(0.4, `rgb(${rgb} / ${alpha})`);
  fade.addColorStop(1, `rgb(${rgb} / 0)`);
  pen.setTransform(radii[0], 0, 0, radii[1], x, y);
  pen.fillStyle = fade;
  pen.fillRect(-1, -1, 2, 2);
  pen.resetTransform();
}

/** Nearly white, to be tinted: a log split from its pith outward, with its length along X. */
export function woodGrain(): CanvasTexture {
  const between = seeded(1);
  const pen = primed(512, 512, "#fff");
  for (let ring = 0; ring < 512; ring += between(9, 26)) {
    const [phase, strength] = [between(0, 1), between(0.1, 0.26)];
    // Each year's wood darkens toward its end.
    for (const [width, alpha] of [
      [11, 0.35],
      [6, 0.5],
      [2.5, 1],
    ] as const) {
      Object.assign(pen, { lineWidth: width, strokeStyle: `rgb(135 72 25 / ${strength * alpha})` });
      for (const repeat of [-512, 0, 512]) {
        pen.beginPath();
        for (let x = -8; x <= 520; x += 8) {
          const turn = (x / 512) * 2 * Math.PI;
          const wander = 9 * Math.sin(turn * 2 + ring / 81.5) + 2.5 * Math.sin(turn * 5 + phase + ring / 40.7);
          pen.lineTo(x, repeat + ring + wander - width / 2);
        }
        pen.stroke();
      }
    }
  }
  for (let fibre = 0; fibre < 2_500; fibre++) {
    pen.fillStyle = `rgb(110 60 20 / ${between(0.03, 0.1)})`;
    pen.fillRect(between(-10, 512), between(0, 512), between(4, 22), 1);
  }
  for (let knot = 0; knot < 7; knot++) dab(pen, [between(10, 500), between(30, 480)], [6, 13], "95 48 16", 0.6);
  return tiled(pen);
}

/** One tile of lawn, with a light and a dark stripe from the mower. */
export function lawn(repeats: number): CanvasTexture {
  const between = seeded(2);
  const pen = primed(1024, 1024, "#6c9a48");
  pen.fillStyle = "#649244";
  pen.fillRect(0, 0, 512, 1024);
  for (let patch = 0; patch < 60; patch++) {
    const radius = between(30, 90);
    const inside = (): number => between(radius, 1024 - radius);
    dab(pen, [inside(), inside()], [radius, radius], patch % 2 ? "150 165 80" : "60 115 60", 0.13);
  }
  for (let shade = 0; shade < 24; shade++) {
    Object.assign(pen, { lineWidth: 1.3, strokeStyle: `hsl(${between(74, 108)} 42% ${24 + shade * 1.5}% / 0.55)` });
    for (let blade = 0; blade < 1_200; blade++) {
      const [x, y] = [between(0, 1024), between(0, 1024)];
      pen.beginPath();
      pen.moveTo(x, y);
      pen.lineTo(x + between(-6, 6), y + between(-8, 8));
      pen.stroke();
    }
  }
  return tiled(pen, repeats);
}

/** Pale leaves over their own shade, to be tinted. */
export function foliage(): CanvasTexture {
  const between = seeded(4);
  const pen = primed(256, 256, "#8c968c");
  for (let leaf = 0; leaf < 900; leaf++) {
    const [x, y, turn] = [between(0, 256), between(0, 256), between(0, 3)];
    pen.fillStyle = `hsl(70 25% ${62 + leaf * 0.04}%)`;
    pen.beginPath();
    for (const [across, down] of [
      [0, 0],
      [-256, 0],
      [0, -256],
      [-256, -256],
    ] as const) {
      pen.moveTo(x + across, y + down);
      pen.ellipse(x + across, y + down, 8, 4, turn, 0, 7);
    }
    pen.fill();
  }
  return tiled(pen, 4, 2);
}

export function softSpot(): CanvasTexture {
  const pen = canvasOf(64, 64);
  dab(pen, [32, 32], [29, 29], "12 28 14", 0.36);
  return textureOf(pen);
}

/** All the way round, from the zenith at the top to the horizon at the bottom. */
export function concrete(repeats: number): CanvasTexture {
  const between = seeded(7);
  const pen = primed(512, 512, "#a3a39f");
  for (let patch = 0; patch < 400; patch++) {
    const radius = between(2, 50);
    const inside = (): number => between(radius, 512 - radius);
    dab(pen, [inside(), inside()], [radius, radius], patch % 2 ? "190 190 185" : "125 125 122", 0.12);
  }
  Object.assign(pen, { lineWidth: 3, strokeStyle: "#858582" }).strokeRect(0, 0, 512, 512);
  return tiled(pen, repeats);
}

export function sky(zenith: string, horizon: string): CanvasTexture {
  const between = seeded(5);
  const pen = primed(2048, 512, zenith);
  const gradient = pen.createLinearGradient(0, 0, 0, 512);
  gradient.addColorStop(0.3, zenith);
  gradient.addColorStop(0.98, horizon);
  pen.fillStyle = gradient;
  pen.fillRect(0, 0, 2048, 512);
  for (let cloud = 0; cloud < 17; cloud++) {
    const [x, base] = [130 + cloud * 112 + between(-25, 25), between(300, 455)];
    const size = (530 - base) * between(0.25, 0.42);
    for (let puff = 0; puff < 40; puff++) {
      const across = between(-1, 1);
      const radius = size * between(0.14, 0.3) * (1.2 - Math.abs(across) * 0.6);
      const rise = (puff / 40) * size * 0.42 * (1 - across ** 2) + radius * 0.4;
      dab(
        pen,
        [x + across * size, base - rise],
        [radius * 1.4, radius],
        puff < 12 ? "214 225 238" : "255 255 255",
        0.7,
      );
    }
  }
  return textureOf(pen);
}
