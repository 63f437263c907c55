import type { Model } from "../../modules/assets/model.ts";
import { readModel, type Surface } from "./read-model.ts";

const read = new Map<string, Surface[] | "reading" | "unreadable">();

/** Undefined until the model has arrived and been read, and for good if it cannot be. */
export function surfacesOf({ hash, bytes }: Model): Surface[] | undefined {
  const known = read.get(hash);
  if (!known && bytes) {
    read.set(hash, "reading");
    readModel(bytes).then(
      (surfaces) => read.set(hash, surfaces),
      (error: unknown) => {
        console.warn("A model cannot be read, and is drawn as a box.", error);
        read.set(hash, "unreadable");
      },
    );
  }
  return typeof known === "object" ? known : undefined;
}
