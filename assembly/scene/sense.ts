import { limits } from "../../peer/limits.ts";
import { distance, length } from "../../peer/math.ts";
import { suggestion } from "../../peer/suggestion.ts";
import { isHeavy, massOf } from "./kind.ts";
import type { KeyPath, Note } from "./mistakes.ts";
import { kindIn, legible, type SceneOutline } from "./outline.ts";
import { copiesIn, numbered } from "./repeat.ts";
import { BY_HAND, UNITS_PER_METRE } from "./schema.ts";

const LEAST_GRIP_GAP = 0.01;

/** Notes what leaves a scene without a meaning: names that lead nowhere, cycles, and counts past the limits. */
export function checkSense(scene: SceneOutline, note: Note): void {
  checkGrips(scene, note);
  checkKindNames(scene, note);
  for (const [name, kind] of Object.entries(scene.kinds)) {
    if (kind?.tool?.attachments.includes(BY_HAND))
      note(["kinds", name, "tool", "attachments"], `"${BY_HAND}" means that no tool is needed: choose another name`);
  }
  if (scene.challenge && scene.plan.length > 0) note(["challenge"], "it has both a plan and a challenge: remove one");
  if (isWithinLimits(scene, note)) checkOrder(scene, note);
}

function checkGrips({ kinds, units }: SceneOutline, note: Note): void {
  for (const [name, kind] of Object.entries(kinds)) {
    if (!kind || kind.grips.length > limits.grips) continue;
    if (kind.weight && isHeavy(massOf({ weight: kind.weight, size: [0, 0, 0] })) && kind.grips.length < 2) {
      note(
        ["kinds", name, "weight"],
        `"${name}" is heavy, so it needs a grip for each of two people: list two "grips"`,
      );
    }
    const grips = legible(kind.grips);
    for (const [at, grip] of grips) {
      if (grips.some(([other, spot]) => other < at && distance(grip, spot) / UNITS_PER_METRE[units] < LEAST_GRIP_GAP))
        note(["kinds", name, "grips", at], `"${name}" has two grips in one spot: move them 1 cm apart or more`);
    }
  }
}

function checkKindNames(scene: SceneOutline, note: Note): void {
  const names = Object.keys(scene.kinds);
  const find = (name: string | undefined, path: KeyPath) => {
    if (name !== undefined && !Object.hasOwn(scene.kinds, name))
      note(path, `unknown kind "${name}". ${suggestion(name, names)}`);
    return kindIn(scene, name);
  };
  for (const [at, { makes }] of legible(scene.stacks)) {
    const path = ["stacks", at, "makes"];
    if (find(makes, path)?.tool) note(path, `a stack makes "${makes}", which is a tool: list it under "tools"`);
  }
  for (const [at, { kind }] of legible(scene.tools)) {
    const path = ["tools", at, "kind"];
    const found = find(kind, path);
    if (found && !found.tool) note(path, `"${kind}" is not a tool: give that kind a "tool", or make it in a stack`);
  }
  for (const [at, { kind, points }] of legible(scene.plan)) {
    const part = find(kind, ["plan", at, "kind"]);
    if (part?.tool || part?.fastener)
      note(["plan", at, "kind"], `"${kind}" is not a building part: fasteners go in "points", and tools in "tools"`);
    for (const [index, { fastener, direction }] of legible(points)) {
      const path = ["plan", at, "points", index];
      const found = find(fastener, [...path, "fastener"]);
      if (found && !found.fastener)
        note([...path, "fastener"], `"${fastener}" is not a fastener: name a kind that has "fastener"`);
      if (direction && length(direction) === 0)
        note([...path, "direction"], "it has no direction: [0, -1, 0], for one, is downward");
    }
  }
  find(scene.challenge?.body?.kind, ["challenge", "body", "kind"]);
  for (const [at, { kind }] of legible(scene.challenge?.load ?? [])) find(kind, ["challenge", "load", at, "kind"]);
}

