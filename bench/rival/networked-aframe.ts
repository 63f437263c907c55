import { type Browser, chromium, type Page } from "playwright-core";
import { sum } from "simple-statistics";
import type { Showing } from "../../lab/bench/fidelity.ts";
import { durationOf, type Motion, type Posture } from "../../lab/bench/motion.ts";
import { DRAW_MS, drawTimes, WARM_UP_MS } from "../../lab/bench/playback.ts";
import { drawTimesFor, type ShowingOptions } from "../../lab/bench/two-peers.ts";
import { resolveNetwork } from "../../modules/emulation/networks.ts";
import { seededRandom } from "../../modules/emulation/random.ts";
import { Timeline } from "../../modules/emulation/timeline.ts";
import { Wire } from "../../modules/emulation/wire.ts";
import { PACKET_OVERHEAD_BYTES } from "../../peer/pose/traffic.ts";
import { findChromium } from "../../scripts/chromium.js";
import { clientId, easyrtcMessages } from "./easyrtc.ts";
import { AFRAME, installRival, LIBRARY } from "./examples.ts";
import { type Message, openScene, type Reception, receive, type Settings, send } from "./page.ts";

const FLAGS = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--host-resolver-rules=MAP * ~NOTFOUND"];
const PARTS_INTRODUCED = 3;

/** All that the sender said while it played a motion. It hears nothing back, so this holds for any link. */
export interface Broadcast {
  motion: Motion;
  introductions: Message[];
  updates: Message[];
}

/** The published build of networked-aframe in two pages of Chromium, one sending and one drawing. */
export class NetworkedAframe {
  private constructor(
    private readonly browser: Browser,
    private readonly sender: Page,
    private readonly watcher: Page,
  ) {}

  static async open(): Promise<NetworkedAframe> {
    const browser = await launchOffline();
    return new NetworkedAframe(browser, await openPage(browser, "sender"), await openPage(browser, "watcher"));
  }

  get chromiumVersion(): string {
    return this.browser.version();
  }

  async broadcast(motion: Motion, { updateRate }: Settings): Promise<Broadcast> {
    const messages = await this.sender.evaluate(send, JSON.stringify({ postures: motion.postures, updateRate }));
    return { motion, introductions: messages.slice(0, PARTS_INTRODUCED), updates: messages.slice(PARTS_INTRODUCED) };
  }

  async show(broadcast: Broadcast, settings: Settings, options: ShowingOptions): Promise<Showing> {
    const { motion, introductions, updates } = broadcast;
    const measuredMs = drawTimesFor(motion, options.seed);
    const warmUpMs = drawTimes(WARM_UP_MS, 1).map((beforeMs) => (measuredMs[0] ?? DRAW_MS) - beforeMs);
    const drawsMs = [...warmUpMs.reverse(), ...measuredMs];
    const task: Reception = { ...settings, introductions, arrivals: carry(updates, options), drawsMs };
    const shown: Posture[] = JSON.parse(await this.watcher.evaluate(receive, JSON.stringify(task)));
    const packets = updates.flatMap(({ json }, number) => easyrtcMessages(json, number));
    const bytes = sum(packets.map((packet) => packet.length + PACKET_OVERHEAD_BYTES));
    return {
      motion,
      shown: shown.slice(warmUpMs.length),
      sent: { packets: packets.length, bytes, overMs: durationOf(motion) },
    };
  }

  close(): Promise<void> {
    return this.browser.close();
  }
}

/** Installs networked-aframe too, if it is missing. */
export function launchOffline(): Promise<Browser> {
  installRival();
  const executablePath = findChromium();
  if (!executablePath) throw new Error("networked-aframe needs Chromium. Install it, or set CHROMIUM to its path.");
  return chromium.launch({ executablePath, args: FLAGS });
}

async function openPage(browser: Browser, name: string): Promise<Page> {
  const page = await browser.newPage({ offline: true, viewport: { width: 64, height: 64 } });
  page.on("pageerror", (error) => console.error(`networked-aframe's ${name}: ${error.message}`));
  for (const path of [AFRAME, LIBRARY]) await page.addScriptTag({ path });
  await page.evaluate(openScene, clientId(name));
  return page;
}

/** Over the reliable, ordered channel that its adapters use. Each update risks loss as bare JSON, not in pieces. */
function carry(updates: Message[], { network, seed }: ShowingOptions): Message[] {
  const timeline = new Timeline();
  const wire = new Wire(timeline, seededRandom(`network ${seed}`), resolveNetwork(network));
  const arrivals: Message[] = [];
  for (const { atMs, json } of updates) {
    timeline.at(atMs, () => wire.sendReliable(json.length, () => arrivals.push({ atMs: timeline.now, json })));
  }
  timeline.advance(updates.at(-1)?.atMs ?? 0);
  timeline.advance(WARM_UP_MS);
  return arrivals;
}
