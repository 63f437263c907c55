import {
  type Material,
  Matrix4,
  MeshBasicMaterial,
  MeshLambertMaterial,
  MeshPhongMaterial,
  type Object3D,
  Quaternion,
  Vector3,
} from "three";
import {
  compose,
  distance,
  mix,
  normalise,
  type Pose,
  subtract,
  turnBetween,
  UNTURNED,
  UP,
  type Vec3,
} from "../../peer/pose.ts";
import { Batch } from "./batch.ts";
import { type Form, forms } from "./forms.ts";
import { woodGrain } from "./textures.ts";

const unlit = { transparent: true, depthWrite: false, fog: false };
const finishes = {
  wood: new MeshLambertMaterial({ map: woodGrain() }),
  metal: new MeshPhongMaterial({ specular: "#555555", shininess: 30, emissive: "#20242a" }),
  paint: new MeshLambertMaterial(),
  leaf: new MeshLambertMaterial({ flatShading: true }),
  cloud: new MeshBasicMaterial({ fog: false }),
  ghost: new MeshBasicMaterial({ ...unlit, opacity: 0.38 }),
  /** Shows through whatever is in front of it. */
  marker: new MeshBasicMaterial({ ...unlit, opacity: 0.9, depthTest: false }),
} satisfies Record<string, Material>;

export type Finish = keyof typeof finishes;

/** A scene's `Shape` is one of these. */
export interface Piece {
  shape: Form;
  material: Finish;
  size: Vec3;
  pose: Pose;
  colour?: string;
}

const NATURAL_COLOURS: Partial<Record<Finish, string>> = { wood: "#e3b87c", metal: "#9aa3ab" };

const matrix = new Matrix4();
const position = new Vector3();
const orientation = new Quaternion();
const extent = new Vector3();

export const at = (where: Vec3): Pose => ({ position: where, orientation: UNTURNED });

/** Draws pieces until it is cleared. The draw calls are one for each pairing of form and finish in use. */
export class Brush {
  readonly #batches = new Map<string, Batch>();

  constructor(private readonly parent: Object3D) {}

  clear(): void {
    for (const batch of this.#batches.values()) batch.clear();
  }

  draw({ shape, material, size, pose, colour }: Piece): void {
    const key = `${shape} ${material}`;
    const batch = this.#batches.get(key) ?? new Batch(this.parent, forms[shape], finishes[material]);
    this.#batches.set(key, batch);
    matrix.compose(position.fromArray(pose.position), orientation.fromArray(pose.orientation), extent.fromArray(size));
    batch.add(matrix, colour ?? NATURAL_COLOURS[material] ?? "#ffffff");
  }

  /** Draws pieces whose poses are given in `frame`, with `look` in place of their own. */
  drawAll(pieces: readonly Piece[], frame: Pose, look?: Partial<Pick<Piece, "material" | "colour">>): void {
    for (const piece of pieces) this.draw({ ...piece, ...look, pose: compose(frame, piece.pose) });
  }

  rod(from: Vec3, to: Vec3, width: number, colour: string, material: Finish = "paint"): void {
    const pose = { position: mix(from, to, 0.5), orientation: turnBetween(UP, normalise(subtract(to, from))) };
    this.draw({ shape: "cylinder", material, size: [width, distance(from, to), width], pose, colour });
  }

  ball(centre: Vec3, width: number, colour: string, material: Finish = "paint"): void {
    this.draw({ shape: "ball", material, size: [width, width, width], pose: at(centre), colour });
  }
}
