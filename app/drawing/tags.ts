import {
  DataArrayTexture,
  InstancedBufferAttribute,
  InstancedBufferGeometry,
  LinearFilter,
  LinearMipmapLinearFilter,
  Mesh,
  type Object3D,
  PlaneGeometry,
  ShaderMaterial,
} from "three";
import type { Vec3 } from "../../peer/math.ts";
import { fillRounded, font, INK, SLATE, wrap } from "./text.ts";
import { canvasOf, markChanged, wipe } from "./textures.ts";

/** Of one layer of the texture, in pixels. Longer words are squeezed into it, and stretched again when drawn. */
const [WIDTH, HEIGHT] = [512, 64];
const FIRST_LAYERS = 32;
/** All that WebGL 2 promises. */
const MOST_LAYERS = 256;
const FONT = font(40, 600);
const BUBBLE_WIDTH = 620;
const BUBBLE_LINES = 6;
/** Lines of a bubble overlap a little, to make one shape. */
const LINE_STEP = 0.8;

const VERTEX = `
  attribute vec4 spot; // Position and height.
  attribute vec4 face; // Layer, share of its width in use, aspect, and heights above the position.
  varying vec3 vAt;
  void main() {
    vAt = vec3(uv.x * face.y, 1.0 - uv.y, face.x);
    vec2 up = normalize(viewMatrix[1].xy + vec2(0.0, 0.05));
    vec4 seen = modelViewMatrix * vec4(spot.xyz, 1.0);
    seen.xy += spot.w * (vec2(up.y, -up.x) * position.x * face.z + up * (position.y + face.w));
    gl_Position = projectionMatrix * seen;
  }`;
// The canvas's colours are the screen's already, so they pass through unconverted.
const FRAGMENT = `
  uniform highp sampler2DArray faces;
  varying vec3 vAt;
  void main() {
    gl_FragColor = texture(faces, vAt, -0.5);
    if (gl_FragColor.a < 0.3) discard;
    gl_FragColor.rgb /= gl_FragColor.a; // Or the clear black round a tag would darken its rim.
  }`;

interface Look {
  text: string;
  colour: string;
  ink: string;
  /** In pixels, for the lines of a bubble. */
  width?: number;
}

interface Tag extends Look {
  position: Vec3;
  height: number;
  rise: number;
}

function layersOf(count: number): DataArrayTexture {
  const texture = new DataArrayTexture(new Uint8Array(WIDTH * HEIGHT * 4 * count), WIDTH, HEIGHT, count);
  return Object.assign(texture, {
    generateMipmaps: true,
    minFilter: LinearMipmapLinearFilter,
    magFilter: LinearFilter,
  });
}

const keyOf = ({ colour, width, text }: Look): string => `${colour} ${width} ${text}`;

/** Short words that face the viewer, all in one draw call. A sweep draws those shown since the last. */
export class Tags {
  readonly #pen = canvasOf(WIDTH, HEIGHT, { willReadFrequently: true });
  readonly #faces = { value: layersOf(FIRST_LAYERS) };
  readonly #painted = new Map<string, [layer: number, share: number, aspect: number]>();
  readonly #shown = new Map<string, Tag>();
  readonly #mesh: Mesh<InstancedBufferGeometry>;

