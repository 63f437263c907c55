import type { Document, Node, Primitive } from "@gltf-transform/core";
import { greatestIndex, least, max, min } from "d3-array";
import { mat4, vec3 } from "gl-matrix";
import { nodesIn } from "../../modules/gltf/pack.ts";
import type { Solid } from "../../modules/physics/body-shape.ts";
import {
  compose,
  cross,
  distance,
  dot,
  fromAxes,
  length,
  multiply,
  normalise,
  ORIGIN,
  type Pose,
  type Quat,
  relativeTo,
  rotate,
  subtract,
  toLocal,
  toWorld,
  UNTURNED,
  type Vec3,
} from "../../peer/math.ts";
import { AXES } from "../scene/boxes.ts";

/** Parts that are alike. It is described by the first of them. */
export interface PartKind {
  /** What the file calls it, from its own name outward. */
  names: string[];
  primitives: Primitive[];
  /** From the primitives to the assembly. */
  matrix: mat4;
  /** In the assembly. */
  vertices: Vec3[];
  volume: number;
  size: Vec3;
  /** The middle of each copy's box. */
  poses: [Pose, ...Pose[]];
}

/** Of a part's size: how far a vertex of a copy may be from where the first has it. */
const LIKENESS = 0.002;
/** A turned box must be this much smaller than the upright one, to be worth its odd angles. */
const WORTH_TURNING = 0.9;
const FACES_TRIED = 12;

/** The parts of an assembly, which are its nodes with meshes, in the frame that `toScene` gives. */
export function findKinds(document: Document, toScene: mat4): PartKind[] {
  const materials = document.getRoot().listMaterials();
  const alike = new Map<string, PartKind[]>();
  for (const node of nodesIn(document)) {
    const primitives = node.getMesh()?.listPrimitives() ?? [];
    const matrix = mat4.multiply(Array<number>(16), toScene, node.getWorldMatrix());
    const lists = primitives.map((primitive) => verticesOf(primitive, matrix));
    const vertices = lists.flatMap((list) => list.vertices);
    const anchors = anchorsIn(vertices);
    if (!anchors) continue;
    const look = (primitive: Primitive): number =>
      materials.findIndex((each) => primitive.getMaterial()?.equals(each, NAME));
    const key = [vertices.length, ...primitives.map(look)].join();
    const rivals = alike.get(key) ?? [];
    alike.set(key, rivals);
    if (rivals.some((kind) => addIfCopy(kind, vertices))) continue;
    const triangles = lists.flatMap((list) => list.triangles);
    const { pose, size } = tightBox(vertices, triangles);
    const volume = Math.abs(triangles.reduce((sum, corners) => sum + volumeUnder(corners, pose.position), 0));
    rivals.push({ names: namesOf(node), primitives, matrix, vertices, volume, size, poses: [pose] });
  }
  return [...alike.values()].flat();
}

const NAME = new Set(["name"]);

type Triangle = [Vec3, Vec3, Vec3];

function namesOf(node: Node): string[] {
  const names = [node.getName(), node.getMesh()?.getName() ?? ""];
  // A node with several children names a group, and none of them.
  for (let above = node.getParentNode(); above?.listChildren().length === 1; above = above.getParentNode())
    names.push(above.getName());
  return names;
}

/** Primitives may share one list of vertices, so only those that its triangles use count. */
function verticesOf(primitive: Primitive, matrix: mat4): { vertices: Vec3[]; triangles: Triangle[] } {
  const positions = primitive.getAttribute("POSITION");
  const corners = primitive.getIndices()?.getArray() ?? Array.from(Array(positions?.getCount()).keys());
  const used = new Map<number, Vec3>();
  const vertexAt = (corner: number): Vec3 => {
    const index = corners[corner] ?? 0;
    const vertex =
      used.get(index) ?? (vec3.transformMat4([0, 0, 0], positions?.getElement(index, []) ?? ORIGIN, matrix) as Vec3);
    used.set(index, vertex);
    return vertex;
  };
  const triangles = Array.from(
    { length: corners.length / 3 },
    (_, at): Triangle => [vertexAt(3 * at), vertexAt(3 * at + 1), vertexAt(3 * at + 2)],
  );
  return { vertices: [...used].sort(([a], [b]) => a - b).map(([, vertex]) => vertex), triangles };
}

