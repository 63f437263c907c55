import type { RunOrders } from "../../assembly/experiment/protocol.ts";
import { readScene } from "../../assembly/scene/scene.ts";
import { tuningFor } from "../../modules/emulation/deliveries.ts";
import { ImposedNetwork } from "../../modules/emulation/imposed-network.ts";
import type { RoomModule } from "../../peer/module.ts";
import { removeRoom } from "../../peer/storage/database.ts";
import { byId } from "../dom.ts";
import { MOVING_ROOM, type Visit } from "../lobby/visit.ts";
import { enterRoom } from "../room/room.ts";
import type { RoomSession } from "../room/session.ts";
import { ExperimenterLink } from "./experimenter-link.ts";
import { watchRun } from "./run-watch.ts";
import { type Stage, stageOf } from "./stage.ts";
import { StudyPage, wordsFor } from "./study-page.ts";

/** Each waits and answers alone, so that nobody sways another. */
const WAITING_ROOM = {
  format: 2,
  name: "waiting-room",
  title: "Between runs",
  environment: "workshop",
  start: [0, 0, 2],
  kinds: {},
};
const ALONE = "Waiting for everyone to arrive.";

/** Takes whoever has a participant's link through an experiment, from room to room, until `signal`. */
export function takePart(code: string, signalling: string, signal: AbortSignal, fail: (error: unknown) => void): void {
  const link = new ExperimenterLink(code, signalling, signal);
  const page = new StudyPage(link);
  const stage = (): Stage => stageOf(link.plan, link.state, link.progress);
  let staying = { run: -1, leaving: new AbortController() };
  let session: RoomSession | undefined;
  let [shown, wasTalking, isEntering] = ["", false, false];

  const between = (): Omit<Visit, "name"> => ({
    code: `${code}-waiting`,
    describedScene: readScene(WAITING_ROOM),
    study: { key: link.key, say: () => wordsFor(stage(), link) },
  });

  async function enter(run: number): Promise<void> {
    wasTalking = session?.voices.microphone === "on" || (wasTalking && session?.voices.microphone === "asking");
    staying.leaving.abort(MOVING_ROOM);
    staying = { run, leaving: new AbortController() };
    session = undefined;
    const orders = link.plan?.runs[run - 1];
    const { visit, watch } = orders ? runVisit(link, run, orders) : { visit: between(), watch: undefined };
    const onEntered = (entered: RoomSession): void => {
      session = entered;
      entered.menu.add("Study", () => page.sections(stage(), entered.menu));
      entered.menu.add("Study", () => entered.lesson?.sections() ?? []);
      if (wasTalking) void entered.voices.ask();
      watch?.(entered);
      shown = "";
    };
    const stay = (): void => {};
    const site = { signalling, invitation: () => location.href, moveTo: stay, leave: stay, onEntered };
    await enterRoom({ ...visit, name: link.plan?.id ?? "You" }, site, staying.leaving.signal);
    // This browser's copy of a run is data too.
    const over = link.progress.hasWithdrawn ? undefined : link.progress.ended;
    for (const { code: left } of link.plan?.runs.slice(0, over) ?? []) await removeRoom(left).catch(stay);
  }

  link.room.on("frame", () => {
    const now = stage();
    const run = now.type === "run" ? now.run : 0;
    if (now.type === "connecting" && !session) byId("waiting").textContent = wordsFor(now, link);
    else if (run !== staying.run && !isEntering) {
      isEntering = true;
      enter(run).then(() => {
        isEntering = false;
      }, fail);
    }
    if (!session || now.type === shown) return;
    shown = now.type;
    if (now.type !== "run") session.menu.page = "Study";
  });
  byId("room").classList.add("study");
  signal.addEventListener("abort", () => {
    staying.leaving.abort();
    byId("room").classList.remove("study");
  });
}

function runVisit(link: ExperimenterLink, run: number, orders: RunOrders) {
  const { code, scene, timing, mode, seconds = Number.POSITIVE_INFINITY, ways, budget } = orders;
  const network = new ImposedNetwork(ways, budget);
  let isOutOfTime = (): boolean => false;
  let isAlone = (): boolean => false;
  // The room's clock is shared, and goes on across a reload.
  const clock: RoomModule = ({ room }) => {
    isOutOfTime = () => room.now() >= 1000 * seconds;
    isAlone = () => [...room.participants()].length < Object.keys(ways).length;
  };
  const study: Visit["study"] = {
    key: link.key,
    say: () => (isAlone() ? ALONE : undefined),
    network,
    modules: [network.module, clock],
    tuning: tuningFor(orders),
  };
  const watch = (session: RoomSession): void =>
    watchRun(session, link, { run, network, isOutOfTime: () => isOutOfTime() });
  return { visit: { code, scene, timing, mode, study }, watch };
}
