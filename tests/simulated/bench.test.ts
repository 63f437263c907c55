import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { easyrtcMessages } from "../../bench/rival/easyrtc.ts";
import { bench } from "../../cli/bench.ts";
import { fidelityOf } from "../../lab/bench/fidelity.ts";
import { postureAt, postureOf } from "../../lab/bench/motion.ts";
import { parsePostures, readMotion } from "../../lab/bench/motion-file.ts";
import { meterOn } from "../../lab/bench/playback.ts";
import { showMotion } from "../../lab/bench/two-peers.ts";
import { openSimulation } from "../../lab/simulate.ts";
import { UNTURNED, yaw } from "../../peer/math.ts";
import { temporaryFolder } from "../support/programs.ts";

/** A posture every 10 ms, with every part at x = `xAt(seconds)`. */
const alongX = (xAt, { frames = 101, orientation = UNTURNED } = {}) =>
  Array.from({ length: frames }, (_, frame) =>
    postureOf(10 * frame, () => ({ position: [xAt(frame / 100), 1, 0], orientation })),
  );
const SENT = { packets: 30, bytes: 4_000, overMs: 2_000 };
const showing = (real, shown) => ({ motion: { name: "real", postures: real }, shown, sent: SENT });
const steady = (seconds) => seconds;
const speedingUp = (seconds) => seconds ** 2;

describe("fidelity", () => {
  test("the true pose is found between postures, and held past the ends", () => {
    const motion = { name: "steady", postures: alongX(steady) };
    const xs = [-5, 25, 1_000, 2_000].map((atMs) => postureAt(motion, atMs).left.position[0]);
    expect(xs).toEqual([0, expect.closeTo(0.025), 1, 1]);
  });

  test("50 ms late at 1 m/s is 5 cm out, and a quarter turn is 90 degrees", () => {
    const late = alongX((seconds) => seconds - 0.05, { orientation: yaw(Math.PI / 2) });
    const { hands, head } = fidelityOf([showing(alongX(steady), late)]);
    expect(hands.positionCm).toEqual({ mean: expect.closeTo(5), p95: expect.closeTo(5) });
    expect(head.angleDegrees).toEqual({ mean: expect.closeTo(90), p95: expect.closeTo(90) });
  });

  test("the head's error is kept apart from the hands', and p95 from the mean", () => {
    const real = alongX(() => 0, { frames: 100 });
    const astray = { position: [1, 1, 0], orientation: UNTURNED };
    const shown = real.map((posture, frame) => (frame < 10 ? { ...posture, head: astray } : posture));
    const { hands, head } = fidelityOf([showing(real, shown)]);
    expect(head.positionCm).toEqual({ mean: expect.closeTo(10), p95: 100 });
    expect(hands.positionCm).toEqual({ mean: 0, p95: 0 });
  });

  test("three times the acceleration is a roughness of 3, with frames missing too", () => {
    const shown = alongX((seconds) => 3 * speedingUp(seconds));
    const uneven = shown.filter((_, frame) => frame % 3 > 0);
    expect(fidelityOf([showing(alongX(speedingUp), shown)]).roughness).toBeCloseTo(3);
    expect(fidelityOf([showing(alongX(speedingUp), uneven)]).roughness).toBeCloseTo(3);
  });

  test("a hand that stops halfway is frozen in half the frames, and a still one in none", () => {
    const stopping = alongX((seconds) => Math.min(seconds, 0.5));
    expect(fidelityOf([showing(alongX(steady), stopping)]).frozenShare).toBeCloseTo(0.5);
    const still = alongX(() => 0);
    expect(fidelityOf([showing(still, still)])).toMatchObject({ frozenShare: 0, roughness: null });
  });

  test("packets and bytes are rates over all the motions", () => {
    const once = showing(alongX(steady), alongX(steady));
    expect(fidelityOf([once, once])).toMatchObject({ packetsPerSecond: 15, bytesPerSecond: 2_000 });
  });

  test("the wire's bytes are the payload, reliable messages included, and 94 a packet", async () => {
    const room = await openSimulation({ scene: "archway" });
    const [sender] = [room.join(), room.join()];
    const meter = meterOn(room, sender);
    room.advance(1_000);
    const { datagrams, reliable } = room.traffic(sender);
    const packets = datagrams.count + reliable.count;
    expect(reliable.count).toBeGreaterThan(0);
    expect(meter()).toEqual({ packets, bytes: datagrams.bytes + reliable.bytes + 94 * packets, overMs: 1_000 });
  });

  test("through two peers with no prediction, the error is the speed times the delay", async () => {
    const motion = { name: "steady", postures: alongX(steady, { frames: 501 }) };
    const tuning = { order: 0, convergence: "snap" };
    const { hands } = fidelityOf([await showMotion(motion, { network: { delayMs: 200 }, seed: 1, tuning })]);
    // 20 cm for the link, and up to 3 for the wait between samples.
    expect(hands.positionCm.p95).toBeGreaterThan(20);
    expect(hands.positionCm.p95).toBeLessThan(23);
  });

  test("easyrtc sends a thousand characters whole, and one more in four messages", () => {
    expect(easyrtcMessages("x".repeat(1_000), 0)).toEqual(["x".repeat(1_000)]);
    const pieces = easyrtcMessages("x".repeat(1_001), 0).map((message) => JSON.parse(message));
    expect(pieces.map(({ transfer, data }) => data?.length ?? transfer)).toEqual(["start", 1_000, 1, "end"]);
  });
});

