import { once } from "node:events";
import { expect, onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { findChromium } from "../../scripts/chromium.js";
import { CHROMIUM_FLAGS, hideGardenOnArrival } from "./browser.ts";
import { start, temporaryFolder } from "./programs.ts";

type Reply = { id?: number; result?: unknown; error?: { message: string } };

/**
 * One tab, driven over the bare DevTools protocol. Playwright keeps its pages visible and turns off the back/forward
 * cache, so it can show neither. The browser is closed when the test ends.
 */
export async function openRawTab(url: string) {
  const flags = ["--headless", "--no-sandbox", "--remote-debugging-port=0", "--window-size=480,480"];
  const browser = start(findChromium(), [
    ...CHROMIUM_FLAGS,
    ...flags,
    `--user-data-dir=${temporaryFolder()}`,
    "about:blank",
  ]);
  const address = () => /ws:\/\/\S+(?=\s)/.exec(browser.output.stderr)?.[0] ?? "";
  await expect.poll(address).not.toBe("");
  const socket = new WebSocket(address());
  await once(socket, "open");

  const awaited = new Map<number | undefined, (reply: Reply) => void>();
  socket.on("message", (text) => {
    const reply: Reply = JSON.parse(String(text));
    awaited.get(reply.id)?.(reply);
  });
  function send<Result>(method: string, params: object = {}, sessionId?: string): Promise<Result> {
    const id = awaited.size + 1;
    socket.send(JSON.stringify({ id, method, params, sessionId }));
    return new Promise((resolve, reject) => {
      awaited.set(id, ({ result, error }) => (error ? reject(new Error(error.message)) : resolve(result as Result)));
    });
  }
  onTestFinished(async () => {
    void send("Browser.close");
    await browser.ended;
  });

  const { targetId } = await send<{ targetId: string }>("Target.createTarget", { url: "about:blank" });
  const { sessionId } = await send<{ sessionId: string }>("Target.attachToTarget", { targetId, flatten: true });
  await send("Page.enable", {}, sessionId);
  // Chromium caches no page that has asked about headsets.
  const source = `delete Navigator.prototype.xr; (${hideGardenOnArrival})()`;
  await send("Page.addScriptToEvaluateOnNewDocument", { source }, sessionId);
  await send("Page.navigate", { url }, sessionId);

  return {
    /** Undefined when the code throws. */
    async evaluate<Value>(code: () => Value): Promise<Value | undefined> {
      const params = { expression: `(${code})()`, returnByValue: true };
      return (await send<{ result: { value?: Value } }>("Runtime.evaluate", params, sessionId)).result.value;
    },
    navigate: (to: string) => send("Page.navigate", { url: to }, sessionId),
    /** Opens another tab in front. */
    hide: () => send("Target.createTarget", { url: "about:blank" }),
    show: () => send("Target.activateTarget", { targetId }),
  };
}
