/** @module-tag long */
import { expect, onTestFinished, test } from "vitest";
import { startServer } from "../../cli/server.ts";
import { connect, newRoomCode } from "../../index.ts";
import { moves } from "../../testing.ts";

test("a script's moves work over real WebRTC", async () => {
  const server = await startServer();
  onTestFinished(() => server.close());
  const link = `${server.url}?scene=archway#${newRoomCode()}`;
  const peers = [await connect(link, { name: "Ada" }), await connect(link, { name: "Ben" })];
  for (const peer of peers) onTestFinished(() => peer.leave());
  const [ada, ben] = peers;
  const { pickUp, putDown, handOver, carryTogether, fasten, until } = moves(peers);
  await Promise.all([pickUp(ada, "foot").then(() => putDown(ada, "foot-1")), pickUp(ben, "tool")]);
  await handOver(ben, ada);
  await carryTogether(ben, ada, "post-1");
  await fasten(ada, "post-1");
  await until(() => ada.digest() === ben.digest());
  expect(ben.view().progress.done).toBe(2);
});
