import { Mesh, MeshBasicMaterial, PlaneGeometry } from "three";
import { canvasOf, markChanged, textureOf, wipe } from "./textures.ts";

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
    wipe(this.#pen);
    this.paint(this.#pen, content);
    if (this.mesh.material.map) markChanged(this.mesh.material.map);
  }
}