const volumeUnder = ([a, b, c]: Triangle, apex: Vec3): number =>
  dot(subtract(a, apex), cross(subtract(b, apex), subtract(c, apex))) / 6;
const normalOf = ([a, b, c]: Triangle): Vec3 => cross(subtract(b, a), subtract(c, a));

/** The indexes of three vertices that are far apart and not in line, if there are such. */
function anchorsIn(vertices: Vec3[]): number[] | undefined {
  const [first = ORIGIN] = vertices;
  const far = greatestIndex(vertices.map((vertex) => distance(vertex, first))) ?? 0;
  const areas = vertices.map((vertex) => length(normalOf([first, vertices[far] ?? first, vertex])));
  return (max(areas) ?? 0) > 0 ? [0, far, greatestIndex(areas) ?? 0] : undefined;
}

function frameOn([a, b, c]: Triangle): Pose {
  return { position: a, orientation: fromAxes(normalise(subtract(b, a)), normalise(normalOf([a, b, c]))) };
}

/** Exporters keep the order of a part's vertices in each copy, even where they do not share its mesh. */
function addIfCopy(kind: PartKind, vertices: Vec3[]): boolean {
  const anchors = anchorsIn(kind.vertices) ?? [];
  const [ofFirst, ofCopy] = [kind.vertices, vertices].map((list) =>
    frameOn(anchors.map((at) => list[at]) as Triangle),
  ) as [Pose, Pose];
  const tolerance = LIKENESS * length(kind.size);
  const matches = (vertex: Vec3, at: number): boolean =>
    distance(toWorld(ofCopy, toLocal(ofFirst, vertex)), vertices[at] ?? ORIGIN) <= tolerance;
  if (!kind.vertices.every(matches)) return false;
  const pose = compose(ofCopy, relativeTo(ofFirst, kind.poses[0]));
  // Some files have a part twice in one spot.
  if (kind.poses.every(({ position }) => distance(position, pose.position) > tolerance)) kind.poses.push(pose);
  return true;
}

export function boxRound(vertices: Vec3[], orientation: Quat): Solid {
  const spans = AXES.map((axis) => rotate(axis, orientation)).map((axis) => {
    const along = vertices.map((vertex) => dot(vertex, axis));
    return [min(along) ?? 0, max(along) ?? 0] as const;
  });
  const middle = spans.map(([from, to]) => (from + to) / 2) as Vec3;
  return {
    pose: { position: rotate(middle, orientation), orientation },
    size: spans.map(([from, to]) => to - from) as Vec3,
  };
}

/** The smallest of the upright box, and those that lie along an edge of one of the largest faces. */
function tightBox(vertices: Vec3[], triangles: Triangle[]): Solid {
  const largest = triangles
    .map((corners) => ({ corners, area: length(normalOf(corners)) }))
    .sort((a, b) => b.area - a.area)
    .slice(0, FACES_TRIED);
  const turned = largest.flatMap(({ corners: [a, b, c], area }) =>
    area > 0
      ? (
          [
            [a, b, c],
            [b, c, a],
            [c, a, b],
          ] as Triangle[]
        ).map((corners) => boxRound(vertices, frameOn(corners).orientation))
      : [],
  );
  const volumeOf = ({ size: [x, y, z] }: Solid): number => x * y * z;
  const [upright, best] = [boxRound(vertices, UNTURNED), least(turned, volumeOf)];
  return best && volumeOf(best) < WORTH_TURNING * volumeOf(upright) ? best : upright;
}

/** Gives the kind other axes, and leaves each copy where it is. */
export function turnKind(kind: PartKind, turn: Quat): void {
  kind.size = boxRound(kind.vertices, multiply(kind.poses[0].orientation, turn)).size;
  kind.poses = kind.poses.map((pose) => compose(pose, { position: ORIGIN, orientation: turn })) as PartKind["poses"];
}
