import { existsSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { report } from "../../cli/report.ts";
import { openSimulation } from "../../lab/simulate.ts";
import { add } from "../../peer/math.ts";
import { build, liftBeam, watch } from "../support/moves.ts";
import { reportOn, saved } from "../support/reports.ts";

const [HOLDER, FIXER] = ["=1+1", "<b>"];
let recording: Buffer;

/** One walks 3 m and teleports. Then they carry a beam for 8.4 s, and build two feet and a post with one screw. */
beforeAll(async () => {
  const room = await openSimulation({ scene: "archway", network: { delayMs: 20 } });
  const [holder, fixer] = [HOLDER, FIXER, FIXER].map((name) => room.join({ name }));
  room.advance(2_000);
  const pieces: Uint8Array[] = [];
  const recorder = holder.record((bytes) => pieces.push(bytes));
  const { head } = holder.body;
  const stand = (x: number) =>
    holder.track({ ...holder.body, head: { ...head, position: add(head.position, [x, 0, 0]) } });
  room.advance(1_000);
  watch(room, 3_000, (ms) => stand(-Math.min(3, ms / 1000)));
  room.advance(1_000);
  stand(5);
  liftBeam(room, holder, fixer);
  for (const peer of [holder, fixer]) peer.release("left");
  room.advance(1_000);
  build(room, holder, fixer, ["foot-1", "foot-2", "post-1"]);
  recorder.stop();
  recording = Buffer.concat(pieces);
});

test("a recording's report says who did what, with their names as text", async () => {
  const { json, csv, row, page, wordsIn } = await reportOn(recording);
  const person = (name: string) => json("people").find((one) => one.person === name);
  const [idler, fixer] = [person(FIXER), person(`${FIXER} (2)`)].sort((a, b) => a.grabs - b.grabs);
  expect(person(HOLDER)).toMatchObject({ walked_m: expect.closeTo(3, 1), grabs: 4, tool_s: 0, holes: 0, fasteners: 0 });
  expect(fixer).toMatchObject({ walked_m: 0, holes: 1, fasteners: 1 });
  expect(idler).toMatchObject({ grabs: 0, holding_s: 0, together_s: 0 });
  expect(fixer.together_s).toBe(person(HOLDER).together_s);
  expect(fixer.together_s).toBeGreaterThan(8.3);

  expect(row("Places built")).toEqual(["3"]);
  expect(row("Time to finish (s)")).toBeUndefined();
  expect(row("Carries")).toEqual(["2"]);
  expect(json("progress").map(({ done }) => done)).toEqual([0, 1, 2, 3, 3]);
  expect(json("links").at(-1)).toMatchObject({
    route: "direct",
    round_trip_ms: expect.closeTo(40, -1),
    loss_percent: 0,
  });
  expect(page.body.textContent).toContain("What needs a trial");

  expect(page.querySelector("b")).toBeNull();
  expect([...page.querySelectorAll("th")].map((cell) => cell.textContent)).toContain(HOLDER);
  expect([1, 2, 3].flatMap((plot) => wordsIn(`path-${plot}`))).toEqual(expect.arrayContaining([HOLDER, FIXER]));
  const walk = csv("paths").filter((step) => step.person === `'${HOLDER}`);
  expect(Math.min(...walk.map(({ x_m }) => Number(x_m))) - Number(walk[0].x_m)).toBeCloseTo(-3, 1);
});

test("one that was cut short is reported up to the cut, and says so", async () => {
  const { page, row } = await reportOn(recording.subarray(0, Math.floor(recording.length / 2)));
  expect(page.querySelector("header").textContent).toContain("cut short");
  expect(row("Places built")).toEqual(["0"]);
});

test("a damaged one is refused by name", async () => {
  const { files, out } = saved(recording.map((byte, at) => (at === 100 ? ~byte : byte)));
  await expect(report(files, { out })).rejects.toThrow(`${files[0]}: the recording is damaged`);
  expect(existsSync(out)).toBe(false);
});
