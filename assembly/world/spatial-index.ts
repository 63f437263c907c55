import RBush, { type BBox } from "rbush";
import { compareText } from "../../peer/log/record.ts";
import type { Vec3 } from "../../peer/math.ts";

type Entry<Item> = BBox & { id: string; item: Item };

const squareAround = ([x, , z]: Vec3, radius: number): BBox => ({
  minX: x - radius,
  minY: z - radius,
  maxX: x + radius,
  maxY: z + radius,
});

/** Things by where they are on the ground, at any height. */
export class SpatialIndex<Item> {
  readonly #tree = new RBush<Entry<Item>>();
  readonly #entries = new Map<string, Entry<Item>>();

  set(id: string, item: Item, position: Vec3, radius: number): void {
    this.delete(id);
    const entry = { ...squareAround(position, radius), id, item };
    this.#entries.set(id, entry);
    this.#tree.insert(entry);
  }

  delete(id: string): void {
    const entry = this.#entries.get(id);
    if (entry) this.#tree.remove(entry);
    this.#entries.delete(id);
  }

  /** All that is within `radius`, and perhaps a little more. In order of id, which is the same on every peer. */
  near(position: Vec3, radius: number): Item[] {
    const found = this.#tree.search(squareAround(position, radius));
    return found.sort((a, b) => compareText(a.id, b.id)).map(({ item }) => item);
  }
}
