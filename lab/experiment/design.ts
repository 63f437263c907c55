import { range } from "d3-array";
import * as v from "valibot";
import type { RunOrders } from "../../assembly/experiment/protocol.ts";
import { newRoomCode } from "../../peer/transport/link.ts";
import { budgetFor, networkBetween } from "../study/conditions.ts";
import { type Experiment, experimentSchema } from "./experiment-file.ts";

export const DESIGN_FORMAT = 1;

const id = v.pipe(v.string(), v.regex(/^[PC]\d+$/));
const runSchema = v.object({ code: v.string(), scene: v.string(), condition: v.string() });

export const designSchema = v.object({
  format: v.literal(DESIGN_FORMAT),
  experiment: experimentSchema,
  groups: v.array(
    v.object({ people: v.array(v.object({ id, code: v.string() })), bots: v.array(id), runs: v.array(runSchema) }),
  ),
});

/** Who does what, in which order, and in which rooms. It is drawn once, and kept in the experiment's folder. */
export type Design = v.InferOutput<typeof designSchema>;
export type Group = Design["groups"][number];

/** Williams's square: each comes in each position, and straight after each other, equally often. An odd count takes two. */
export function balancedOrders(count: number): number[][] {
  const first = range(count).map((at) => (at % 2 ? (at + 1) / 2 : (count - at / 2) % count));
  const square = range(count).map((row) => first.map((item) => (item + row) % count));
  return count % 2 && count > 1 ? [...square, ...square.map((order) => order.toReversed())] : square;
}

/** `scenes` are the names that its scenes go by. Each is run under each condition. */
export function drawDesign(experiment: Experiment, scenes: string[]): Design {
  const { participants, groupSize, confederates, conditions } = experiment;
  const cells = scenes.flatMap((scene) => conditions.map(({ name }) => ({ scene, condition: name })));
  const orders = balancedOrders(cells.length);
  const numbered = (letter: string, index: number): string =>
    letter + String(index + 1).padStart(String(participants).length + 1, "0");
  const groups = range(participants / groupSize).map((group) => ({
    people: range(groupSize).map((member) => ({ id: numbered("P", group * groupSize + member), code: newRoomCode() })),
    bots: range(confederates).map((bot) => numbered("C", group * confederates + bot)),
    runs: (orders[group % orders.length] ?? [])
      .flatMap((cell) => cells[cell] ?? [])
      .map((cell) => ({ ...cell, code: newRoomCode() })),
  }));
  return { format: DESIGN_FORMAT, experiment, groups };
}

/** Each of a group's runs, for the member with this id. Members are numbered from 1, with confederates last. */
export function ordersFor({ experiment }: Design, { people, bots, runs }: Group, member: string): RunOrders[] {
  const members = [...people.map((person) => person.id), ...bots];
  const own = members.indexOf(member) + 1;
  return runs.map(({ code, scene, condition: name }) => {
    const condition = experiment.conditions.find((each) => each.name === name);
    if (!condition) throw new Error(`the experiment's folder names the condition "${name}", which it lacks`);
    const { seconds, timing, mode, delivery, rates } = condition;
    const ways = members.flatMap((other, at) =>
      other === member
        ? []
        : [[other, { from: networkBetween(condition, at + 1, own), to: networkBetween(condition, own, at + 1) }]],
    );
    return {
      code,
      scene,
      seconds,
      timing,
      mode,
      delivery,
      rates,
      budget: budgetFor(condition),
      ways: Object.fromEntries(ways),
    };
  });
}
