import { compose, ORIGIN, type Vec3, yaw } from "../../peer/math.ts";
import { at, type Brush, type Piece } from "./brush.ts";

/** In metres. The ceiling is above the head of someone at the top of the lift. */
const HEIGHT = 5;
const DADO = 1.1;
const BAY = 3;

const slab = (size: Vec3, position: Vec3, colour: string, material: Piece["material"] = "paint"): Piece => ({
  shape: "box",
  material,
  size,
  pose: at(position),
  colour,
});

/** Four walls round the circle that people stay inside, and a ceiling with lamps. */
export function buildWorkshop(brush: Brush, radius: number): void {
  const bays = Math.ceil((2 * radius) / BAY);
  const middles = Array.from(
    { length: Math.min(bays, 40) },
    (_, bay) => (((bay + 0.5) / Math.min(bays, 40)) * 2 - 1) * radius,
  );
  for (let side = 0; side < 4; side++) {
    const wall = compose({ position: ORIGIN, orientation: yaw((side * Math.PI) / 2) }, at([0, 0, -radius]));
    const pieces = [
      slab([2 * radius + 0.4, HEIGHT, 0.2], [0, HEIGHT / 2, -0.1], "#ebe7de"),
      slab([2 * radius, DADO, 0.02], [0, DADO / 2, 0], "#6f8ea3"),
      slab([2 * radius, 0.05, 0.05], [0, DADO, 0], "#3d5668"),
      ...middles.flatMap((x, bay) => [
        slab([1.9, 1.2, 0.04], [x, 3.3, 0], "#4a555e"),
        ...[-0.46, 0.46].map((pane) => slab([0.86, 1.08, 0.05], [x + pane, 3.3, 0], "#dff0fb", "paper")),
        ...((bay + side) % 2 === 0 ? toolBoard(x) : []),
      ]),
    ];
    brush.drawAll(pieces, wall);
  }
  brush.draw(slab([2 * radius, 0.1, 2 * radius], [0, HEIGHT + 0.05, 0], "#cfcdc6", "paper"));
  for (const z of middles) {
    brush.draw(slab([2 * radius, 0.25, 0.12], [0, HEIGHT - 0.125, z], "#8d959c"));
    for (const x of middles) brush.draw(slab([1.3, 0.05, 0.22], [x, HEIGHT - 0.28, z], "#ffffff", "paper"));
  }
}

function toolBoard(x: number): Piece[] {
  const tools = ["#c8452f", "#2f74d8", "#444a50", "#f2a900", "#444a50", "#c8452f"].map((colour, index) => {
    const length = 0.22 + 0.07 * ((index * 2) % 5);
    return slab([0.04, length, 0.03], [x + (index - 2.5) * 0.24, 2.05 - length / 2, 0.03], colour);
  });
  return [slab([1.7, 0.9, 0.03], [x, 1.75, 0], "#c9a572", "wood"), ...tools];
}
