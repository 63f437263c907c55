import { isDeepStrictEqual } from "node:util";
import { confederatesAt } from "../lab/experiment/confederate.ts";
import { balancedOrders, type Design, drawDesign } from "../lab/experiment/design.ts";
import { type Experiment, loadExperiment } from "../lab/experiment/experiment-file.ts";
import { ExperimentFolder } from "../lab/experiment/folder.ts";
import { GroupSession } from "../lab/experiment/group-session.ts";
import { loadScene } from "../lab/scene-file.ts";
import { joinRoom } from "../peer/join/join-room.ts";
import { limits } from "../peer/limits.ts";
import type { Room } from "../peer/types.ts";
import { requireBuiltPage } from "./built-page.ts";
import { interrupted } from "./interrupted.ts";
import { loadServedScenes } from "./served-scenes.ts";
import { startServer } from "./server.ts";

interface ExperimentOptions {
  dir: string;
  port: number;
  lan?: boolean;
  server?: string;
  certificate?: string;
  check?: boolean;
}

const TICK_MS = 500;

export async function experiment(file: string, options: ExperimentOptions): Promise<void> {
  const { experiment: wanted, sceneFiles } = await loadExperiment(file);
  const scenes = await scenesOf(wanted, sceneFiles);
  if (options.check) return console.log(describe(drawDesign(wanted, scenes)));
  if (!options.dir) throw new Error("Give --dir, the folder where the results are kept.");
  const folder = new ExperimentFolder(options.dir);
  const kept = folder.readDesign();
  if (kept && !isDeepStrictEqual(kept.experiment, JSON.parse(JSON.stringify(wanted))))
    throw new Error(
      `${options.dir} holds an experiment that differs from ${file}. Undo the change, or give another --dir.`,
    );
  const design = kept ?? drawDesign(wanted, scenes);
  if (!kept) folder.writeDesign(design);

  const site = await siteFor(options, sceneFiles);
  const access = { certificate: options.certificate };
  const rooms: Room[] = [];
  const sessions: GroupSession[] = [];
  let timer: NodeJS.Timeout | undefined;
  try {
    const lineTo = async ({ id, code }: { id: string; code: string }) => {
      const room = await joinRoom({ code, server: site.url, name: "Experimenter", ...access });
      rooms.push(room);
      return [id, room] as const;
    };
    const bringBot = confederatesAt(site.url, access, console.error);
    const open = async (group: Design["groups"][number]): Promise<GroupSession> =>
      new GroupSession(
        design,
        group,
        folder,
        new Map(await Promise.all(group.people.map(lineTo))),
        bringBot,
        console.error,
      );
    sessions.push(...(await Promise.all(design.groups.map(open))));
    const stopped = interrupted();
    console.log(`${describe(design)}\n`);
    for (const [at, { people }] of design.groups.entries())
      for (const { id, code } of people)
        console.log(`${id}, group ${at + 1}: ${site.publicUrl}?participant=${id}#${code}`);
    console.log(
      `\nSend each link to one person. Results go to ${options.dir}. Ctrl-C stops, and the same command resumes.`,
    );
    timer = follow(sessions);
    await stopped;
  } finally {
    clearInterval(timer);
    for (const session of sessions) session.stop();
    for (const room of rooms) room.leave();
    await site.close();
  }
}

/** The name of each. A run of one with no task would never end by itself. */
async function scenesOf({ conditions }: Experiment, files: string[]): Promise<string[]> {
  const scenes = await Promise.all(files.map(loadScene));
  const endless = scenes.find(({ places, challenge }) => places.size === 0 && !challenge);
  if (endless && conditions.some(({ seconds }) => !seconds))
    throw new Error(`"${endless.name}" has nothing to finish, so each condition needs "seconds".`);
  return scenes.map(({ name }) => name);
}

function describe({ experiment: { title }, groups }: Design): string {
  const orders = balancedOrders(groups[0]?.runs.length ?? 1).length;
  const lines = groups.map(
    ({ runs }, at) => `Group ${at + 1}: ${runs.map(({ scene, condition }) => `${scene} (${condition})`).join(", ")}`,
  );
  const warning =
    groups.length % orders === 0 ? [] : [`warning: the orders are balanced only with a multiple of ${orders} groups.`];
  return [title, ...lines, ...warning].join("\n");
}

async function siteFor({ server, port, lan }: ExperimentOptions, sceneFiles: string[]) {
  if (server) {
    const url = server.replace(/\/?$/, "/");
    return { url, publicUrl: url, close: async () => {} };
  }
  requireBuiltPage();
  const scenes = await loadServedScenes(sceneFiles, console.error);
  // This process is in a room for each participant, and a whole class may share one address.
  const perAddress = { socketsPerAddress: limits.serverSockets, roomsPerAddress: limits.serverSockets };
  const own = await startServer({ port, lan, scenes, ...perAddress, log: console.error });
  if (!lan) console.log("These links work on this machine alone. For others, add --lan or --server.");
  return { url: own.url, publicUrl: own.lanUrls[0] ?? own.url, close: own.close };
}

/** Prints a line whenever someone moves on. */
function follow(sessions: GroupSession[]): NodeJS.Timeout {
  const said = new Map<string, string>();
  return setInterval(() => {
    for (const session of sessions) {
      session.tick();
      for (const [id, words] of session.whereabouts()) {
        if (words !== (said.get(id) ?? "has not come"))
          console.log(`${new Date().toTimeString().slice(0, 8)} ${id} ${words}`);
        said.set(id, words);
      }
    }
  }, TICK_MS);
}
