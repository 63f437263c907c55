import { Mesh, MeshBasicMaterial, type Object3D, PlaneGeometry, Sprite, SpriteMaterial } from "three";
import type { Vec3 } from "../../peer/pose.ts";
import { canvasOf, textureOf } from "./textures.ts";

export const font = (pixels: number, weight = 500): string => `${weight} ${pixels}px system-ui, sans-serif`;
export const INK = "#fffaf0";
export const SLATE = "rgb(27 38 33 / 0.86)";

export function fillRounded(
  pen: CanvasRenderingContext2D,
  colour: string,
  box: [number, number, number, number],
  radius: number,
): void {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.roundRect(...box, radius);
  pen.fill();
}

/** Breaks text at spaces into lines that fit `width` in the pen's font. */
export function wrap(pen: CanvasRenderingContext2D, text: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(" ")) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && pen.measureText(longer).width <= width) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}

/** A flat canvas in the world, painted again only when what it shows changes. */
export class Board<Content> {
  readonly mesh: Mesh<PlaneGeometry, MeshBasicMaterial>;
  readonly #pen: CanvasRenderingContext2D;
  #shown = "";

  constructor(
    widthMetres: number,
    [width, height]: [number, number],
    private readonly paint: (pen: CanvasRenderingContext2D, content: Content) => void,
  ) {
    this.#pen = canvasOf(width, height);
    const material = new MeshBasicMaterial({ map: textureOf(this.#pen), transparent: true, fog: false });
    this.mesh = new Mesh(new PlaneGeometry(widthMetres, (widthMetres * height) / width), material);
  }

  show(content: Content): void {
    const wanted = JSON.stringify(content);
    if (wanted === this.#shown) return;
    this.#shown = wanted;
    this.#pen.reset();
    this.paint(this.#pen, content);
    if (this.mesh.material.map) this.mesh.material.map.needsUpdate = true;
  }
}

function makeTag(text: string, colour: string): Sprite {
  const pen = canvasOf(1, 72);
  pen.font = font(44, 600);
  pen.canvas.width = Math.ceil(pen.measureText(text).width) + 48;
  fillRounded(pen, colour, [0, 0, pen.canvas.width, 72], 36);
  Object.assign(pen, { font: font(44, 600), fillStyle: INK, textBaseline: "middle" });
  pen.fillText(text, 24, 38);
  const sprite = new Sprite(new SpriteMaterial({ map: textureOf(pen), fog: false, depthWrite: false }));
  sprite.userData.aspect = pen.canvas.width / 72;
  return sprite;
}

/** Short words that face the viewer. A tag lasts as long as it is shown between one sweep and the next. */
export class Tags {
  readonly #sprites = new Map<string, Sprite>();
  readonly #shown = new Set<string>();

  constructor(private readonly parent: Object3D) {}

  show(owner: string, text: string, position: Vec3, heightMetres: number, colour = SLATE): void {
    const key = `${owner} ${colour} ${text}`;
    const sprite = this.#sprites.get(key) ?? makeTag(text, colour);
    if (!sprite.parent) this.parent.add(sprite);
    this.#sprites.set(key, sprite);
    this.#shown.add(key);
    sprite.position.fromArray(position);
    sprite.scale.set(heightMetres * sprite.userData.aspect, heightMetres, 1);
  }

  sweep(): void {
    for (const [key, sprite] of this.#sprites) {
      if (this.#shown.has(key)) continue;
      sprite.removeFromParent();
      sprite.material.map?.dispose();
      sprite.material.dispose();
      this.#sprites.delete(key);
    }
    this.#shown.clear();
  }
}
