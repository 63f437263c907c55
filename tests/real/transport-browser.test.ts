import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "vite";
import { expect, onTestFinished, test } from "vitest";
import { launchBrowser } from "../support/browser.ts";
import { CHECKOUT, temporaryFolder } from "../support/programs.ts";
import { eventually, transportRoom } from "../support/transport-room.ts";

async function buildPage(): Promise<string> {
  const outDir = temporaryFolder();
  const input = join(CHECKOUT, "tests/support/transport-page.ts");
  await build({
    configFile: false,
    publicDir: false,
    logLevel: "error",
    build: { outDir, rolldownOptions: { input, output: { entryFileNames: "page.js" } } },
  });
  writeFileSync(
    join(outDir, "index.html"),
    `<link rel="icon" href="data:,"><script type="module" src="page.js"></script>`,
  );
  return outDir;
}

test("two tabs of one browser and a Node peer all link, and the loop needs no timer of the page's", async () => {
  const room = await transportRoom({ pageDirectory: await buildPage() });
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const context = await browser.newContext();
  const errors: string[] = [];
  context.on("weberror", (error) => errors.push(error.error().message));
  context.on("console", (message) => message.type() === "error" && errors.push(message.text()));

  // The Node peer's id lies between the tabs', so that it offers to one and answers the other.
  const node = room.join({ id: "55555555" });
  const [first, second] = [await context.newPage(), await context.newPage()];
  await first.goto(`${room.server.url}?name=11111111#${room.code}`);
  await first.evaluate("log.push([new Uint8Array(2_000_000)])");
  await second.goto(`${room.server.url}?name=99999999#${room.code}`);
  for (const tab of [first, second]) {
    await eventually(() => tab.evaluate("transport.status().links.map(({ state }) => state)")).toEqual([
      "direct",
      "direct",
    ]);
    await eventually(() => tab.evaluate("log.get(0)?.length")).toBe(2_000_000);
  }

  await eventually(() => node.linked.size).toBe(2);
  node.transport.send("99999999", Uint8Array.of(1, 2, 3));
  // While a new direct link is in doubt, a copy goes through the server too.
  await eventually(() => node.datagrams[0]).toEqual({ from: "99999999", bytes: [3, 2, 1] });

  await second.evaluate("log.push(['last words']); transport.close()");
  await eventually(() => first.evaluate("[log.get(1), transport.status().links.length]")).toEqual(["last words", 1]);

  await first.evaluate("window.setInterval = () => 0; window.ticks = 0; void host.loop(() => ticks++)");
  await eventually(() => first.evaluate("ticks")).toBeGreaterThan(10);
  expect(errors).toEqual([]);
});
