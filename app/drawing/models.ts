import type { BufferGeometry, Material } from "three";
import type { Model } from "../../peer/models/model.ts";

/** All of a model that has one texture, or none. Together, a model's surfaces fill a unit cube. */
export interface Surface {
  geometry: BufferGeometry;
  material: Material;
}

const read = new Map<string, Surface[] | "reading" | "unreadable">();

/** Undefined until the model has arrived and been read, and for good if it cannot be. */
export function surfacesOf({ hash, bytes }: Model): Surface[] | undefined {
  const known = read.get(hash);
  if (!known && bytes) {
    read.set(hash, "reading");
    // The loader is large, and most scenes have no use for it.
    import("./read-model.ts")
      .then(({ readModel }) => readModel(bytes))
      .then(
        (surfaces) => read.set(hash, surfaces),
        (error: unknown) => {
          console.warn("A model cannot be read, and is drawn as a box.", error);
          read.set(hash, "unreadable");
        },
      );
  }
  return typeof known === "object" ? known : undefined;
}
