// Runs the samples in docs/library.md, as one program, against what `npm run build` made.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CHECKOUT, succeed } from "../support/programs.ts";
import { realRoom } from "../support/real-room.ts";

/** What the sample for three.js takes from its page. */
const PAGE = `
import { Group, PerspectiveCamera, Scene } from "three";
globalThis.document = new EventTarget();
const [scene, camera, space] = [new Scene(), new PerspectiveCamera(), () => new Group()];
const xr = Object.assign(new Group(), { getController: space, getControllerGrip: space, getHand: space, getSession() {} });
const renderer = { xr, domElement: new EventTarget(), setAnimationLoop: (frame) => frame(), render() {} };`;

test("the guide's samples run, and print what their comments say", async (scope) => {
  const { server } = await realRoom(scope);
  const guide = readFileSync(join(CHECKOUT, "docs/library.md"), "utf8");
  const samples = Array.from(guide.matchAll(/```js\n(.*?)```/gs), ([, code]) => code).join("");
  const program = `${PAGE}\n${samples.replaceAll("http://localhost:8080", server.url)}\nroom.leave();`;
  const promised = Array.from(samples.matchAll(/\); \/\/ (.*)/g), ([, line]) => line);
  expect(promised.length).toBeGreaterThan(8);
  const printed = await succeed(process.execPath, ["--input-type=module", "--eval", program]);
  expect(printed.trimEnd().split("\n")).toEqual(promised);
});
