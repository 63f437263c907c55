import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { report } from "../../cli/report.ts";
import { studyReport } from "../../lab/report/study-report.ts";
import { writeReport } from "../../lab/report/write.ts";
import { reportOn, saved } from "../support/reports.ts";
import { studyOf, trialOf } from "../support/results.ts";

const seeds = (conditions, p99s: number[]) =>
  p99s.map((p99, index) => trialOf({ ...conditions, seed: index + 1 }, { eventDelayMs: { p50: 5, p99 } }));
const TWO_NETWORKS = studyOf([...seeds({ network: "lan" }, [1, 2, 3]), ...seeds({ network: "poor" }, [30, 30, 30])]);

describe("a report on trials", () => {
  test("gives each mean with its interval, in the page, the plot and the data", async () => {
    const { row, csv, json, wordsIn } = await reportOn(TWO_NETWORKS);
    // The deviation is 1, and t for two degrees of freedom is 4.303, so the margin is 4.303 / √3.
    expect(row("Event delay, p99 (ms)")).toEqual(["2 ± 2.48", "30"]);
    expect(wordsIn("event_delay_p99_ms")).toEqual(expect.arrayContaining(["lan", "2 ± 2.48", "poor", "30"]));
    const isDelay = ({ measure }) => measure === "event_delay_p99_ms";
    expect(json("summary").find(isDelay)).toMatchObject({
      network: "lan",
      n: 3,
      mean: 2,
      ci_low: expect.closeTo(-0.484, 3),
      ci_high: expect.closeTo(4.484, 3),
    });
    expect(csv("summary").find(isDelay).ci_low).toMatch(/^-0\.484\d+$/);
  });

  test("has a row for each trial and each interval, with nothing where nothing was measured", async () => {
    const { csv, json } = await reportOn(TWO_NETWORKS);
    expect(csv("trials").map(({ trial, network, seed }) => `${trial} ${network} ${seed}`)).toEqual([
      "1 lan 1",
      "2 lan 2",
      "3 lan 3",
      "4 poor 1",
      "5 poor 2",
      "6 poor 3",
    ]);
    expect(csv("trials")[0]).toMatchObject({ task_s: "4", carry_s: "1.5", pass_s: "" });
    expect(json("trials")[0]).toMatchObject({ task_s: 4, carry_s: 1.5, pass_s: null });
    expect(json("timeline")).toHaveLength(24);
    expect(json("timeline")[5]).toMatchObject({ trial: 2, time_s: 2, done: 2, drift_cm: 1, events_bytes: 2_000 });
  });

  test("plots only the measures that differ, and says when a mean leaves trials out", async () => {
    const stuck = trialOf({ network: "poor", seed: 4 }, { completed: false });
    const { plots, row } = await reportOn(TWO_NETWORKS, stuck);
    expect(plots).toEqual(expect.arrayContaining(["completed.svg", "progress.svg", "traffic-bytes-2.svg"]));
    expect(plots).not.toContain("task_s.svg");
    expect(row("Time to finish (s)")).toEqual(["4", "4 (n = 3)"]);
  });

  test("puts a numeric factor on an axis, another in the legend, and decades on a log scale", async () => {
    const trials = ["fast", "slow"].flatMap((delivery, slow) =>
      [0, 50, 200].flatMap((delayMs) => seeds({ delivery, delayMs }, [slow ? 900 + delayMs : delayMs / 10])),
    );
    const words = (await reportOn(studyOf(trials))).wordsIn("event_delay_p99_ms");
    expect(words).toEqual(expect.arrayContaining(["delayMs", "50", "200", "fast", "slow", "1,000", "0"]));
    expect(words.join()).toContain("log scale");
  });

  test("gives a large sweep a row for each condition, and a third factor plots of its own", async () => {
    const trials = ["cube", "stretcher"].flatMap((scene, far) =>
      ["a", "b", "c", "d"].flatMap((timing) =>
        ["lan", "poor"].flatMap((network) => seeds({ scene, timing, network }, [10 + far])),
      ),
    );
    const { row, wordsIn } = await reportOn(studyOf(trials));
    expect(row("stretcher, d, poor")[row("Condition").indexOf("Event delay, p99 (ms)")]).toBe("11");
    expect(wordsIn("event_delay_p99_ms-2")).toEqual(
      expect.arrayContaining(["Event delay, p99 (ms): stretcher", "network", "lan", "poor", "a", "d"]),
    );
  });

  test("pools files, and counts a repeated trial once", async () => {
    const [first, second] = seeds({}, [10, 20]);
    const { row, page } = await reportOn(first, second, first);
    expect(row("Trials")).toEqual(["2"]);
    expect(page.body.textContent).toContain("Left out: 1 repeated trial.");
  });

  test.each(["=1+1", "<b>", "-2+3", "@a", '</svg>"&amp;'])("keeps %s as text", async (name) => {
    const trials = [...seeds({ [name]: name }, [1]), ...seeds({ [name]: "plain" }, [2])];
    const { page, csv, json, row, wordsIn } = await reportOn(studyOf(trials, name, [name]));
    for (const tag of ["h1", "li"]) expect(page.querySelector(tag).textContent).toBe(name);
    expect(row("Measure")[0]).toContain(name);
    expect(page.querySelector("b")).toBeNull();
    expect(wordsIn("event_delay_p99_ms").join()).toContain(name);
    const guarded = name.startsWith("<") ? name : `'${name}`;
    for (const table of ["trials", "summary", "timeline"]) {
      expect(csv(table)[0][guarded]).toBe(guarded);
      expect(json(table)[0][name]).toBe(name);
    }
  });
});

