import assert from "node:assert/strict";
import { test } from "node:test";
import { simulate } from "joinery-xr";

const toolOf = (peer) => peer.view().entities.find(({ kind }) => kind === "tool");

test("the earlier grab wins the tool, on every peer", async () => {
  const room = await simulate({ scene: "archway", network: "transatlantic", seed: 1 });
  const [ada, ben] = [room.join({ name: "Ada" }), room.join({ name: "Ben" })];
  room.advance(2000); // They meet, and agree on a clock.
  for (const peer of [ben, ada]) {
    peer.track({ ...peer.body, right: { position: toolOf(peer).grips[0], orientation: [0, 0, 0, 1] } });
    assert.ok(peer.grab("right").ok); // Each gets it at once, in their own view.
    room.advance(30); // Too soon for the other to have heard.
  }
  room.advance(1000);
  for (const peer of [ada, ben]) assert.deepEqual(toolOf(peer).holders, [{ peer: ben.id, hand: "right", grip: 0 }]);
  assert.equal(ada.digest(), ben.digest());
});
