/** @module-tag long */
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { expectRefusal, joinery, temporaryFolder } from "../support/programs.ts";

test("lists make a sweep, with progress, confidence intervals and a report", async () => {
  const folder = temporaryFolder();
  const flags = ["--delay", "10,200", "--link", "2to1:loss=0.1", "--seconds", "4", "--seeds", "2", "--report", folder];
  const { status, stdout, stderr } = await joinery("trial", "plaza", ...flags).ended;
  expect(stdout).toMatch(/\| delayMs +\| 10 +\| 200 +\|/);
  expect(stdout).toMatch(/Pose age, median \(ms\) +\|.*\| 2\d\d /);
  expect(stdout).toMatch(/Processor time \(ms\/s\) +\|.*\d ± \d/);
  expect(stderr).toContain("4 of 4 trials");
  expect(existsSync(join(folder, "report.html"))).toBe(true);
  expect(status).toBe(0);
});

test("a study file gives the trial that the same flags give", async () => {
  const file = join(temporaryFolder(), "study.json");
  writeFileSync(
    file,
    '{ "format": 1, "title": "<b>", "scene": "archway", "network": "poor", "seconds": 8, "seed": 3 }',
  );
  const study = JSON.parse((await joinery("study", file, "--json").ended).stdout);
  const trial = JSON.parse(
    (await joinery("trial", "archway", "--network", "poor", "--seconds", "8", "--seed", "3", "--json").ended).stdout,
  );
  expect(trial).toMatchObject({
    lostEvents: 0,
    causalityViolations: 0,
    eventDelayMs: { p50: expect.any(Number), p99: expect.any(Number) },
  });
  expect(study).toEqual({
    format: 1,
    title: "<b>",
    notes: [],
    trials: [{ ...trial, processorMsPerSecond: expect.any(Number) }],
  });
});

test.each(["default", "all-reliable"])(
  "over real WebRTC, with %s delivery, the impairments apply and no event is lost",
  async (delivery) => {
    const flags = [
      "--transport",
      "webrtc",
      "--delay",
      "80",
      "--loss",
      "0.02",
      "--budget",
      "500",
      "--delivery",
      delivery,
    ];
    const result = JSON.parse((await joinery("trial", "archway", ...flags, "--seconds", "8", "--json").ended).stdout);
    expect(result).toMatchObject({
      conditions: { transport: "webrtc" },
      converged: true,
      lostEvents: 0,
      causalityViolations: 0,
    });
    expect(result.events).toBeGreaterThan(0);
    expect(Math.min(result.eventDelayMs.p50, result.poseAgeMs.p50)).toBeGreaterThan(80);
  },
);

test.concurrent.for([
  ["trial archway --loss 5%", /--loss cannot be "5%": give a share from 0 to 1/],
  ["trial archway --delay 10,,20", /--delay cannot be "": give milliseconds/],
  ["trial archway --link 1-2:delay=-1", /--link's delay cannot be -1/],
  ["trial archway --link fast", /such as 1-2:poor/],
  ["trial cube --timing soon", /choose lag-and-warp/],
  ["study nothing.json", /unknown study "nothing.json"/],
])("`joinery %s` is refused with the cause", async ([line, message], scope) => {
  await expectRefusal(line.split(" "), message, scope);
});
