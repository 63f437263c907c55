import {
  BufferGeometry,
  EdgesGeometry,
  Float32BufferAttribute,
  LineBasicMaterial,
  LineSegments,
  type Object3D,
} from "three";
import type { PlaceView, View } from "../../assembly/api.ts";
import type { Shape } from "../../assembly/scene/kind.ts";
import type { Scene } from "../../assembly/scene/scene.ts";
import { compose, toWorld } from "../../peer/math.ts";
import type { Brush } from "./brush.ts";
import { forms } from "./forms.ts";

const OPEN_COLOUR = "#8ff3ff";

function edgesOf(shape: Shape, place: PlaceView): number[] {
  const ends = new EdgesGeometry(forms[shape.shape], 40).getAttribute("position");
  const frame = compose(place.pose, shape.pose);
  const [width, height, depth] = shape.size;
  return Array.from({ length: ends.count }, (_, end) =>
    toWorld(frame, [ends.getX(end) * width, ends.getY(end) * height, ends.getZ(end) * depth]),
  ).flat();
}

/** What goes where: open places bright and filled, those still waiting as faint lines. */
export class Outline {
  readonly #lines = {
    open: new LineSegments(undefined, new LineBasicMaterial({ color: "#e6fdff" })),
    waiting: new LineSegments(undefined, new LineBasicMaterial({ transparent: true, opacity: 0.4, depthWrite: false })),
  };
  #traced = "";

  constructor(parent: Object3D) {
    parent.add(this.#lines.open, this.#lines.waiting);
  }

  clear(): void {
    this.#traced = "";
    for (const lines of Object.values(this.#lines)) lines.visible = false;
  }

  draw(brush: Brush, scene: Scene, view: View): void {
    const shapesOf = (place: PlaceView): Shape[] => scene.kinds.get(place.kind)?.shapes ?? [];
    for (const place of view.places) {
      if (place.state === "open")
        brush.drawAll(shapesOf(place), place.pose, { material: "ghost", colour: OPEN_COLOUR });
    }
    const states = scene.hash + view.places.map((place) => place.state).join();
    if (states === this.#traced) return;
    this.#traced = states;
    for (const [state, lines] of Object.entries(this.#lines)) {
      const ends = view.places
        .filter((place) => place.state === state)
        // A model's box is not its shape, and dozens of them are a thicket.
        .flatMap((place) =>
          shapesOf(place)
            .filter(({ model }) => state === "open" || !model)
            .flatMap((shape) => edgesOf(shape, place)),
        );
      lines.visible = true;
      lines.geometry.dispose();
      lines.geometry = new BufferGeometry().setAttribute("position", new Float32BufferAttribute(ends, 3));
    }
  }
}