const HEADER = [
  "t",
  ...["head", "left", "right"].flatMap((part) => "x y z qx qy qz qw".split(" ").map((of) => `${part}_${of}`)),
].join();
const row = (t, x = "0.5", qw = "1") => `${t}${`,${x},1.25,0,0,0,0,${qw}`.repeat(3)}`;
const csv = (...rows) => [HEADER, ...rows].join("\n");
const GOOD = csv(row(100), row(600, "-0.25"), row(1_100));

describe("motion files", () => {
  test("are read from their first instant", () => {
    const postures = parsePostures(GOOD);
    expect(postures.map(({ atMs }) => atMs)).toEqual([0, 500, 1_000]);
    expect(postures[1].right).toEqual({ position: [-0.25, 1.25, 0], orientation: UNTURNED });
  });

  test.each([
    ["a title, Windows line ends and empty rows", `Take 3\n\n${GOOD}\n,,,\n`.replaceAll("\n", "\r\n")],
    ["semicolons and decimal commas", GOOD.replaceAll(",", ";").replaceAll(".", ",")],
    ["columns in another order", GOOD.replace(/^(.*?),(.*)$/gm, "$2,$1")],
    ["UTF-16 with tabs", Buffer.from(`\ufeff${GOOD.replaceAll(",", "\t")}`, "utf16le")],
  ])("read the same with %s", async (_, content) => {
    const path = join(temporaryFolder(), "take.csv");
    writeFileSync(path, content);
    expect(await readMotion(path)).toEqual({ name: "take", postures: parsePostures(GOOD) });
  });

  test.each([
    ["", /no line is a header/],
    [GOOD.replace("left_qw", "other"), /line 1: the column left_qw is missing/],
    [csv(row(0), "", row(1_000, "far")), /line 4: head_x is "far", which is not a number/],
    [csv(row(0), "1000,1,2"), /line 3: head_q?[xz] is empty/],
    [csv(row(0), row(1_000, "0,5")), /line 3: there are 25 cells for 22 columns/],
    [csv(row(50), row(20)), /line 3: t goes back, from 50 to 20/],
    [csv(row(0), row(60_000)), /line 3: t jumps by 60000 ms/],
    [csv(row(0, "0", "0")), /line 2: the quaternion of head has length 0.00/],
    [csv(row(0, "1e9")), /line 2: head_x is 1000000000, and the limit is 10000 m/],
    [csv(row(0), row(30)), /lasts 30 ms.*t is in milliseconds/],
  ])("refusal %# names its cause", (text, message) => {
    expect(() => parsePostures(text)).toThrow(message);
  });

  test("a missing one is named", async () => {
    await expect(readMotion("absent.csv")).rejects.toThrow("cannot read absent.csv: there is no such file");
  });
});

test("with no recording, the command uses the bots' motion on every network, and says so", {
  tags: ["long"],
}, async (context) => {
  const [log, error] = ["log", "error"].map((name) => vi.spyOn(console, name).mockImplementation(() => {}));
  context.onTestFinished(() => void vi.restoreAllMocks());
  await bench([], { seed: 1, json: true });
  const { motion, networks } = JSON.parse(log.mock.calls.join("\n"));
  expect(error.mock.calls.join()).toMatch(/No recording was given.*bots' motion/);
  expect(motion).toBe("bots");
  expect(Object.keys(networks)).toEqual(["lan", "regional", "transatlantic", "poor"]);
  expect(networks.poor.hands.positionCm.mean).toBeGreaterThan(networks.lan.hands.positionCm.mean);
});