describe("the files given", () => {
  const text = JSON.stringify(studyOf([trialOf({})], "Grüße"));

  test.each([
    ["UTF-8 with a byte order mark", Buffer.from(`\uFEFF${text}`)],
    ["UTF-16", Buffer.from(`\uFEFF${text}\r\n`, "utf16le")],
    ["big-endian UTF-16", Buffer.from(`\uFEFF${text}`, "utf16le").swap16()],
  ])("may be %s", async (_, bytes) => {
    expect((await reportOn(bytes)).page.querySelector("h1").textContent).toBe("Grüße");
  });

  test.each([
    ["it is empty", "\n"],
    ["it is damaged or cut short", text.slice(0, 200)],
    ["it is damaged: trials.0.events is missing", text.replace('"events":50,', "")],
    ["it is damaged: durationMs is wrong", { ...trialOf({}), durationMs: "long" }],
    ["it holds no trials", studyOf([])],
    ["it is neither", "a,b\n1,2\n"],
    ["it is neither", { name: "a package" }],
    ["it is from a newer Joinery", { format: 99, trials: "of a new shape" }],
    ["trials of bots get a report of their own", "JOINREC\u0001"],
  ])("are refused by name, with nothing written, when %s", async (cause, content) => {
    const { files, out } = saved(TWO_NETWORKS, content);
    await expect(report(files, { out })).rejects.toThrow(`${files[1]}: ${cause}`);
    expect(existsSync(out)).toBe(false);
  });

  test("must exist, and be files", async () => {
    const { folder, out } = saved();
    await expect(report([join(folder, "gone.json")], { out })).rejects.toThrow("gone.json: there is no such file");
    await expect(report([folder], { out })).rejects.toThrow(`${folder}: it is a folder`);
    expect(readdirSync(folder)).toEqual([]);
  });
});

describe("the folder written to", () => {
  test("is left as it was when something is in the way", async () => {
    const { folder, files, out } = saved(TWO_NETWORKS);
    await expect(report(files, { out: files[0] })).rejects.toThrow(`${files[0]}: a file is in the way`);
    mkdirSync(join(out, "summary.csv"), { recursive: true });
    await expect(report(files, { out })).rejects.toThrow("summary.csv is a folder");
    expect(readdirSync(folder, { recursive: true }).sort()).toEqual([
      "1.json",
      "report",
      join("report", "summary.csv"),
    ]);
  });

  test("never loses the results that the report is made from", async () => {
    const { folder, files } = saved(TWO_NETWORKS);
    const source = join(folder, "trials.json");
    renameSync(files[0], source);
    await expect(report([source], { out: folder })).rejects.toThrow(`it would replace ${source}`);
    expect(JSON.parse(readFileSync(source, "utf8"))).toEqual(TWO_NETWORKS);
  });

  test("loses an earlier report's plots, and keeps the user's own", async () => {
    const { out, plots } = await reportOn(TWO_NETWORKS);
    expect(plots).toContain("event_delay_p99_ms.svg");
    writeFileSync(join(out, "plots/mine.svg"), "<svg/>");
    expect(await writeReport(studyReport(studyOf([trialOf({})])), out)).toBe(join(out, "report.html"));
    expect(readdirSync(join(out, "plots"))).toContain("mine.svg");
    expect(readdirSync(join(out, "plots"))).not.toContain("event_delay_p99_ms.svg");
  });
});
