import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { expect, test, vi } from "vitest";
import { report } from "../../cli/report.ts";
import { balancedOrders, drawDesign, ordersFor } from "../../lab/experiment/design.ts";
import { loadExperiment } from "../../lab/experiment/experiment-file.ts";
import { ExperimentFolder } from "../../lab/experiment/folder.ts";
import { GroupSession } from "../../lab/experiment/group-session.ts";
import { simulate } from "../../lab/simulate.ts";
import { moves } from "../../testing.ts";
import { temporaryFolder } from "../support/programs.ts";

const tableIn = (out, name) => parse(readFileSync(join(out, `${name}.csv`)), { columns: true });

test.each([1, 2, 3, 4, 5, 6])(
  "of %i conditions, each comes in each position and after each other equally often",
  (count) => {
    const orders = balancedOrders(count);
    const tallies = (keys) => [
      new Set(keys).size,
      new Set(keys.map((key) => keys.filter((other) => other === key).length)).size,
    ];
    expect(tallies(orders.flatMap((order) => order.map((item, at) => `${item} ${at}`)))).toEqual([count ** 2, 1]);
    const pairs = orders.flatMap((order) => order.slice(1).map((item, at) => `${order[at]} ${item}`));
    expect(tallies(pairs)).toEqual([count * (count - 1), Math.min(1, count - 1)]);
  },
);

test("the shipped experiment has the paper study's conditions, in balanced orders", async () => {
  const { experiment } = await loadExperiment("paper");
  const { delivery, delayMs, jitterMs, links, budget, queue } = JSON.parse(readFileSync("studies/paper.json", "utf8"));
  expect(experiment.conditions).toMatchObject(
    delivery.map((name) => ({ delivery: name, delayMs, jitterMs, links, budget, queue })),
  );
  const design = drawDesign(experiment, ["gazebo"]);
  expect(new Set(design.groups.map(({ runs }) => runs[0].condition)).size).toBe(4);
  const [{ ways }] = ordersFor(design, design.groups[1], "P005");
  expect(ways).toMatchObject({ P004: { from: { delayMs: 15 } }, P006: { to: { delayMs: 25 } } });
});

test.each([
  [{ conditions: [{ name: "a", delay: 200 }] }, '"conditions.0.delay" is not a setting. Did you mean "delayMs"?'],
  [{ participants: 4 }, "4 participants do not make whole groups of 3"],
  [{ questions: [{ id: "a", text: "A?", scale: [7, 1] }] }, "give from 2 to 11 points"],
  [{ conditions: [{ name: "a" }, { name: "a" }] }, "two have one name"],
  [{ consent: undefined }, '"consent" is missing'],
  [{ format: 2 }, "newer than this Joinery"],
])("an experiment with %j is refused", async (change, words) => {
  const file = join(temporaryFolder(), "a.json");
  writeFileSync(
    file,
    JSON.stringify({ ...JSON.parse(readFileSync("studies/gazebo-with-people.json", "utf8")), ...change }),
  );
  await expect(loadExperiment(file)).rejects.toThrow(words);
});

const HALVES = [
  { offset: 0, bytes: btoa('{"type":') },
  { offset: 8, bytes: btoa('"agreed"}\n') },
];

async function listening() {
  const design = drawDesign((await loadExperiment("paper")).experiment, ["gazebo"]);
  const folder = new ExperimentFolder(temporaryFolder());
  const [stored, listeners, logged] = [[], [], []];
  const line = {
    on: (_event, listener) => listeners.push(listener),
    send: (type, data) => type === "stored" && stored.push(data.offset),
    participants: () => [],
  };
  new GroupSession(design, design.groups[0], folder, new Map([["P001", line]]), undefined, (text) => logged.push(text));
  const send = (pieces, keptFrom = 0) => {
    for (const piece of pieces) listeners[0]({ type: "piece", data: { file: "events.a.jsonl", keptFrom, ...piece } });
  };
  return { folder, stored, logged, send };
}

