/** Keys and list positions, from the top of a scene. */
export type KeyPath = (string | number)[];

export interface Mistake {
  path: KeyPath;
  /** What is wrong, and a likely fix. */
  message: string;
}

export type Note = (path: KeyPath, message: string) => void;

/** Its message has one line for each mistake. */
export class SceneError extends Error {}

export const wordsFor = ({ path, message }: Mistake): string =>
  path.length > 0 ? `${path.join(".")}: ${message}` : message;

/** Looking stops past this many, as each suggestion searches every name. */
export const MISTAKES_SHOWN = 100;

class EnoughFound extends Error {}

/** Runs `look`, and returns what it noted. The copies of a repeated thing share a path, and only the first is kept. */
export function collect(look: (note: Note) => void): Mistake[] {
  const found = new Map<string, Mistake>();
  try {
    look((path, message) => {
      const key = JSON.stringify(path);
      if (!found.has(key)) found.set(key, { path, message });
      if (found.size > MISTAKES_SHOWN) throw new EnoughFound();
    });
  } catch (error) {
    if (!(error instanceof EnoughFound)) throw error;
  }
  return [...found.values()];
}
