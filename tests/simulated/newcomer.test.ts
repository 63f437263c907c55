/** @module-tag long */
import { expect, test } from "vitest";
import { startBotAs } from "../../assembly/bots/bot.ts";
import { chanceFrom } from "../../lab/faults/chance.ts";
import { openSimulation } from "../../lab/simulate.ts";
import { HeadsetNewcomer, ScreenNewcomer, shownIn } from "../support/newcomer.ts";

const LONGEST_MS = 480_000;
const SEED = 2;

/** What is wrong with one frame's instructions, if anything is. */
function faultIn(frame, field) {
  const { step, hint, message, hands, arrow, pointer } = shownIn(frame, field);
  const all = [step, hint, message].join(" / ");
  if (frame.step.target && !arrow && pointer === undefined) return `nothing shows where: ${all}`;
  if (/^(Take|Pick|Bring|Carry|Put the|Now)/.test(step) && !frame.step.target) return `there is no target: ${all}`;
  if (/keep holding|hold the \w+ until/i.test(all) && /let go (to|of the \w+,)|open (the|your)/i.test(all))
    return `they disagree: ${all}`;
  if (/^(Take|Pick)/.test(step) && hands.left && hands.right) return `both hands are full: ${all}`;
  if (/let go|^Open (your|the (left|right))/i.test(hint) && !hands.left && !hands.right)
    return `both hands are empty: ${all}`;
  return undefined;
}

function expectToFinish(room, person) {
  const [faults, story] = [new Set(), []];
  let progress = { done: 0, atMs: 0 };
  person.eachFrame = (frame) => {
    faults.add(faultIn(frame, person.field));
    const { step, hint, message, progress: now } = frame.status;
    const said = `${step} / ${hint} / ${message?.text}`;
    if (now.done > progress.done) progress = { done: now.done, atMs: room.now };
    if (!story.at(-1)?.endsWith(said)) story.push(`${Math.round(room.now / 1000)} s: ${said}`);
  };
  while (!person.sees.isFinished && room.now < LONGEST_MS && room.now - progress.atMs < LONGEST_MS / 4) person.act();
  expect(person.sees.isFinished, story.slice(-12).join("\n")).toBe(true);
  expect([...faults].filter(Boolean)).toEqual([]);
}

test.each([
  ["by mouse", ScreenNewcomer, { byTouch: false, aspect: 16 / 9 }],
  ["by touch, on an upright phone", ScreenNewcomer, { byTouch: true, aspect: 390 / 844 }],
  ["with controllers", HeadsetNewcomer, { source: "controller", isSeated: false }],
  ["seated", HeadsetNewcomer, { source: "controller", isSeated: true }],
  ["with tracked hands", HeadsetNewcomer, { source: "hand", isSeated: false }],
])("someone who knows only what is shown finishes the guided archway %s", async (_name, Newcomer, device) => {
  const room = await openSimulation({ scene: "archway", network: "lan", seed: SEED });
  const [peer, helper] = [room.join({ name: "Ada" }), room.join({ name: "Helper" })];
  startBotAs(helper, { follows: true });
  room.advance(1_000);
  expectToFinish(room, new Newcomer(room, peer, chanceFrom(`newcomer ${SEED}`), device));
  expect(peer.builders).toEqual(["Ada", "Helper"]);
});

test.each([
  ["by mouse", ScreenNewcomer, { byTouch: false, aspect: 16 / 9 }],
  ["with controllers", HeadsetNewcomer, { source: "controller", isSeated: false }],
])("someone who knows only what is shown finishes the bookcase alone %s", async (_name, Newcomer, device) => {
  const room = await openSimulation({ scene: "bookcase", network: "lan", seed: SEED });
  const peer = room.join({ name: "Ada" });
  room.advance(1_000);
  expectToFinish(room, new Newcomer(room, peer, chanceFrom(`newcomer ${SEED}`), { ...device, guided: false }));
});
