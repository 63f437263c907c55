import { type BufferGeometry, Color, type Material, Matrix4, type Object3D, Quaternion, Vector3 } from "three";
import type { Model } from "../../modules/assets/model.ts";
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
} from "../../peer/math.ts";
import { Batch } from "./batch.ts";
import { type Finish, finishes } from "./finishes.ts";
import { type Form, forms } from "./forms.ts";
import { surfacesOf } from "./models.ts";

/** A scene's `Shape` is one of these. */
export interface Piece {
  shape: Form;
  material: Finish;
  size: Vec3;
  pose: Pose;
  colour?: string;
  /** Drawn in place of the form, once it can be. */
  model?: Model;
  /** Any number. Wood with another has another grain and a slightly different tone. */
  cut?: number;
}

/** Anything smaller would hardly show in the shadow map. */
const LEAST_SHADOW_CASTER = 0.14;

const NATURAL_COLOURS: Partial<Record<Finish, string>> = { wood: "#e9c48e", metal: "#9aa3ab" };

const UNTINTED = new Color();

const matrix = new Matrix4();
const position = new Vector3();
const orientation = new Quaternion();
const extent = new Vector3();
const tint = new Color();
const parsedColours = new Map<string, Color>();

function parsed(colour: string): Color {
  const known = parsedColours.get(colour) ?? new Color(colour);
  parsedColours.set(colour, known);
  return known;
}

export const at = (where: Vec3): Pose => ({ position: where, orientation: UNTURNED });

/** Draws pieces until it is cleared. All those of one form and finish, with or without a shadow, are one draw call. */
export class Brush {
  readonly #batches = new Map<string, Batch>();

  constructor(
    private readonly parent: Object3D,
    private readonly castsShadows = true,
  ) {}

  clear(): void {
    for (const batch of this.#batches.values()) batch.clear();
  }

  /** Clearing keeps the batches for the next frame. This gives them up. */
  free(): void {
    for (const batch of this.#batches.values()) batch.free();
    this.#batches.clear();
  }

  draw({ shape, material, size, pose, colour, model, cut }: Piece): void {
    const isLit = material === "wood" || material === "metal" || material === "paint";
    const casts = this.castsShadows && isLit && Math.max(...size) >= LEAST_SHADOW_CASTER;

    matrix.compose(position.fromArray(pose.position), orientation.fromArray(pose.orientation), extent.fromArray(size));
    tint.copy(parsed(colour ?? NATURAL_COLOURS[material] ?? "#ffffff"));
    if (cut !== undefined && material === "wood") tint.multiplyScalar(0.95 + 0.17 * Math.sin(cut * 12.9898));
    const surfaces = model && surfacesOf(model);
    if (!surfaces)
      this.#batch(`${shape} ${material} ${casts}`, forms[shape], finishes[material], casts).add(matrix, tint);
    else if (isLit)
      for (const { geometry, material: own } of surfaces)
        this.#batch(`${geometry.id}`, geometry, own, casts && !own.transparent).add(matrix, UNTINTED);
    else
      for (const { geometry } of surfaces)
        this.#batch(`${geometry.id} ${material}`, geometry, finishes[material], false).add(matrix, tint);
  }

  #batch(key: string, geometry: BufferGeometry, material: Material, casts: boolean): Batch {
    const batch = this.#batches.get(key) ?? new Batch(this.parent, geometry, material, casts);
    this.#batches.set(key, batch);
    return batch;
  }

  /** Draws pieces whose poses are given in `frame`, with `look` in place of their own. */
  drawAll(pieces: readonly Piece[], frame: Pose, look?: Partial<Pick<Piece, "material" | "colour" | "cut">>): void {
    for (const piece of pieces) this.draw({ ...piece, ...look, pose: compose(frame, piece.pose) });
  }

  /** Stretches a form's Y from one point to another. */
  span(shape: Form, from: Vec3, to: Vec3, width: number, colour: string, material: Finish = "paint"): void {
    const pose = { position: mix(from, to, 0.5), orientation: turnBetween(UP, normalise(subtract(to, from))) };
    this.draw({ shape, material, size: [width, distance(from, to), width], pose, colour });
  }

  rod(from: Vec3, to: Vec3, width: number, colour: string, material: Finish = "paint"): void {
    this.span("cylinder", from, to, width, colour, material);
  }

  /** Darkens the ground round `foot`, where little light would reach. */
  shade({ position: [x, , z], orientation }: Pose, width: number, depth = width): void {
    const pose: Pose = { position: [x, 0.004, z], orientation };
    this.draw({ shape: "disc", material: "shade", size: [width, 1, depth], pose });
  }

  ball(centre: Vec3, width: number, colour: string, material: Finish = "paint"): void {
    this.draw({
      shape: width < 0.14 ? "bead" : "ball",
      material,
      size: [width, width, width],
      pose: at(centre),
      colour,
    });
  }
}
