import { likeliest } from "../../peer/suggestion.ts";
import type { KeyPath, Note } from "./mistakes.ts";
import { kindIn, legible, type SceneOutline } from "./outline.ts";
import { copiesIn } from "./repeat.ts";
import { BY_HAND, UNITS_PER_METRE } from "./schema.ts";

/** In metres. Nobody handles a longer part, and nobody could see a scene whose largest thing is smaller. */
const LONGEST_PART = 20;
const LEAST_SCENE = 0.03;
/** What the longest part of a scene is likely to be nearest to, in metres. */
const USUAL_PART = 1.2;

/** Notes what would stop people finishing a scene that makes sense. */
export function checkWorkability(scene: SceneOutline, note: Note): void {
  checkSupplies(scene, note);
  checkScale(scene, note);
}

function checkSupplies(scene: SceneOutline, note: Note): void {
  const supplied = new Map<string | undefined, number>();
  for (const [, { makes, count = Number.POSITIVE_INFINITY, repeat }] of legible(scene.stacks))
    supplied.set(makes, (supplied.get(makes) ?? 0) + count * copiesIn(repeat));
  const attachments = scene.tools.flatMap((tool) => kindIn(scene, tool?.kind)?.tool?.attachments ?? []);
  const wanted = new Map<string, { count: number; path: KeyPath }>();
  const want = (name: string | undefined, copies: number, path: KeyPath): void => {
    const kind = kindIn(scene, name);
    if (name === undefined || !kind || kind.tool) return;
    const { count = 0, path: first = path } = wanted.get(name) ?? {};
    wanted.set(name, { count: count + copies, path: first });
  };
  for (const [at, { kind, points, repeat }] of legible(scene.plan)) {
    want(kind, copiesIn(repeat), ["plan", at, "kind"]);
    for (const [index, point] of legible(points))
      want(point.fastener, copiesIn(repeat) * copiesIn(point.repeat), ["plan", at, "points", index, "fastener"]);
  }
  for (const [name, { count, path }] of wanted) {
    const stock = supplied.get(name);
    if (stock === undefined) note(path, `no stack supplies "${name}": add one to "stacks", with "makes": "${name}"`);
    else if (stock < count)
      note(path, `the plan takes ${count} of "${name}", and the stacks hold ${stock}: raise a "count"`);
    const { needsHole, drivenBy = BY_HAND } = kindIn(scene, name)?.fastener ?? {};
    const lacking = [needsHole ? "drill" : BY_HAND, drivenBy].filter(
      (each) => ![BY_HAND, ...attachments].includes(each),
    );
    if (lacking.length === 0) continue;
    const likely = likeliest(lacking.at(-1) ?? "", [BY_HAND, ...legible(attachments).map(([, each]) => each)]);
    const fix = likely ? `. Did you mean "${likely}"?` : ': list one under "tools" with that in its "attachments"';
    note(["kinds", name, "fastener"], `no tool has the ${lacking.join(" or the ")} that "${name}" needs${fix}`);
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
