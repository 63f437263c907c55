import type { Locator } from "playwright-core";
import type { PageTitle } from "../../app/menu/menu.ts";
import type { Tab } from "./browser.ts";

/** Root mean squares over one stretch of time: of the voices as they arrive, and of what goes to each ear. */
export interface Levels {
  arriving: number;
  left: number;
  right: number;
  /** Grows with all that has been played, so that a short sound cannot fall between two measurements. */
  soFar: number;
}

declare global {
  interface Window {
    connections: RTCPeerConnection[];
    /** Listens to the next two thirds of a second. */
    measureSound(): Promise<Levels>;
  }
}

/** An init script. It taps whatever the page connects to its speakers, and knows nothing of the product. */
export function tapSound(): void {
  const SAMPLES = 32_768;
  window.connections = [];
  window.RTCPeerConnection = class extends RTCPeerConnection {
    constructor(configuration?: RTCConfiguration) {
      super(configuration);
      window.connections.push(this);
    }
  };
  const connect = AudioNode.prototype.connect as (this: AudioNode, ...to: unknown[]) => AudioNode;

  window.AudioContext = class extends AudioContext {
    readonly #arriving = new AnalyserNode(this, { fftSize: SAMPLES });

    constructor() {
      super();
      const [left, right, soFar] = [0, 1, 2].map(() => new AnalyserNode(this, { fftSize: SAMPLES }));
      const ears = new ChannelSplitterNode(this, { numberOfOutputs: 2 });
      connect.call(ears, left, 0);
      connect.call(ears, right, 1);
      const rectified = new WaveShaperNode(this, { curve: [1, 0, 1] });
      const summed = new IIRFilterNode(this, { feedforward: [1], feedback: [1, -0.999_999] });
      connect.call(connect.call(connect.call(ears, rectified, 0), summed), soFar);
      AudioNode.prototype.connect = function (this: AudioNode, ...to: unknown[]) {
        if (to[0] === ears.context.destination) connect.call(this, ears);
        return connect.apply(this, to);
      } as AudioNode["connect"];

      const levelOf = (analyser?: AnalyserNode): number => {
        const samples = new Float32Array(SAMPLES);
        analyser?.getFloatTimeDomainData(samples);
        return Math.sqrt(samples.reduce((sum, sample) => sum + sample * sample, 0) / SAMPLES);
      };
      window.measureSound = async () => {
        // By the sound's own clock, which a busy machine slows.
        const untilS = this.currentTime + SAMPLES / this.sampleRate;
        while (this.state === "running" && this.currentTime < untilS) await new Promise(requestAnimationFrame);
        return { arriving: levelOf(this.#arriving), left: levelOf(left), right: levelOf(right), soFar: levelOf(soFar) };
      };
    }

    override createMediaStreamSource(stream: MediaStream): MediaStreamAudioSourceNode {
      const source = super.createMediaStreamSource(stream);
      const received = window.connections.flatMap((connection) => connection.getReceivers());
      if (received.some(({ track }) => stream.getTracks().includes(track))) source.connect(this.#arriving);
      return source;
    }
  };
}

/** Measures until the levels are as wanted, and gives them. */
export function levelsWhen(tab: Tab, what: string, isWanted: (levels: Levels) => boolean): Promise<Levels> {
  return tab.until(what, async () => {
    const levels = await tab.page.evaluate(() => window.measureSound());
    return isWanted(levels) && levels;
  });
}

export const audioPacketsSent = (tab: Tab): Promise<number> =>
  tab.page.evaluate(async () => {
    const open = window.connections.filter(({ signalingState }) => signalingState !== "closed");
    let packets = 0;
    for (const connection of open)
      (await connection.getStats()).forEach((report) => {
        if (report.type === "outbound-rtp") packets += report.packetsSent;
      });
    return packets;
  });

/** Opens the flat menu at a page, and gives the dialog. */
export async function openMenuAt({ page }: Tab, title: PageTitle): Promise<Locator> {
  const menu = page.getByRole("dialog", { name: "Menu" });
  if (!(await menu.isVisible())) await page.getByRole("button", { name: "Menu", exact: true }).click();
  await menu.getByRole("tab", { name: title }).click();
  return menu;
}
