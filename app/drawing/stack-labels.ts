import { turnedSize } from "../../assembly/scene/boxes.ts";
import type { Stack } from "../../assembly/scene/scene.ts";
import { add, clamp, distance, dot, flat, normalise, subtract, type Vec3 } from "../../peer/math.ts";

/** In heights of a tag. */
const WIDTH = { ofALetter: 0.36, ofTheEnds: 0.7 };
const SPACING = 1.15;

export const tagHeightAt = (metres: number): number => clamp(metres * 0.036, 0.04, 0.22);

interface Label {
  id: string;
  text: string;
  position: Vec3;
  height: number;
}

/** Each stack's name, above it. One that a nearer name, or the part under that, would cover is raised clear. */
export function stackLabels(stacks: (Stack & { left?: number })[], eyes: Vec3): Label[] {
  const labels = stacks
    .map(({ id, makes, offered, left = 1 }) => {
      const text = left > 1 ? `${makes.label} × ${left}` : makes.label;
      const position = add(offered.position, [0, turnedSize(makes.size, offered.orientation)[1] / 2 + 0.18, 0]);
      const way = flat(subtract(position, eyes));
      const [range, height] = [distance(flat(position), flat(eyes)), tagHeightAt(distance(position, eyes))];
      const width = height * (WIDTH.ofTheEnds + WIDTH.ofALetter * text.length);
      return { id, text, position, height, range, way: normalise(way), across: width / range };
    })
    .sort((a, b) => a.range - b.range);
  const slopeOf = ({ position, range }: (typeof labels)[number]): number => (position[1] - eyes[1]) / range;
  for (const [index, label] of labels.entries()) {
    for (const nearer of labels.slice(0, index).sort((a, b) => slopeOf(a) - slopeOf(b))) {
      const apart = Math.acos(clamp(dot(label.way, nearer.way), -1, 1));
      const gap = (SPACING * (label.height / label.range + nearer.height / nearer.range)) / 2;
      if (apart < (SPACING * (label.across + nearer.across)) / 2 && slopeOf(label) < slopeOf(nearer) + gap)
        label.position[1] = eyes[1] + (slopeOf(nearer) + gap) * label.range;
    }
  }
  return labels;
}
