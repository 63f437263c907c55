import { type Document, getBounds } from "@gltf-transform/core";
import { max, median } from "d3-array";
import { mat4, vec3 } from "gl-matrix";
import { sceneOf } from "../../modules/gltf/document.ts";
import { fromDegrees, ORIGIN, subtract, UNTURNED, type Vec3 } from "../../peer/math.ts";
import { LIFTABLE_KG } from "../scene/kind.ts";
import { boxRound, findKinds, type PartKind } from "./parts.ts";

const METRES_IN = { m: 1, cm: 0.01, mm: 0.001, in: 0.0254 };
const TO_Y_UP = { y: [0, 0, 0], z: [-90, 0, 0], x: [0, 0, 90], "-y": [180, 0, 0], "-z": [90, 0, 0], "-x": [0, 0, -90] };

/** What a file does not say, or says wrongly. */
export interface Assumptions {
  units: keyof typeof METRES_IN;
  up: keyof typeof TO_Y_UP;
  scale: number;
  /** In kilograms for each cubic metre. */
  density: number;
  on: "floor" | "bench";
}

export const BENCH_HEIGHT = 0.85;
const ALUMINIUM = 2_700;
/** glTF is meant to be in metres, but an assembly that is this many across is not. */
const IMPLAUSIBLE = { cm: 30, mm: 100 };
/** In metres. */
const HANDLED = { smallestPart: 0.015, enlargedPart: 0.03, enlargedWhole: 2, height: 3, length: 6 };
const FITS_A_BENCH = { height: 0.8, length: 1.3 };

const roundedDown = (value: number): number => {
  const step = 10 ** (Math.floor(Math.log10(value)) - 1);
  return Number((Math.floor(value / step) * step).toPrecision(2));
};

export interface Standing {
  kinds: PartKind[];
  /** Of the whole, in metres. */
  size: Vec3;
  assumed: Assumptions;
  /** A sentence for each assumption, which ends with the flag that changes it. */
  said: string[];
}

/** The assembly's parts, upright and in metres, standing in the middle of the floor or of a bench. */
export function standUp(document: Document, given: Partial<Assumptions>, usual: Partial<Assumptions> = {}): Standing {
  const bounds = getBounds(sceneOf(document));
  const across = Math.max(...subtract(bounds.max, bounds.min));
  const units = given.units ?? usual.units ?? (across > IMPLAUSIBLE.mm ? "mm" : across > IMPLAUSIBLE.cm ? "cm" : "m");
  const up = given.up ?? usual.up ?? "y";
  const placed = (scale: number, by: Vec3): mat4 =>
    mat4.fromRotationTranslationScale(
      Array<number>(16),
      fromDegrees(TO_Y_UP[up] as Vec3),
      by,
      Array<number>(3).fill(scale * METRES_IN[units]),
    );
  const trueKinds = findKinds(document, placed(1, ORIGIN));
  const corners = [0, 1, 2, 3, 4, 5, 6, 7].map(
    (corner) => ORIGIN.map((_, axis) => bounds[corner & (1 << axis) ? "max" : "min"][axis] ?? 0) as Vec3,
  );
  const whole = boxRound(
    corners.map((corner) => vec3.transformMat4([0, 0, 0], corner, placed(1, ORIGIN)) as Vec3),
    UNTURNED,
  );
  const scale = given.scale ?? scaleFor(trueKinds, whole.size);
  const size = whole.size.map((side) => side * scale) as Vec3;
  const on =
    given.on ?? (size[1] <= FITS_A_BENCH.height && Math.max(...size) <= FITS_A_BENCH.length ? "bench" : "floor");
  const [x, y, z] = whole.pose.position.map((along) => along * scale) as Vec3;
  const kinds = findKinds(document, placed(scale, [-x, size[1] / 2 - y + (on === "bench" ? BENCH_HEIGHT : 0), -z]));
  const liftable = LIFTABLE_KG / (max(kinds, ({ volume }) => volume) ?? 0);
  const density = given.density ?? (liftable < ALUMINIUM ? roundedDown(liftable) : ALUMINIUM);
  const centimetres = size.map((side) => Number((100 * side).toPrecision(3))).join(" by ");
  const why = (name: keyof Assumptions, reason: string): string => (given[name] === undefined ? reason : "");
  const said = [
    `Its lengths are in ${units}${why("units", usual.units ? ", as STEP gives them" : units === "m" ? ", as glTF's should be" : ", or it would be huge")} (--units).`,
    `Up is ${up.toUpperCase()} (--up).`,
    `It is at ${scale === 1 ? "its true size" : `${scale} times its true size${why("scale", ", so that people can handle it")}`}: ${centimetres} cm (--scale).`,
    `It weighs ${density} kg for each cubic metre${why("density", density === ALUMINIUM ? ", as aluminium does" : ", so that one person can lift each part")} (--density).`,
    `It stands on ${on === "bench" ? "a bench" : "the floor"} (--on).`,
  ];
  return { kinds, size, assumed: { units, up, scale, density, on }, said };
}

function scaleFor(kinds: PartKind[], size: Vec3): number {
  const longest = Math.max(...size);
  const fitting = Math.min(HANDLED.height / size[1], HANDLED.length / longest);
  if (fitting < 1) return roundedDown(fitting);
  const usual = median(kinds, (kind) => Math.max(...kind.size)) ?? longest;
  const enlarging = Math.min(HANDLED.enlargedPart / usual, HANDLED.enlargedWhole / longest);
  return usual < HANDLED.smallestPart && enlarging > 1 ? roundedDown(enlarging) : 1;
}