function total<Item extends Pick<NonNullable<SceneOutline["plan"][number]>, "repeat">>(
  items: (Item | undefined)[],
  within: (item: Item) => number = () => 1,
): number {
  return legible(items).reduce((sum, [, item]) => sum + copiesIn(item.repeat) * within(item), 0);
}

function isWithinLimits(scene: SceneOutline, note: Note): boolean {
  const shapes = new Map(Object.entries(scene.kinds).map(([name, kind]) => [name, total(kind?.shapes ?? [])]));
  const shapesOf = (name = ""): number => 1 + (shapes.get(name) ?? 0);
  const places = total(scene.plan);
  const pieces =
    Object.keys(scene.kinds).reduce((sum, name) => sum + shapesOf(name), 0) +
    total(scene.stacks, ({ makes }) => shapesOf(makes)) +
    total(scene.tools, ({ kind }) => shapesOf(kind)) +
    total(scene.props, (prop) => 1 + total(prop.shapes)) +
    total(scene.plan, ({ kind, points, needs }) => shapesOf(kind) + total(points) + needs.length);
  if (places > limits.places) note(["plan"], `the plan has ${places} places, and the limit is ${limits.places}`);
  else if (pieces > limits.pieces)
    note([], `after repetition it has ${pieces} shapes, points and needs, and the limit is ${limits.pieces}`);
  return places <= limits.places && pieces <= limits.pieces;
}

type Needs = Map<string, { id: string; path: KeyPath }[]>;

function checkOrder({ plan }: SceneOutline, note: Note): void {
  const needsOf: Needs = new Map();
  const placeOf = new Map<string, string>();
  const targets: { id: string; onto: string; path: KeyPath }[] = [];
  for (const [at, place] of legible(plan)) {
    const copies = copiesIn(place.repeat);
    for (let copy = 0; copy < copies && place.id !== undefined; copy++) {
      const id = numbered(place.id, copy, copies);
      const needs = legible(place.needs).map(([index, need]) => ({
        id: numbered(need, copy, copies),
        path: ["plan", at, "needs", index],
      }));
      const fix = copy > 0 ? `number the copies, as "${id}-{i}"` : "rename one";
      if (needsOf.has(id)) note(["plan", at, "id"], `two places are called "${id}": ${fix}`);
      else needsOf.set(id, needs);
      for (const [index, point] of legible(place.points)) {
        const path = ["plan", at, "points", index];
        if (point.onto) targets.push({ id, onto: numbered(point.onto, copy, copies), path: [...path, "onto"] });
        if (point.id === undefined) continue;
        const step = numbered(point.id, copy, copies);
        if (needsOf.has(step)) note([...path, "id"], `a place or another point is called "${step}": ${fix}`);
        else needsOf.set(step, [{ id, path: [...path, "id"] }]);
        placeOf.set(step, id);
      }
    }
  }
  for (const { id, onto, path } of targets) {
    if (!needsOf.get(id)?.some((need) => (placeOf.get(need.id) ?? need.id) === onto))
      note(path, `"${id}" does not need "${onto}": add that to its "needs"`);
  }
  const ids = [...needsOf.keys()];
  const told = new Set<string>();
  for (const { id, path } of [...needsOf.values()].flat()) {
    if (needsOf.has(id) || told.has(path.join())) continue;
    told.add(path.join());
    note(path, `unknown place "${id}". ${suggestion(id, ids)}`);
  }
  checkCycles(needsOf, note);
}

function checkCycles(needsOf: Needs, note: Note): void {
  const seen = new Set<string>();
  const trail: string[] = [];
  const visit = (id: string): void => {
    if (seen.has(id)) return;
    seen.add(id);
    trail.push(id);
    for (const need of needsOf.get(id) ?? []) {
      const from = trail.indexOf(need.id);
      if (from < 0) visit(need.id);
      else note(need.path, `the plan has a cycle: ${[id, ...trail.slice(from)].join(" needs ")}. Remove one of these`);
    }
    trail.pop();
  };
  for (const id of needsOf.keys()) visit(id);
}
