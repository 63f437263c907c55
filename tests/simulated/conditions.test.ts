/** @module-tag long */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { networkBetween } from "../../lab/study/conditions.ts";
import { loadStudy, readStudy } from "../../lab/study/study.ts";
import { Inbox } from "../../modules/emulation/inbox.ts";
import { networks, resolveNetwork } from "../../modules/emulation/networks.ts";
import { seededRandom } from "../../modules/emulation/random.ts";
import { Timeline } from "../../modules/emulation/timeline.ts";
import { Wire } from "../../modules/emulation/wire.ts";
import { importBundled } from "../support/bundled.ts";
import { temporaryFolder } from "../support/programs.ts";

const { runTrial } = await importBundled("lab/trial.ts");

/** Sends numbered packets of 1,000 bytes on the wire, and returns when each arrived. */
function arrivals(network, count, { gapMs = 0, budget = undefined, way = "sendDatagram" } = {}) {
  const timeline = new Timeline();
  const wire = new Wire(timeline, seededRandom("wire"), resolveNetwork(network), {
    inbox: budget && new Inbox(timeline, budget),
  });
  const times = Array(count).fill(undefined);
  for (let index = 0; index < count; index++) {
    wire[way](906, () => {
      times[index] = timeline.now;
    });
    timeline.advance(gapMs);
  }
  timeline.advance(10_000);
  return times;
}

describe("a link", () => {
  test("loses the given share, in bursts of the given mean length", () => {
    const pattern = arrivals({ delayMs: 1, loss: 0.1, burst: 8 }, 100_000)
      .map((atMs) => (atMs ? "." : "x"))
      .join("");
    const bursts = pattern.match(/x+/g);
    expect(bursts.join("").length / 100_000).toBeCloseTo(0.1, 1.7);
    expect(bursts.join("").length / bursts.length).toBeCloseTo(8, 0);
  });

  test("sends no faster than its bandwidth, and drops datagrams behind a long queue", () => {
    expect(arrivals({ delayMs: 10, kbps: 40 }, 4)).toEqual([210, 410, 610, undefined]);
    expect(arrivals({ delayMs: 10, kbps: 40 }, 4, { way: "sendReliable" })).toEqual([210, 410, 610, 810]);
  });

  test("feeds a receiver no faster than its budget, which drops datagrams and never what is reliable", () => {
    const budget = { messagesPerSecond: 10, queue: 2 };
    expect(arrivals({ delayMs: 5 }, 3, { budget })).toEqual([105, 205, undefined]);
    expect(arrivals({ delayMs: 5 }, 3, { budget, way: "sendReliable" })).toEqual([105, 205, 305]);
  });
});

