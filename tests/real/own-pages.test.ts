// `joinery serve --root`. These run what `npm run build` made.
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { startServer } from "../../cli/server.ts";
import { expectRefusal, joinery, temporaryFolder } from "../support/programs.ts";
import { realRoom } from "../support/real-room.ts";
import { THIS_TEST } from "../support/waiting.ts";

/** A folder of pages, with a file beside it that must not be served. */
function site(): string {
  const folder = temporaryFolder();
  const files = {
    "beside.txt": "secret",
    "site/index.html": "<h1>Home</h1>",
    "site/a room/index.html": "<h1>Room</h1>",
    "site/sofa.glb": "0123456789",
    "site/scenes.json": '"mine"',
    "site/.env": "secret",
    "site/.git/config": "secret",
  };
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return join(folder, "site");
}

const textAt = async (url: string) => (await fetch(url)).text();

test("the command serves a folder's pages as they are on disk, with the script, and passes the doctor", async () => {
  const root = site();
  const url = await joinery("serve", "--port", "0", "--root", root).prints(/http:\/\/localhost:\d+\//);
  const home = await fetch(url);
  expect(await home.text()).toBe("<h1>Home</h1>");
  expect(home.headers.get("content-security-policy")).toBe("object-src 'none'; frame-ancestors 'self'");
  expect(home.headers.get("cache-control")).toContain("max-age=0");
  writeFileSync(join(root, "index.html"), "<h1>Edited</h1>");
  const again = await fetch(url, { headers: { "If-None-Match": `${home.headers.get("etag")}` } });
  expect(await again.text()).toBe("<h1>Edited</h1>");

  expect((await fetch(`${url}a room`)).url).toBe(`${url}a%20room/`);
  expect([await textAt(`${url}a room/`), await textAt(`${url}scenes.json`)]).toEqual(["<h1>Room</h1>", '"mine"']);
  const part = await fetch(`${url}sofa.glb`, { headers: { Range: "bytes=2-4" } });
  expect([part.status, part.headers.get("content-type"), await part.text()]).toEqual([206, "model/gltf-binary", "234"]);
  expect((await fetch(`${url}sofa.glb`, { headers: { Range: "bytes=4-2" } })).status).toBe(416);
  expect((await fetch(url, { method: "POST" })).status).toBe(405);
  expect(await textAt(`${url}joinery-aframe.js`)).toContain("networked-scene");
  expect(await joinery("doctor", url).ended).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("signalling"),
  });
});

test("dotfiles, and whatever is outside the folder, are not served", async () => {
  const root = site();
  symlinkSync(join(root, "../beside.txt"), join(root, "link.txt"));
  symlinkSync(join(root, ".."), join(root, "up"));
  mkdirSync(join(root, "linked"));
  symlinkSync(join(root, "../beside.txt"), join(root, "linked/index.html"));
  symlinkSync(join(root, "sofa.glb"), join(root, "couch.glb"));
  const { server } = await realRoom(THIS_TEST, { root });
  // `fetch` would tidy these paths before sending them.
  const statusOf = (path: string) =>
    new Promise((resolve) =>
      get({ host: "127.0.0.1", port: server.port, path }, (answer) => resolve(answer.resume().statusCode)),
    );
  const dotfiles = ["/.env", "/%2eenv", "/.git/config"];
  const outside = ["/../beside.txt", "/%2e%2e%2fbeside.txt", "/link.txt", "/up/beside.txt", "/linked/"];
  for (const path of [...dotfiles, ...outside, "/%", "/%00", "/missing"]) expect(await statusOf(path), path).toBe(404);
  expect(await statusOf("/couch.glb")).toBe(200);
});

test("a page from elsewhere may load the script from a server that has no folder", async () => {
  const { server } = await realRoom(THIS_TEST);
  const { status, headers } = await fetch(`${server.url}joinery-aframe.js`);
  expect([status, headers.get("cross-origin-resource-policy")]).toEqual([200, "cross-origin"]);
});

test("a bad folder is refused, with the cause", async () => {
  const root = site();
  await expectRefusal(["serve", "--port", "0", "--root", join(root, "nowhere")], /nowhere": there is no such folder/);
  await expectRefusal(["serve", "--root", root, "--scene", "archway"], /--root.*cannot be used with.*--scene/);
  await expect(startServer({ root: join(root, "index.html") })).rejects.toThrow("it is a file");
});
