import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { connect, newRoomCode } from "joinery-xr";
import { moves } from "joinery-xr/testing";

const JOINERY = new URL("dist/node/joinery.js", import.meta.resolve("joinery-xr/package.json"));
const toolOf = (peer) => peer.view().entities.find(({ kind }) => kind === "tool");

test("one of two grabs wins the tool, over WebRTC", { timeout: 120_000 }, async (t) => {
  const server = fork(JOINERY, ["serve", "--port", "0"], { silent: true });
  t.after(() => server.kill());
  const [address] = /http\S+/.exec(await once(server.stdout, "data"));

  const link = `${address}?scene=archway#${newRoomCode()}`;
  const peers = [];
  for (const name of ["Ada", "Ben"]) {
    const peer = await connect(link, { name });
    t.after(() => peer.leave());
    peers.push(peer);
  }
  const { until } = moves(peers);
  await until(() => peers.every((peer) => peer.view().avatars.length === 1));

  for (const peer of peers) {
    peer.track({ ...peer.body, right: { position: toolOf(peer).grips[0], orientation: [0, 0, 0, 1] } });
    assert.ok(peer.grab("right").ok);
  }
  const [ada, ben] = peers;
  await until(() => ada.digest() === ben.digest());
  assert.equal(toolOf(ada).holders.length, 1);
  assert.deepEqual(toolOf(ada).holders, toolOf(ben).holders);
});
