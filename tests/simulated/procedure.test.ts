import { readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { instructionsFor } from "../../app/guide/instructions.ts";
import { Messages } from "../../app/guide/messages.ts";
import { nextStep } from "../../app/guide/next-step.ts";
import { situationOf } from "../../app/guide/situation.ts";
import { Lesson } from "../../app/lesson/lesson.ts";
import { resultsFile } from "../../app/lesson/results-file.ts";
import { startBotAs } from "../../assembly/bots/bot.ts";
import { openScene } from "../../lab/scene-file.ts";
import { add, yaw } from "../../peer/math.ts";
import {
  entityOf,
  expectAgreement,
  insert,
  noticesOf,
  partition,
  placeOf,
  put,
  refusal,
  roomOf,
  take,
  until,
  work,
} from "../support/moves.ts";
import { savedScene } from "../support/own-scene.ts";

const FIXTURE = "tests/fixtures/scene-format-2.json";
const changed = (change) => {
  const scene = JSON.parse(readFileSync(FIXTURE, "utf8"));
  change(scene);
  return savedScene(JSON.stringify(scene));
};
const lessonRoom = (count) => roomOf(count, { scene: FIXTURE, network: "lan" });
const statesOf = (peer) => peer.view().places.map(({ state }) => state);

function bring(room, peer, id, { turn = 0, off = 0 } = {}) {
  const { kind, pose } = placeOf(peer, id);
  if (!peer.view().entities.some(({ holders }) => holders.some(({ hand }) => hand === "left")))
    take(peer, "left", `${kind}-stack`);
  peer.track({ ...peer.body, left: { position: add(pose.position, [0, off, 0]), orientation: yaw(turn) } });
  room.advance(600);
}

test("one person builds alone: a part rests, a dowel goes in by hand, and is all that the lid waits for", async () => {
  const { room, peers, a, b } = await lessonRoom(2);
  const notices = noticesOf(a);
  bring(room, a, "box");
  expect(statesOf(b)).toEqual(["fixed", "waiting", "waiting"]);
  bring(room, a, "lid");
  expect(notices.at(-1).text).toBe("fix the big box first");
  a.putBack(a.release("left").entity);
  insert(room, a, placeOf(a, "box").points[0]);
  expect([statesOf(b), placeOf(b, "box").points.map(({ next }) => next)]).toEqual([
    ["fixed", "open", "waiting"],
    ["done", "insert"],
  ]);

  expect(entityOf(a, "lid-stack")).toMatchObject({ left: 0, grips: [] });
  take(a, "left", "lid");
  bring(room, a, "lid", { turn: Math.PI });
  expect([notices.at(-1).text, placeOf(a, "lid").state]).toEqual(["the lid is the wrong way round", "open"]);
  bring(room, a, "lid", { turn: 0.5 });
  const cam = placeOf(a, "box").points[1];
  insert(room, a, cam);
  expect(work(a, "hammer", cam)).toEqual(refusal("change to the allen key"));
  expect(work(a, "allen key", cam).ok).toBe(true);

  bring(room, a, "knob", { off: 0.12 });
  expect(placeOf(a, "knob").state).toBe("open");
  bring(room, a, "knob", { off: 0.05 });
  expectAgreement(room, peers);
  expect(statesOf(b)).toEqual(["done", "done", "done"]);
});

test("a stack runs out for everyone, also in a saved room, and two who take its last part at once both keep one", async () => {
  const { room, peers, a, b } = await lessonRoom(2);
  const [grip] = entityOf(a, "box-stack").grips;
  partition(room, [a], [b]);
  for (const peer of peers) take(peer, "left", "box-stack");
  partition(room, [a], [b], "lan");
  for (const peer of peers) put(peer, "left", [3, 1, 3]);
  expectAgreement(room, peers);
  put(a, "right", grip);
  expect(a.grab("right")).toEqual(refusal("that stack has no big box left"));
  expect(nextStep(situationOf(room.join({ saved: a.save() }))).text).toContain("No big box is left to take");
  expect([b, room.join({ saved: a.save() })].map((peer) => entityOf(peer, "box-stack").left)).toEqual([0, 0]);
  expect(a.view().entities.filter(({ kind }) => kind === "box")).toHaveLength(2);
});

test("practice shows the author's words and a ghost, a test only warnings, and each step is scored", {
  tags: ["long"],
}, async () => {
  const { room, a } = await lessonRoom(1);
  const messages = new Messages();
  a.on("notice", (notice) => messages.notice(notice));
  const lesson = new Lesson("practice", { code: "practice", name: "Ada" }, messages);
  const look = (isTest = false, elapsedMs = 0) => {
    const situation = situationOf(a, isTest);
    const step = nextStep(situation);
    return { ...step, said: instructionsFor(situation, step.toward), ghost: lesson.follow(situation, step, elapsedMs) };
  };
  expect(look()).toMatchObject({
    text: expect.stringContaining("big box"),
    ghost: 0,
    said: { text: "Three parts.\nSet it down." },
  });
  expect([look(false, 1_250).ghost, look(false, 5_000).ghost]).toEqual([0.5, undefined]);
  lesson.showAgain();
  expect(look().ghost).toBe(0);
  bring(room, a, "box");
  expect(look().said).toMatchObject({ text: "Push it in.", warning: "Mind your toes." });
  expect(look(true)).toEqual({
    text: expect.stringContaining("a test"),
    toward: { place: "box", point: 0 },
    ghost: 0,
    said: { text: "", warning: "Mind your toes." },
  });
  bring(room, a, "lid");
  messages.refuse("both hands are full");
  a.putBack(a.release("left").entity);
  a.track({ head: a.body.head });

  const helper = room.join();
  startBotAs(helper, { isAsked: () => lesson.isHelpWanted });
  room.advance(10_000);
  expect(placeOf(a, "box").points[0].next).toBe("insert");
  for (let done = 1; done <= 3; done++) {
    lesson.askForHelp();
    until(room, () => look() && !lesson.isHelpWanted, 90_000);
    room.advance(5_000);
    expect(a.view().progress.done).toBe(done);
  }
  // As after a reload.
  const { steps } = new Lesson("practice", { code: "practice", name: "Ada" }, messages).log;
  const rows = parse(resultsFile({ name: "=Ada", scene: "Box", mode: "practice" }, steps), {
    columns: true,
    bom: true,
  });
  expect(rows.map(({ name, mistakes, hints, what_went_wrong }) => [name, mistakes, hints, what_went_wrong])).toEqual([
    ["'=Ada", "1", "2", "fix the big box first"],
    ["'=Ada", "0", "1", ""],
    ["'=Ada", "0", "1", ""],
  ]);
  expect(steps.reduce((sum, { ms }) => sum + ms, 0)).toBeCloseTo(a.view().elapsedMs, -2);
});

test("the new keys load under format 1 too, and parts lie as their stack says", async () => {
  const { scene, warnings } = await openScene(changed((file) => Object.assign(file, { format: 1 })));
  expect([warnings, (await openScene("scenes/bookcase/scene.json")).warnings]).toEqual([[], []]);
  expect(scene.stacks.find(({ makes }) => makes.name === "dowel").offered.position[1]).toBeCloseTo(0.8 + 0.015 + 0.02);
});

test.each([
  [
    "too few in a stack",
    (file) => file.plan.push({ ...file.plan[1], id: "lid 2" }),
    'takes 2 of "lid", and the stacks hold 1',
  ],
  [
    "a misspelt attachment",
    (file) => Object.assign(file.kinds.cam.fastener, { drivenBy: "alen key" }),
    'Did you mean "allen key"?',
  ],
  ["a place that needs its own point", (file) => Object.assign(file.plan[0], { needs: ["dowel in"] }), "has a cycle"],
  ["a point with a place's name", (file) => Object.assign(file.plan[0].points[1], { id: "box" }), "is called"],
  ["no size and no model", (file) => Object.assign(file.kinds.lid, { size: undefined }), 'add "size"'],
  [
    "a picture that is no picture",
    (file) => Object.assign(file.plan[0], { picture: "bench.jsonc" }),
    "is not a PNG, JPEG or WebP",
  ],
])("%s is a mistake", async (_what, change, words) => {
  await expect(openScene(changed(change))).rejects.toThrow(words);
});

test.each([
  ["a start in a stack", (file) => Object.assign(file, { start: [-2, 0, 1] }), "start: it is inside a prop, a stack"],
  ["a place in a prop", (file) => file.props.push({ size: [0.1, 0.3, 0.1] }), '"box" is inside a prop'],
  ["parts that overlap", (file) => Object.assign(file.plan[2], { position: [0, 0.2, 0] }), '"knob" overlaps "box"'],
  ["a part that floats", (file) => Object.assign(file.plan[2], { position: [0, 0.6, 0] }), '"knob" floats'],
  [
    "points in one spot",
    (file) => Object.assign(file.plan[0].points[1], { position: [0.1, 0.2, 0.01] }),
    "under 2 cm apart",
  ],
])("%s gets a warning", async (_what, change, words) => {
  expect((await openScene(changed(change))).warnings).toEqual([expect.stringContaining(words)]);
});
