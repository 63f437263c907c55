import { cpus, loadavg } from "node:os";
import { Command, Option } from "commander";
import { botMotion } from "../lab/bench/bot-motion.ts";
import { readMotion } from "../lab/bench/motion-file.ts";
import { carriers } from "./carriers.ts";
import { events } from "./events.ts";
import { fingers } from "./fingers.ts";
import { forwarding } from "./forwarding.ts";
import { frame } from "./frame/frame.ts";
import { lateCallbacks } from "./late-callbacks.ts";
import { models } from "./models.ts";
import { plaza } from "./plaza.ts";
import { predictors } from "./predictors.ts";
import { realForwarding } from "./real/forwarding.ts";
import { largestRoom } from "./real/largest-room.ts";
import { realModels } from "./real/models.ts";
import { recovery } from "./real/recovery.ts";
import { serverLoad } from "./real/server-load.ts";
import { webrtc } from "./real/webrtc.ts";
import { rest } from "./rest.ts";
import { rival } from "./rival/rival.ts";
import { trackedControllers } from "./rival/tracked-controllers.ts";
import { denseCrowd } from "./scale/dense-crowd.ts";
import { messages } from "./scale/messages.ts";
import { parts } from "./scale/parts.ts";
import { swamped } from "./scale/swamped.ts";
import type { Inputs, Section } from "./section.ts";

const SIMULATED: Record<string, Section> = {
  rival,
  "tracked-controllers": trackedControllers,
  rest,
  events,
  "late-callbacks": lateCallbacks,
  carriers,
  predictors,
  fingers,
  plaza,
  swamped,
  "dense-crowd": denseCrowd,
  messages,
  parts,
  frame,
  models,
  forwarding,
};
/** These take minutes of real time, and most need root, so they run only when named. */
const REAL: Record<string, Section> = {
  webrtc,
  "largest-room": largestRoom,
  "real-models": realModels,
  "real-forwarding": realForwarding,
  "server-load": serverLoad,
  recovery,
};
const SECTIONS = { ...SIMULATED, ...REAL };

const command = new Command("npm run bench --")
  .argument("[recordings...]", "CSV files as for `joinery bench`, and at most one JSON file of tracked fingers")
  .addOption(new Option("--only <sections...>", "run these sections").choices(Object.keys(SECTIONS)))
  .option("--plots <folder>", "write the plots there, as SVG")
  .parse();
const { only = Object.keys(SIMULATED), plots } = command.opts<{ only?: string[]; plots?: string }>();

async function readInputs(paths: string[]): Promise<Inputs> {
  const fingersPath = paths.find((path) => path.endsWith(".json"));
  const motions = await Promise.all(paths.filter((path) => path !== fingersPath).map(readMotion));
  if (motions.length > 0) return { motions, paths, fingersPath, plots };
  console.log("No recording was given, so this is the bots' motion. The targets are meant for people's.");
  return { motions: await botMotion(), paths, fingersPath, plots };
}

try {
  const inputs = await readInputs(command.args);
  console.log(`Node ${process.version} on ${cpus().length} cores of ${cpus()[0]?.model}.`);
  console.log(`Motion: ${inputs.motions.map(({ name }) => name).join(", ")}.`);
  for (const name of only) {
    console.log(`\n## ${name} (load average ${loadavg()[0]?.toFixed(1)})\n`);
    for (const { what, measured, most, unit } of (await SECTIONS[name]?.(inputs)) ?? []) {
      const isMet = measured <= most;
      const [figure, bound] = [measured, most].map((value) => `${Number(value.toPrecision(3))} ${unit}`.trim());
      console.log(`${isMet ? "met   " : "MISSED"} ${what}: ${figure} (at most ${bound})`);
      if (!isMet) process.exitCode = 1;
    }
  }
} catch (error) {
  console.error(error instanceof Error && !process.env.JOINERY_DEBUG ? `error: ${error.message}` : error);
  process.exitCode = 1;
}