  constructor(parent: Object3D) {
    const shaders = { vertexShader: VERTEX, fragmentShader: FRAGMENT, uniforms: { faces: this.#faces } };
    this.#mesh = new Mesh(quads(FIRST_LAYERS), new ShaderMaterial({ ...shaders, transparent: true }));
    parent.add(Object.assign(this.#mesh, { name: "tags", frustumCulled: false, visible: false }));
  }

  show(owner: string, text: string, position: Vec3, heightMetres: number, colour = SLATE): void {
    this.#shown.set(`${owner} ${text}`, { text, colour, ink: INK, position, height: heightMetres, rise: 0 });
  }

  /** Dark words on white, in lines that stack above a tag at `position`. */
  bubble(owner: string, text: string, position: Vec3, heightMetres: number): void {
    const pen = Object.assign(this.#pen, { font: FONT });
    const all = wrap(pen, text, BUBBLE_WIDTH);
    const lines = all.length > BUBBLE_LINES ? [...all.slice(0, BUBBLE_LINES - 1), `${all[BUBBLE_LINES - 1]}…`] : all;
    const width = Math.min(BUBBLE_WIDTH, Math.max(...lines.map((line) => pen.measureText(line).width)));
    for (const [index, line] of lines.entries()) {
      const rise = 1.15 + (lines.length - 1 - index) * LINE_STEP;
      const look = { text: line, colour: "#ffffff", ink: "#1b2621", width };
      this.#shown.set(`${owner} line ${index}`, { ...look, position, height: heightMetres, rise });
    }
  }

  /** After a lost context, only the layers that changed meanwhile would be uploaded. */
  repaint(): void {
    this.#painted.clear();
  }

  sweep(): void {
    const tags = [...this.#shown.values()];
    this.#shown.clear();
    this.#makeRoom(new Set(tags.map(keyOf)), tags.length);
    const { geometry } = this.#mesh;
    const [spots, faces] = [geometry.getAttribute("spot"), geometry.getAttribute("face")];
    let count = 0;
    for (const tag of tags) {
      const face = this.#painted.get(keyOf(tag)) ?? this.#paint(tag);
      if (!face) continue;
      spots.setXYZW(count, ...tag.position, tag.height);
      faces.setXYZW(count++, ...face, tag.rise);
    }
    spots.needsUpdate = faces.needsUpdate = true;
    geometry.instanceCount = count;
    this.#mesh.visible = count > 0;
  }

  #makeRoom(wanted: Set<string>, count: number): void {
    for (const key of this.#painted.keys()) if (!wanted.has(key)) this.#painted.delete(key);
    if (count > this.#mesh.geometry.getAttribute("spot").count) {
      this.#mesh.geometry.dispose();
      this.#mesh.geometry = quads(count * 2);
    }
    if (Math.min(wanted.size, MOST_LAYERS) <= this.#faces.value.image.depth) return;
    this.#faces.value.dispose();
    this.#faces.value = layersOf(Math.min(wanted.size * 2, MOST_LAYERS));
    this.#painted.clear();
  }

  #paint(look: Look): [number, number, number] | undefined {
    const texture = this.#faces.value;
    const taken = new Set([...this.#painted.values()].map(([layer]) => layer));
    let layer = 0;
    while (taken.has(layer)) layer++;
    if (layer >= texture.image.depth) return undefined;

    const pen = this.#pen;
    wipe(pen);
    Object.assign(pen, { font: FONT, textBaseline: "middle" });
    const words = Math.ceil(look.width ?? pen.measureText(look.text).width);
    const width = words + 44;
    pen.scale(Math.min(1, WIDTH / width), 1);
    fillRounded(pen, look.colour, [1, 1, width - 2, HEIGHT - 2], look.width ? 12 : HEIGHT / 2);
    pen.fillStyle = look.ink;
    pen.fillText(look.text, 22, HEIGHT / 2 + 2, words);
    texture.image.data?.set(pen.getImageData(0, 0, WIDTH, HEIGHT).data, layer * WIDTH * HEIGHT * 4);
    texture.addLayerUpdate(layer);
    markChanged(texture);
    const face: [number, number, number] = [layer, Math.min(1, width / WIDTH), width / HEIGHT];
    this.#painted.set(keyOf(look), face);
    return face;
  }
}

function quads(capacity: number): InstancedBufferGeometry {
  const { index, attributes } = new PlaneGeometry();
  const geometry = Object.assign(new InstancedBufferGeometry(), { index, attributes });
  for (const name of ["spot", "face"])
    geometry.setAttribute(name, new InstancedBufferAttribute(new Float32Array(capacity * 4), 4));
  return geometry;
}
