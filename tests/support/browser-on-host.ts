// Browsers inside a test host's network namespace, driven from outside it through pipes.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { launch } from "puppeteer-core";
import { expect, type TestContext } from "vitest";
import { findChromium } from "../../scripts/chromium.js";
import { hideGardenOnArrival, launchBrowser, Tab, VIEWPORT } from "./browser.ts";
import { PATIENCE_MS, WatchedPage } from "./browser-page.ts";
import type { TestHost } from "./namespaces.ts";
import { start, temporaryFolder } from "./programs.ts";
import { needProgram } from "./services.ts";

const FIREFOX = "firefox-esr";

/** Playwright and Puppeteer take the path of a program, and not a command. */
function launcher(scope: TestContext, host: TestHost, program = ""): string {
  const path = join(temporaryFolder(scope), "launch");
  const command = host.run(program, []).flat();
  writeFileSync(path, `#!/bin/sh\nexec ${command.map((word) => `'${word}'`).join(" ")} "$@"\n`, { mode: 0o755 });
  return path;
}

/** A port on this machine's loopback that leads to the same port on the host's. */
async function tunnelTo(scope: TestContext, host: TestHost): Promise<number> {
  const server = createServer((socket) => {
    const relay = `process.stdin.pipe(net.connect(${port}, "127.0.0.1").setNoDelay()).pipe(process.stdout)`;
    const child = spawn(...host.run(process.execPath, ["--eval", relay]), { stdio: ["pipe", "pipe", "ignore"] });
    socket.setNoDelay().pipe(child.stdin);
    child.stdout.pipe(socket);
    for (const end of [socket, child.stdin]) end.on("error", () => socket.destroy());
    socket.on("close", () => child.kill());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  scope.onTestFinished(() => void server.close());
  return port;
}

/** The browser is closed when the test ends, and any fault of its page then fails the test. */
export async function chromiumOn(scope: TestContext, host: TestHost, server: string, flags?: string[]): Promise<Tab> {
  const browser = await launchBrowser(flags, launcher(scope, host, findChromium()));
  scope.onTestFinished(() => browser.close());
  const tab = await Tab.open(browser, server, { acceptsCertificate: true });
  scope.onTestFinished(() => expect(tab.faults).toEqual([]));
  return tab;
}

/** As `chromiumOn`, through Puppeteer, since Playwright drives only its own patched Firefox. */
export async function firefoxOn(scope: TestContext, host: TestHost) {
  needProgram(scope, FIREFOX, "firefox-esr");
  needProgram(scope, "Xvfb", "xvfb");
  // Headless Firefox has no WebGL.
  const screen = start("Xvfb", ["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "800x600x24"], { scope });
  const display = await screen.prints(/\d+(?=\n)/);
  // Killed outright, it would leave its socket behind.
  scope.onTestFinished(async () => void (await screen.interrupt()));

  const browser = await launch({
    browser: "firefox",
    executablePath: launcher(scope, host, FIREFOX),
    debuggingPort: await tunnelTo(scope, host),
    headless: false,
    env: { ...process.env, DISPLAY: `:${display}` },
    acceptInsecureCerts: true,
    defaultViewport: VIEWPORT,
    timeout: PATIENCE_MS,
  });
  scope.onTestFinished(() => browser.close());
  const tab = new WatchedPage(await browser.newPage());
  const { page, faults } = tab;
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("pageerror", (error) => faults.push(`thrown: ${error}`));
  page.on("console", (message) => message.type() === "error" && faults.push(`logged: ${message.text()}`));
  scope.onTestFinished(() => expect(faults).toEqual([]));
  await page.evaluateOnNewDocument(hideGardenOnArrival);
  return tab;
}

/** The addresses that this page's WebRTC offers of itself, with no STUN server to ask. */
export const addressesOffered = ({ page }: WatchedPage): Promise<string[]> =>
  page.evaluate(async () => {
    const connection = new RTCPeerConnection();
    const addresses: string[] = [];
    connection.createDataChannel("probe");
    await new Promise<void>((resolve, reject) => {
      connection.onicecandidate = ({ candidate }) => {
        if (!candidate) resolve();
        else if (candidate.candidate) addresses.push(candidate.candidate.split(" ")[4] ?? "");
      };
      connection.setLocalDescription().catch(reject);
    });
    connection.close();
    return addresses;
  });
