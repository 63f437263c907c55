import type { Model } from "../../modules/assets/model.ts";
import { fromDegrees, ORIGIN, type Pose, raise, UNTURNED, type Vec3 } from "../../peer/math.ts";
import type { Shape } from "./kind.ts";
import { SceneError } from "./mistakes.ts";
import { posesOf } from "./repeat.ts";
import { ENVIRONMENTS, type SceneFile } from "./schema.ts";
import { type Models, modelKey } from "./stored.ts";

export interface Environment {
  type: (typeof ENVIRONMENTS)[number] | "model";
  isIndoors: boolean;
  /** Of a model, in the world. */
  shapes: Shape[];
}

type Looks = Pick<SceneFile["props"][number], "size" | "model" | "node" | "shapes"> & { bench?: boolean };

export function assetNamed(models: Models, key: string): Model {
  const model = models.get(key);
  if (!model) throw new SceneError(`the scene lacks the model "${key}"`);
  return model;
}

/** Opening a file writes in the size of each model that has none, so that a joiner knows it before the model comes. */
export function sizeOf({ size, model }: Pick<Looks, "size" | "model">): Vec3 {
  if (!size) throw new SceneError(`the scene lacks the size of the model "${model}"`);
  return size;
}

export function shapesOf(looks: Looks, models: Models): Shape[] {
  const { model, node, shapes, bench } = looks;
  const size = sizeOf(looks);
  if (bench && !model && !shapes) return workbench(size);
  const whole: NonNullable<typeof shapes> = [
    { shape: "box", size, model, node, material: model ? "metal" : "wood", position: ORIGIN, rotation: ORIGIN },
  ];
  return [...(model || !shapes ? whole : []), ...(shapes ?? [])].flatMap((shape) => {
    const { position, rotation, repeat, model: name, node: inner, ...look } = shape;
    return posesOf({ position, rotation, repeat }).map((pose) => ({
      ...look,
      size: sizeOf(shape),
      ...(name && { model: assetNamed(models, modelKey(name, inner)) }),
      pose,
    }));
  });
}

function workbench([width, height, depth]: Vec3): Shape[] {
  const side = Math.min(0.06, width / 4, height / 4, depth / 4);
  const at = (position: Vec3): Pose => ({ position, orientation: UNTURNED });
  const board = (size: Vec3, y: number): Shape => ({
    shape: "box",
    material: "wood",
    colour: "#b98d5a",
    size,
    pose: at([0, y, 0]),
  });
  const leg = (x: number, z: number): Shape => ({
    ...{ shape: "box", material: "paint", colour: "#35506b" },
    size: [side, height - side, side],
    pose: at([x * (width / 2 - side), -side / 2, z * (depth / 2 - side)]),
  });
  return [
    board([width, side, depth], (height - side) / 2),
    board([width - 2 * side, side / 3, depth - 2 * side], -height / 4),
    ...[-1, 1].flatMap((x) => [leg(x, -1), leg(x, 1)]),
  ];
}

export function environmentOf({ environment }: SceneFile, models: Models): Environment {
  if (typeof environment === "string") {
    const type = ENVIRONMENTS.find((name) => name === environment);
    if (!type) throw new SceneError(`the scene lacks the model "${environment}"`);
    return { type, isIndoors: type === "workshop", shapes: [] };
  }
  const { position = ORIGIN, rotation, light } = environment;
  const pose = raise({ position, orientation: fromDegrees(rotation) }, sizeOf(environment)[1] / 2);
  const shapes = shapesOf(environment, models).map((shape) => ({ ...shape, pose }));
  return { type: "model", isIndoors: light === "indoors", shapes };
}
