import * as Plot from "@observablehq/plot";
import { extent } from "simple-statistics";
import type { Scene } from "../../assembly/scene/scene.ts";
import type { Solid } from "../../modules/physics/body-shape.ts";
import { toWorld, type Vec3 } from "../../peer/math.ts";
import { axisBelow, figureOf, sayTick, styleOf, WIDTH } from "./figure.ts";
import type { Figure } from "./report.ts";
import type { Participant, Waypoint } from "./survey.ts";

const MARGIN_LEFT = 44;
const MARGIN_RIGHT = 20;
const ON_GROUND = { x: ([x]: Vec3) => x, y: ([, , z]: Vec3) => z };
const CORNERS = [-0.5, 0.5].flatMap((x) => [-0.5, 0.5].flatMap((y) => [-0.5, 0.5].map((z): Vec3 => [x, y, z])));

const cornersOf = ({ pose, size: [width, height, depth] }: Solid): Vec3[] =>
  CORNERS.map(([x, y, z]) => toWorld(pose, [x * width, y * height, z * depth]));

function outlines(solids: Solid[], style: Plot.DelaunayOptions): Plot.Markish {
  const corners = solids.flatMap(cornersOf);
  return Plot.hull(corners, { ...ON_GROUND, z: (_, index) => Math.floor(index / CORNERS.length), ...style });
}

/** A path, cut at each teleport. */
function stretchesOf(path: Waypoint[]): Vec3[][] {
  const stretches: Vec3[][] = [];
  for (const { position, isJump } of path) {
    if (isJump) stretches.push([]);
    stretches.at(-1)?.push(position);
  }
  return stretches;
}

/** One plan for each person, from above, all of the same square of ground. */
export function planViews(scene: Scene, people: Participant[]): Figure[] {
  const places = [...scene.places.values()].map(({ pose, kind }) => ({ pose, size: kind.size }));
  const everywhere = [
    scene.start,
    ...[...places, ...scene.stacks].flatMap(cornersOf),
    ...people.flatMap(({ path }) => path.map(({ position }) => position)),
  ];
  const [[west, east], [north, south]] = [extent(everywhere.map(ON_GROUND.x)), extent(everywhere.map(ON_GROUND.y))];
  const half = Math.max(east - west, south - north) / 2 + 0.5;
  const around = (middle: number) => ({ domain: [middle - half, middle + half], ticks: 6, tickFormat: sayTick });

  const { colour } = styleOf(0);

  return people.map(({ name, path }, index) => {
    const stretches = stretchesOf(path);
    const leaps = stretches.slice(1).map((stretch, at) => [stretches[at]?.at(-1), stretch[0]]);
    const ends = (waypoints: Waypoint[], fill: string) =>
      Plot.dot(
        waypoints.map(({ position }) => position),
        { ...ON_GROUND, r: 5, stroke: "#222", fill },
      );
    return figureOf({
      name: `path-${index + 1}`,
      heading: name,
      frameHeight: WIDTH - MARGIN_LEFT - MARGIN_RIGHT,
      marginLeft: MARGIN_LEFT,
      marginRight: MARGIN_RIGHT,
      x: { ...around((west + east) / 2), ...axisBelow("x across and z down (m)") },
      y: { ...around((north + south) / 2), reverse: true, label: null },
      marks: [
        Plot.frame({ stroke: "#bbb" }),
        outlines(places, { fill: "#d4d4d4" }),
        outlines(scene.stacks, { stroke: "#777", strokeWidth: 1 }),
        leaps.map((leap) => Plot.line(leap, { ...ON_GROUND, stroke: colour, strokeWidth: 1, strokeDasharray: "1 4" })),
        stretches.map((stretch) => Plot.line(stretch, { ...ON_GROUND, stroke: colour, strokeOpacity: 0.75 })),
        ends(path.slice(0, 1), "white"),
        ends(path.slice(-1), "#222"),
      ],
    });
  });
}