test("a piece that comes twice is stored once, and half a line is not read", async () => {
  const { folder, stored, send } = await listening();
  send([HALVES[0]]);
  expect(folder.eventsOf("P001")).toEqual([]);
  send([{ offset: 0, bytes: btoa('{"type":"agreed"}\n') }, ...HALVES]);
  expect([stored, folder.eventsOf("P001")]).toEqual([[0, 0, 0, 8], [{ type: "agreed" }]]);
});

test("a piece that follows one which a restart lost is left with its page, and none is lost", async () => {
  const { folder, stored, send } = await listening();
  send([HALVES[1]]);
  expect(stored).toEqual([]);
  send(HALVES);
  expect([stored, folder.progressOf("P001").hasAgreed]).toEqual([[0, 8], true]);
});

test("a piece whose start nobody has is left out, and the command says so", async () => {
  const { folder, stored, logged, send } = await listening();
  send([HALVES[1]], 8);
  expect([stored, folder.eventsOf("P001"), logged]).toEqual([[8], [], [expect.stringContaining("start is missing")]]);
});

test("while the disk is full a page is left with its pieces, and none is lost", async () => {
  const { folder, stored, send } = await listening();
  vi.spyOn(folder, "append").mockImplementationOnce(() => {
    throw new Error("ENOSPC");
  });
  send(HALVES);
  expect(stored).toEqual([]);
  send(HALVES);
  expect([stored, folder.progressOf("P001").hasAgreed]).toEqual([[0, 8], true]);
});

test("a folder of format 1 gives its report, and withdrawing takes a partner's recordings but not their answers", async () => {
  const [dir, out] = [temporaryFolder(), temporaryFolder()];
  cpSync("tests/fixtures/experiment-format-1", dir, { recursive: true });
  await report([dir], { out });
  expect([
    tableIn(out, "runs")
      .map(({ places_done }) => places_done)
      .join(""),
    tableIn(out, "answers").length,
  ]).toEqual(["2222", 8]);
  new ExperimentFolder(dir).withdraw("P01", ["P02"]);
  await report([dir], { out });
  expect([tableIn(out, "people"), tableIn(out, "answers").map(({ view }) => view)]).toEqual([[], Array(4).fill("P02")]);
});

test("two recordings of a run say who did each step, who dropped what, and the drift", { tags: ["long"] }, async () => {
  const room = await simulate({ scene: "archway", delayMs: 100 });
  const peers = [room.join({ name: "Ada" }), room.join({ name: "Bot 1" })];
  const [ada, bot] = peers;
  const { pickUp, putDown, carryTogether, fasten } = moves(peers, room);
  const recordings = peers.map((peer) => {
    const pieces = [];
    room.advance(1_500);
    return { pieces, recorder: peer.record((bytes) => pieces.push(bytes)) };
  });
  for (const where of [[-1, 1, 2.5], "foot-1"])
    await pickUp(ada, "foot")
      .then(() => putDown(ada, where))
      .then(() => room.advance(2_000));
  await carryTogether(ada, bot, "post-1");
  await fasten(bot, "post-1");
  room.advance(1_000);
  const out = temporaryFolder();
  const files = recordings.map(({ pieces, recorder }, at) => {
    recorder.stop();
    writeFileSync(join(out, `${at}.joinrec`), Buffer.concat(pieces));
    return join(out, `${at}.joinrec`);
  });
  await report(files, { out });
  const steps = tableIn(out, "steps").map((row) =>
    ["view", "place", "participant", "is_bot", "placed", "fastened", "drops"].map((name) => row[name]).join(),
  );
  const seenBy = (view) => [`${view},foot-1,Ada,0,1,0,1`, `${view},post-1,Ada,0,1,0,0`, `${view},post-1,Bot 1,1,1,1,0`];
  expect(steps.toSorted()).toEqual([...seenBy("Ada"), ...seenBy("Bot 1")]);
  // The two began 1.5 s apart, in which a carried part goes metres.
  const [{ drift_p50_cm: p50, drift_p95_cm: p95 }] = tableIn(out, "drift");
  expect([p50 < 5, p95 > 0.5, p95 < 30]).toEqual([true, true, true]);
});
