import type { Vec3 } from "../../peer/math.ts";
import type { KeyPath, Note } from "./mistakes.ts";
import { kindIn, legible, type SceneOutline } from "./outline.ts";
import { ATTACHMENTS, type SceneFile, UNITS_PER_METRE } from "./schema.ts";

/** In metres. Nobody handles a longer part, and nobody could see a scene whose largest thing is smaller. */
const LONGEST_PART = 20;
const LEAST_SCENE = 0.03;
/** What the longest part of a scene is likely to be nearest to, in metres. */
const USUAL_PART = 1.2;
/** In metres: how far a grip or a point may be outside its part, and a place above the ground, without a warning. */
const ADRIFT = 0.1;
const HIGH = 4;

/** Notes what would stop people finishing a scene that makes sense. */
export function checkWorkability(scene: SceneOutline, note: Note): void {
  checkSupplies(scene, note);
  checkScale(scene, note);
}

/** Notes what is allowed, but is probably not meant. */
export function checkPlacing({ kinds, plan }: SceneFile, note: Note): void {
  const isAdrift = (spot: Vec3, size: Vec3): boolean =>
    spot.some((along, axis) => Math.abs(along) > (size[axis] ?? 0) / 2 + ADRIFT);
  const OUTSIDE = "it is outside its part: measure from the part's middle, along the part's own axes";
  for (const [name, { grips, size }] of Object.entries(kinds)) {
    for (const [at, grip] of grips.entries()) if (isAdrift(grip, size)) note(["kinds", name, "grips", at], OUTSIDE);
  }
  for (const [at, { kind, position, points }] of plan.entries()) {
    const [, height] = position;
    if (height <= 0) note(["plan", at, "position"], "the part is sunk in the ground: give the height of its middle");
    if (height > HIGH) note(["plan", at, "position"], `it is ${height} m up, which may be out of reach`);
    const size = kinds[kind]?.size;
    for (const [index, point] of points.entries())
      if (size && isAdrift(point.position, size)) note(["plan", at, "points", index, "position"], OUTSIDE);
  }
}

function checkSupplies(scene: SceneOutline, note: Note): void {
  const supplied = new Set(scene.stacks.map((stack) => stack?.makes));
  const attachments = new Set(scene.tools.flatMap((tool) => kindIn(scene, tool?.kind)?.tool?.attachments ?? []));
  const requireStack = (name: string | undefined, path: KeyPath): void => {
    const kind = kindIn(scene, name);
    if (!kind || kind.tool || supplied.has(name)) return;
    supplied.add(name);
    note(path, `no stack supplies "${name}": add one to "stacks", with "makes": "${name}"`);
  };
  for (const [at, { kind, points }] of legible(scene.plan)) {
    requireStack(kind, ["plan", at, "kind"]);
    for (const [index, { fastener: name }] of legible(points)) {
      requireStack(name, ["plan", at, "points", index, "fastener"]);
      const { needsHole, drivenBy } = kindIn(scene, name)?.fastener ?? {};
      const lacking = ATTACHMENTS.filter(
        (each) => (each === drivenBy || (each === "drill" && needsHole)) && !attachments.has(each),
      );
      if (name === undefined || lacking.length === 0) continue;
      note(
        ["kinds", name, "fastener"],
        `no tool has the ${lacking.join(" or the ")} that "${name}" needs: list one under "tools" with that in its "attachments"`,
      );
    }
  }
}

function checkScale({ kinds, stacks, units }: SceneOutline, note: Note): void {
  const sizes = Object.entries(kinds).flatMap(([name, kind]) =>
    kind?.size ? [{ name, longest: Math.max(...kind.size) }] : [],
  );
  const [largest] = sizes.sort((a, b) => b.longest - a.longest);
  if (!largest || !(largest.longest > 0)) return;
  const { name, longest } = largest;
  const inMetres = (length: number): number => length / UNITS_PER_METRE[units];
  const isTiny = [[longest], ...stacks.map((stack) => stack?.size ?? [])]
    .flat()
    .every((n) => inMetres(n) < LEAST_SCENE);
  if (inMetres(longest) <= LONGEST_PART && !isTiny) return;
  const oddness = (perMetre: number): number => Math.abs(Math.log(longest / perMetre / USUAL_PART));
  const [likely] = Object.entries(UNITS_PER_METRE).sort(([, a], [, b]) => oddness(a) - oddness(b));
  const fix =
    likely && likely[0] !== units ? `If the file is in ${likely[0]}, set "units": "${likely[0]}"` : "Check its size";
  note(
    ["kinds", name, "size"],
    `the largest part, "${name}", is ${isTiny ? "only " : ""}${longest} ${units} long. ${fix}`,
  );
}
