import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import type { Browser } from "playwright-core";
import { expect } from "vitest";
import { launchBrowser, Tab } from "./browser.ts";
import { CHECKOUT, start, succeed } from "./programs.ts";
import { type Scope, until } from "./waiting.ts";

const MOST_CORE_BYTES = 120_000;
const VITE = join(CHECKOUT, "node_modules/.bin/vite");

/** A newcomer's project, with no Vite configuration. */
const FILES = {
  "tsconfig.json": JSON.stringify({
    compilerOptions: {
      strict: true,
      noEmit: true,
      target: "es2022",
      module: "esnext",
      moduleResolution: "bundler",
      types: [],
    },
    include: ["main.ts"],
  }),
  "index.html": `<!doctype html><link rel="icon" href="data:,">
    <script src="/aframe.js"></script><script type="module" src="/main.ts"></script>`,
  "main.ts": `
    import "joinery-xr/aframe";
    import { type Entity, joinRoom, type Vec3 } from "joinery-xr/core";
    import { physics } from "joinery-xr/physics";
    import { simulateRoom } from "joinery-xr/testing";
    import { bindRoom } from "joinery-xr/three";
    import { Object3D, PerspectiveCamera, Scene, WebGLRenderer } from "three";

    const query = new URLSearchParams(location.search);
    const room = await joinRoom({ code: location.hash, server: query.get("server") ?? undefined, modules: [await physics()] });
    const crate: Entity = room.declare("crate");
    const binding = bindRoom(room, { scene: new Scene(), camera: new PerspectiveCamera(), renderer: new WebGLRenderer() });
    const object = binding.bind(crate, new Object3D());
    room.on("frame", binding.update);
    // @ts-expect-error The types are real, and not any.
    const mistaken: Vec3 = crate.readPose().orientation;

    const network = await simulateRoom({ network: "poor" });
    const [first, second] = [network.join(), network.join()];
    const { id } = first.spawn();
    network.until(() => second.entity(id) !== undefined);
    Object.assign(window, { crate, object, mistaken });`,
  "core/index.html": '<script type="module">import * as core from "joinery-xr/core"; window.core = core;</script>',
  "node.js": `
    import { joinRoom } from "joinery-xr/core";
    import { physics } from "joinery-xr/physics";
    import { simulateRoom } from "joinery-xr/testing";
    const room = await joinRoom({ code: "built", server: process.argv[2] });
    console.log(room.entity("crate").get("label"));
    room.leave();
    (await simulateRoom()).join({ modules: [await physics()] });`,
};

/** Uses each entry point from a project in which the package is installed. */
export async function expectWorkingLibrary(project: string, scope: Scope): Promise<void> {
  for (const folder of ["core", "public"]) mkdirSync(join(project, folder));
  for (const [path, text] of Object.entries(FILES)) writeFileSync(join(project, path), text);
  copyFileSync(join(CHECKOUT, "node_modules/aframe/dist/aframe-master.min.js"), join(project, "public/aframe.js"));
  await succeed(join(CHECKOUT, "node_modules/.bin/tsc"), [], project, scope);
  await expectSmallCore(project, scope);
  const env = { NODE_ENV: "production" };
  const built = await start(VITE, ["build"], { cwd: project, scope, env }).ended;
  expect(built.status, built.stderr).toBe(0);
  expect(built.stdout + built.stderr).not.toContain("externalized for browser compatibility");

  const serve = ["serve", "--port", "0", "--root", "dist"];
  const server = start(join(project, "node_modules/.bin/joinery"), serve, { cwd: project, scope });
  const url = await server.prints(/http:\/\/localhost:\d+\//);
  const development = start(VITE, ["--port", "0"], {
    cwd: project,
    scope,
    env: { NO_COLOR: "1", NODE_ENV: "development" },
  });
  const elsewhere = await development.prints(/http:\/\/localhost:\d+\//);
  const browser = await launchBrowser();
  scope.onTestFinished(() => browser.close());

  const [ada, ben] = await Promise.all([
    visit(browser, url, "#built"),
    visit(browser, elsewhere, `?server=${url}#built`),
  ]);
  await ada.page.evaluate("crate.claim(); crate.set('label', 'fragile'); object.position.x = 2");
  await until(async () => {
    const seen = await ben.page.evaluate("[crate.get('label'), object.position.x, 'networked' in AFRAME.components]");
    expect(seen).toEqual(["fragile", expect.closeTo(2), true]);
  });
  expect(await succeed(process.execPath, ["node.js", url], project, scope)).toBe("fragile\n");
  expect(ada.faults).toEqual([]);
  expect(new Set(ben.faults)).toEqual(new Set([`request to ${url.replace("http", "ws")}signalling`]));
  await Promise.all([browser.close(), server.interrupt(), development.interrupt()]);
}

async function visit(browser: Browser, site: string, path: string): Promise<Tab> {
  const tab = await Tab.open(browser, site, { drawing: true });
  await tab.page.goto(site + path);
  const hasThrown = () => tab.faults.some((fault) => fault.startsWith("thrown"));
  await until(async () => expect(hasThrown() || (await tab.page.evaluate("'crate' in window"))).toBe(true));
  expect(hasThrown(), tab.faults.join("\n")).toBe(false);
  return tab;
}

async function expectSmallCore(project: string, scope: Scope): Promise<void> {
  await succeed(VITE, ["build", "core"], project, scope);
  const assets = join(project, "core/dist/assets");
  const code = readdirSync(assets)
    .map((name) => readFileSync(join(assets, name), "utf8"))
    .join("");
  expect(code).toContain("joinRoom");
  expect(gzipSync(code).length).toBeLessThanOrEqual(MOST_CORE_BYTES);
  expect(code.match(/rapier|fastener|screw|gazebo|stretcher|roamhq/gi)).toBeNull();
}
