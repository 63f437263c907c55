// Two browsers go through an experiment of three delays, and this times what passes between them. Run it with tsx.
import { spawn } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { median } from "d3-array";
import { chromium, type Page } from "playwright-core";
import type {} from "../app/handle.ts";
import { findChromium } from "../scripts/chromium.js";

const DELAYS_MS = [0, 100, 200];
const [PORT, SECONDS, SETTLING_MS, TRIES] = [18_093, 36, 14_000, 15];
const FLAGS = [
  "--use-angle=swiftshader",
  "--enable-unsafe-swiftshader",
  "--disable-gpu-compositing",
  "--use-fake-device-for-media-stream",
  "--use-fake-ui-for-media-stream",
  "--use-file-for-fake-audio-capture=tests/fixtures/speech.wav",
];

/** Draws nothing, and listens to a voice as it arrives and as it is played. */
const TAP = `
  window.__name = (each) => each;
  WebGL2RenderingContext.prototype.clear = () => {};
  setInterval(() => { window.joinery?.stage.element.renderer.setAnimationLoop(null); }, 100);
  const connect = AudioNode.prototype.connect;
  AudioNode.prototype.connect = function (to, ...more) {
    const tap = (name) => connect.call(this, (window[name] = new AnalyserNode(this.context, { fftSize: 32768 })));
    if (to instanceof DelayNode) tap("arriving");
    if (this instanceof DelayNode) tap("played");
    return connect.call(this, to, ...more);
  };`;

/** Runs in the listener's page. Nothing, if it was too quiet to tell. */
function voiceLagMs(): number | undefined {
  const [arriving, played] = ["arriving", "played"].map((name) => {
    const [analyser, samples] = [Reflect.get(window, name) as AnalyserNode, new Float32Array(32_768)];
    analyser.getFloatTimeDomainData(samples);
    return { samples, rate: analyser.context.sampleRate };
  });
  if (!arriving || !played) return undefined;
  let best = { lag: 0, error: Number.POSITIVE_INFINITY, energy: 0 };
  for (let lag = 0; lag < 16_000; lag++) {
    let [error, energy] = [0, 0];
    for (let at = 16_000; at < 32_768; at += 32) {
      error += ((played.samples[at] ?? 0) - (arriving.samples[at - lag] ?? 0)) ** 2;
      energy += (played.samples[at] ?? 0) ** 2;
    }
    if (error < best.error) best = { lag, error, energy };
  }
  return best.energy > 0.01 ? (1000 * best.lag) / played.rate : undefined;
}

/** From a jump of the head, or a grab or a release, to when the other's view has it. Both pages read one machine's clock. */
async function timeOne(from: Page, to: Page, what: "pose" | "record"): Promise<number> {
  const watching = await to.evaluateHandle((kind) => {
    const read = (): number => {
      const { avatars = [], entities = [] } = window.joinery?.peer.view() ?? {};
      return kind === "pose"
        ? (avatars[0]?.head.position[0] ?? 0)
        : entities.filter(({ holders }) => holders.length > 0).length;
    };
    const before = read();
    const seen = new Promise<number>((resolve) => {
      const timer = setInterval(() => {
        if (Math.abs(read() - before) < 0.01) return;
        clearInterval(timer);
        resolve(Date.now());
      }, 0);
    });
    return { seen };
  }, what);
  const sentMs = await from.evaluate((kind) => {
    if (!window.joinery) throw new Error("the page has left its room");
    const { peer } = window.joinery;
    const { head } = peer.body;
    const x = head.position[0] > 5 ? 0 : 10;
    if (kind === "pose") peer.track({ ...peer.body, head: { ...head, position: [x, 1.6, 0] } });
    else if (!peer.release("right").ok) peer.recallTool("right");
    return Date.now();
  }, what);
  return (await watching.evaluate(({ seen }) => seen)) - sentMs;
}

const folder = mkdtempSync(join(tmpdir(), "joinery-"));
const conditions = DELAYS_MS.map((delayMs) => ({ name: `${delayMs}`, delayMs, seconds: SECONDS }));
writeFileSync(
  join(folder, "a.json"),
  JSON.stringify({ format: 1, title: "Delays", consent: "Bots.", participants: 2, scenes: ["archway"], conditions }),
);
const experimenter = spawn(process.execPath, [
  "dist/node/joinery.js",
  "experiment",
  join(folder, "a.json"),
  "--dir",
  join(folder, "results"),
  "--port",
  `${PORT}`,
]);
let said = "";
experimenter.stdout.on("data", (text) => {
  said += text;
});
const heard = async (pattern: RegExp): Promise<string> => {
  while (!pattern.test(said) && experimenter.exitCode === null) await sleep(100);
  return pattern.exec(said)?.[1] ?? "";
};
const browser = await chromium.launch({ executablePath: findChromium(), args: FLAGS });
try {
  const enter = async (id: string): Promise<Page> => {
    const page = await browser.newPage({ viewport: { width: 700, height: 420 } });
    await page.addInitScript(TAP);
    await page.goto(await heard(new RegExp(`(http\\S+${id}\\S+)\\n`)));
    await page.getByRole("button", { name: "I agree" }).waitFor();
    if (id === "P01") await page.evaluate(() => window.joinery?.voices.ask());
    await page.getByRole("button", { name: "I agree" }).click();
    return page;
  };
  const [speaker, listener] = [await enter("P01"), await enter("P02")];
  for (const run of DELAYS_MS.keys()) {
    const imposed = await heard(new RegExp(`P02 is in run ${run + 1} of \\d: archway, (\\d+)\\n`));
    await sleep(SETTLING_MS);
    const times = { pose: [] as number[], record: [] as number[], voice: [] as (number | undefined)[] };
    for (let tried = 0; tried < TRIES; tried++) {
      for (const what of ["pose", "record"] as const) times[what].push(await timeOne(speaker, listener, what));
      await sleep(150);
    }
    // Last, since working it out holds up the page.
    for (let tried = 0; tried < 5; tried++)
      times.voice.push(await sleep(300).then(() => listener.evaluate(voiceLagMs)));
    const [pose, record, voice] = Object.values(times).map((each) => median(each)?.toFixed(0));
    console.log(
      `Imposed ${imposed} ms: poses take ${pose} ms, records ${record} ms, and voice waits ${voice} ms more.`,
    );
  }
} finally {
  await browser.close();
  experimenter.kill();
  rmSync(folder, { recursive: true, force: true });
}
