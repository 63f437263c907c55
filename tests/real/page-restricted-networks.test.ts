/** @module-tag long */
// Where WebRTC alone gives two browsers no link. These run what `npm run build` made, in network namespaces.
import { expect, test } from "vitest";
import { newRoomCode } from "../../peer/transport/link.ts";
import type { Tab } from "../support/browser.ts";
import { DesktopDriver } from "../support/browser-desktop.ts";
import { gripOf, inHand } from "../support/browser-driver.ts";
import { addressesOffered, chromiumOn } from "../support/browser-on-host.ts";
import { serveOn } from "../support/hosted-rooms.ts";
import { dropAt, testNetwork } from "../support/namespaces.ts";

/** Bo follows Ada's invitation and takes the tool, and she sees it in his hand. */
async function workTogether(url: string, ada: Tab, bo: Tab): Promise<void> {
  const code = newRoomCode();
  await ada.page.goto(`${url}?scene=archway&name=Ada#${code}`);
  await ada.inRoom();
  await bo.page.goto(`${url}?name=Bo#${code}`);
  await bo.inRoom();
  await bo.until("Ada shows", ({ view }) => view.avatars[0]?.name === "Ada");
  await new DesktopDriver(bo).take("right", gripOf("tool"));
  const { me } = await bo.look();
  await ada.until("Bo has the tool", (sight) => sight.view.avatars[0]?.id === me && inHand({ ...sight, me }, "right"));
}

test("R1: two browsers on a machine with no default route work together", async (scope) => {
  const network = await testNetwork(scope);
  const laptop = await network.addHost({ hasDefaultRoute: false });
  const { url } = await serveOn(scope, laptop);
  const [ada, bo] = await Promise.all([chromiumOn(scope, laptop, url), chromiumOn(scope, laptop, url)]);

  await workTogether(url, ada, bo);
  expect(await addressesOffered(ada)).toEqual([]);
});

test("two browsers on a network that drops multicast link directly, by the server's STUN", async (scope) => {
  const { addHost } = await testNetwork(scope);
  const { url } = await serveOn(scope, await addHost());
  const hosts = [await addHost(), await addHost()];
  for (const host of hosts) await dropAt(host, "multicast");
  const [ada, bo] = await Promise.all(hosts.map((host) => chromiumOn(scope, host, url)));

  await workTogether(url, ada, bo);
  expect(await addressesOffered(ada)).toEqual([expect.stringMatching(/\.local$/)]);
  await expect.poll(() => ada.people()).toEqual(["Ada (you)", "Bo direct"]);
});

test("R1: under a policy that forbids direct UDP, two browsers work through the server, and are told that there is no voice", async (scope) => {
  const { addHost } = await testNetwork(scope);
  const { url } = await serveOn(scope, await addHost());
  const hosts = [await addHost(), await addHost()];
  const policy = ["--webrtc-ip-handling-policy=disable_non_proxied_udp"];
  const [ada, bo] = await Promise.all(hosts.map((host) => chromiumOn(scope, host, url, policy)));

  await workTogether(url, ada, bo);
  expect(await addressesOffered(ada)).toEqual([]);
  await expect.poll(() => ada.page.locator("#warnings").textContent()).toMatch(/voice/i);
  expect(await ada.people()).toEqual(["Ada (you)", "Bo through the server"]);
});
