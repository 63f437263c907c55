import { parseArgs } from "node:util";
import { runCrowdFaults } from "./crowd-run.ts";
import { runGraphFaults } from "./graph-run.ts";
import { runFaults } from "./run.ts";

const { values } = parseArgs({
  options: {
    seed: { type: "string", default: "1" },
    count: { type: "string", default: "1" },
    graph: { type: "boolean" },
    hosts: { type: "boolean" },
    crowd: { type: "boolean" },
    scene: { type: "string", default: "archway" },
  },
});
const [first, count] = [Number(values.seed), Number(values.count)];
if (!Number.isInteger(first) || !Number.isInteger(count) || count < 1) {
  throw new RangeError("--seed and --count take whole numbers");
}

const kind = (["hosts", "graph", "crowd"] as const).find((name) => values[name]);
const flags = kind ? `--${kind}` : `--scene ${values.scene}`;
let failed = 0;
let joined = 0;
for (let seed = first; seed < first + count; seed++) {
  const { failures, history, joins } =
    values.graph || values.hosts
      ? { ...runGraphFaults(seed, values.hosts), joins: 0 }
      : await (values.crowd ? runCrowdFaults(seed) : runFaults(seed, values.scene));
  joined += joins;
  if (failures.length > 0) {
    failed++;
    console.log(
      [`Seed ${seed} failed. Repeat it with: npm run faults -- --seed ${seed} ${flags}`, ...history, ...failures].join(
        "\n  ",
      ),
    );
  }
  if ((seed - first + 1) % 50 === 0) console.error(`${seed - first + 1} of ${count} seeds run`);
}
console.log(`${count - failed} passed, ${failed} failed`);
if (joined > 0) console.log(`${joined} free joins stood at the ends of the runs`);
process.exitCode = failed > 0 ? 1 : 0;
