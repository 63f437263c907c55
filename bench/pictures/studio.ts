import { chromium, type Page } from "playwright-core";
import type { Line } from "../../app/guide/chat.ts";
import { nextStep } from "../../app/guide/next-step.ts";
import type { Situation } from "../../app/guide/situation.ts";
import { statusOf } from "../../app/guide/status.ts";
import type {} from "../../app/handle.ts";
import type { FrameState } from "../../app/session-events.ts";
import { startServer } from "../../cli/server.ts";
import { aboutAxis, flat, length, multiply, type Pose, subtract, type Vec3, yaw } from "../../peer/math.ts";
import { findChromium } from "../../scripts/chromium.js";

export interface Shot {
  situation: Situation;
  /** Since the last shot. */
  elapsedMs: number;
  speaking?: string[];
  said?: Line[];
}

export function lookingAt(target: Vec3, position: Vec3): Pose {
  const way = subtract(target, position);
  const pitch = aboutAxis([1, 0, 0], Math.atan2(way[1], length(flat(way))));
  return { position, orientation: multiply(yaw(Math.atan2(-way[0], -way[2])), pitch) };
}

/** The built page with its frame loop stopped, drawing what it is given, one frame at a time. */
export class Studio {
  #timeMs = 0;

  private constructor(
    private readonly page: Page,
    readonly close: () => Promise<void>,
  ) {}

  static async open(scene: string): Promise<Studio> {
    const server = await startServer();
    const args = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"];
    const browser = await chromium.launch({ executablePath: findChromium(), args });
    const page = await browser.newPage({ viewport: { width: 160, height: 120 } });
    page.setDefaultTimeout(120_000);
    await page.addInitScript(() => localStorage.setItem("joinery.settings", '{ "adaptsQuality": false }'));
    page.on("console", (message) => message.type() === "error" && console.error(message.text()));
    await page.goto(`${server.url}?scene=${scene}&name=Camera`);
    await page.waitForFunction(() => window.joinery?.peer.scene, undefined, { polling: 50 });
    await page.evaluate(() => window.joinery?.stage.element.renderer.setAnimationLoop(null));
    return new Studio(page, async () => {
      await browser.close();
      await server.close();
    });
  }

  /** A PNG of the situation, seen from its body's head. */
  async shoot(
    { situation, elapsedMs, speaking = [], said = [] }: Shot,
    size: [number, number],
    fov = 50,
  ): Promise<Buffer> {
    this.#timeMs += elapsedMs;
    const status = statusOf(situation, { code: "", step: "", hint: undefined, message: undefined });
    const cues = { eyes: situation.body.head, chosen: [] };
    const step = { text: nextStep(situation).text };
    // The page has the scene already.
    const moment = {
      situation: { ...situation, scene: undefined },
      step,
      status,
      cues,
      elapsedMs,
      timeMs: this.#timeMs,
    };
    const address = await this.page.evaluate(
      (given) => {
        if (!window.joinery?.peer.scene) throw new Error("the page has left its room");
        const { stage, picture, peer, scenery } = window.joinery;
        const drawn: FrameState = JSON.parse(given.moment);
        drawn.situation.scene = peer.scene ?? drawn.situation.scene;
        scenery.show(drawn.situation.scene);
        picture.draw(drawn, {
          lift: 0,
          isWatching: true,
          showsGhosts: false,
          speaking: new Set(given.speaking),
          hidden: new Set(),
          said: given.said,
          detailedAvatars: 4,
        });
        stage.viewFrom(drawn.cues.eyes, drawn.cues.eyes);
        Object.assign(stage.camera, { fov: given.fov, aspect: given.size[0] / given.size[1] }).updateProjectionMatrix();
        const { renderer, object3D } = stage.element;
        renderer.setSize(...given.size, false);
        renderer.render(object3D, stage.camera);
        return renderer.domElement.toDataURL();
      },
      { moment: JSON.stringify(moment), speaking, said, size, fov },
    );
    return Buffer.from(address.slice(address.indexOf(",")), "base64");
  }
}
