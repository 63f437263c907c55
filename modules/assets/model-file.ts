/** Its message follows the model's name. */
export class ModelError extends Error {}

export function damaged(how: string): never {
  throw new ModelError(`is damaged: ${how}. Export it again`);
}

/** Gives a file by its path from the scene file, or nothing if there is none. It may cut one short after `mostBytes`. */
export type ReadBeside = (path: string, mostBytes: number) => Promise<Uint8Array | undefined>;

export const MODEL_FILE = /\.(glb|gltf|stl)$/i;
export const STEP_FILE = /\.(stp|step)$/i;