describe("a study", () => {
  const base = { format: 1, scene: "archway" };

  test("runs every combination of its lists, for each seed", () => {
    const { trials } = readStudy({ ...base, delayMs: [10, 50], loss: [0, 0.1, 0.2], seed: 7, seeds: 2 });
    expect(trials).toHaveLength(12);
    expect(new Set(trials.map(({ delayMs, loss, seed }) => `${delayMs} ${loss} ${seed}`)).size).toBe(12);
    expect(trials.at(-1)).toMatchObject({ delayMs: 50, loss: 0.2, seed: 8, peers: 2 });
  });

  test("sets each link and direction", () => {
    const links = [
      { from: 1, to: 2, network: "poor" },
      { from: 2, to: 1, oneWay: true, delayMs: 7 },
    ];
    const [trial] = readStudy({ ...base, peers: 3, network: "regional", loss: 0.5, links }).trials;
    expect(networkBetween(trial, 1, 2)).toMatchObject(networks.poor);
    expect(networkBetween(trial, 2, 1)).toMatchObject({ ...networks.poor, delayMs: 7 });
    expect(networkBetween(trial, 3, 1)).toMatchObject({ ...networks.regional, loss: 0.5 });
  });

  test.each([
    [{ loss: [0.1, 5] }, '"loss" cannot be 5: give a share from 0 to 1'],
    [{ delay: 5 }, /"delay" is not a setting: choose .*delayMs/],
    [{ delivery: "tcp" }, '"delivery" cannot be "tcp": choose default, best-effort'],
    [{ scene: undefined }, '"scene" is missing'],
    [{ peers: [] }, '"peers" is an empty list'],
    [{ links: [{ from: 1, to: 3 }] }, "cannot join 1 to 3: the peers are 1 to 2"],
    [{ links: [{ from: 1, to: 2, kbps: "fast" }] }, '"links.0.kbps" cannot be "fast"'],
    [{ queue: 3 }, "means nothing without a budget"],
    [{ seeds: 3_000, loss: [0, 1] }, "makes 6000 trials, and the limit is 5000"],
    [{ format: 2 }, "newer than this Joinery"],
  ])("with %j is refused with the cause", (changes, message) => {
    expect(() => readStudy({ ...base, ...changes })).toThrow(message);
  });

  test("loads from a file as people save it, with its scene beside it, and names the line of a slip", async () => {
    const folder = temporaryFolder();
    const file = join(folder, "study.json");
    writeFileSync(
      file,
      Buffer.from(
        '\ufeff{\r\n// Ours\r\n"format": 1, "title": "Étude 木", "scene": ["shelf.json", "cube",],\r\n}',
        "utf16le",
      ),
    );
    expect(await loadStudy(file)).toMatchObject({
      title: "Étude 木",
      trials: [{ scene: join(folder, "shelf.json") }, { scene: "cube" }],
    });
    writeFileSync(file, '{"format": 1,\n"peers": 2,\n"peers": 3}');
    await expect(loadStudy(file)).rejects.toThrow('study.json, line 3: "peers" is given twice');
    await expect(loadStudy("papr")).rejects.toThrow('unknown study "papr": it is not one of paper');
  });

  test.each([
    ["paper", 12],
    ["regions", 18],
    ["timing", 168],
  ])("%s ships, with %i trials", async (name, count) => {
    expect((await loadStudy(name)).trials).toHaveLength(count);
  });
});

test.each(Object.keys(networks))(
  "the default loses no event, and enacts none before its cause, on %s",
  async (network) => {
    const result = await runTrial({ scene: "archway", peers: 3, network });
    expect(result).toMatchObject({
      completed: true,
      lostEvents: 0,
      causalityViolations: 0,
      divergence: { entities: 0 },
    });
    expect(result.events).toBeGreaterThan(100);
    expect(result.eventDelayMs.p50).toBeGreaterThanOrEqual(networks[network].delayMs - networks[network].jitterMs);
  },
);

describe("with receivers that tracking can saturate", () => {
  const under = (delivery, more = {}) =>
    runTrial({ scene: "archway", peers: 3, delayMs: 20, budget: 50, seconds: 20, delivery, ...more });

  test("best effort loses events and enacts them out of turn, though it works where nothing is lost", async () => {
    const { lostEvents, causalityViolations, traffic } = await under("best-effort");
    expect(Math.min(lostEvents, causalityViolations)).toBeGreaterThan(0);
    expect(traffic.document.messages).toBe(0);
    expect(await under("best-effort", { budget: undefined, seconds: undefined })).toMatchObject({
      completed: true,
      lostEvents: 0,
    });
  });

  test("all reliable loses nothing, and lags", async () => {
    const { lostEvents, causalityViolations, eventDelayMs } = await under("all-reliable");
    expect([lostEvents, causalityViolations]).toEqual([0, 0]);
    expect(eventDelayMs.p99).toBeGreaterThan(1_000);
  });

  test("throttled sends about five poses a second on each link", async () => {
    const { traffic } = await under("throttled");
    expect(traffic.poses.messages / 6 / 20).toBeLessThan(7);
    expect(traffic.poses.messages).toBeGreaterThan(100);
  });
});
