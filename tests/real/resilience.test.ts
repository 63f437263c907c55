// Real peers over real WebRTC on loopback. Those in other processes run what `npm run build` made.
/** @module-tag long */
import { expect, test } from "vitest";
import { newRoomCode } from "../../peer/transport/link.ts";
import type { TransportStatus } from "../../peer/transport/status.ts";
import { largeRoomFile } from "../support/large-room.ts";
import { holdersOf, positionOf, take } from "../support/moves.ts";
import { enter, realRoom, together } from "../support/real-room.ts";
import { namesIn, remotePeer } from "../support/remote-peer.ts";
import { startRedis } from "../support/services.ts";
import { until } from "../support/waiting.ts";

test.concurrent("a signalling restart disturbs nobody, and a newcomer can join after it", async (scope) => {
  const { server, starter, invitation } = await realRoom(scope);
  const statuses: TransportStatus[] = [];
  const ada = await enter(scope, starter, { onNetwork: (status) => statuses.push(status) });
  const bob = await enter(scope, invitation);
  take(ada, "right", "tool");
  await together(ada, bob);
  statuses.length = 0;

  await server.close();
  await until(() => expect(statuses.at(-1)?.server).toBe("unreachable"));
  const foot = take(bob, "left", "foot-stack");
  await until(() => expect(holdersOf(ada, foot)).toEqual([bob.id]));
  await realRoom(scope, { port: server.port });
  const late = await enter(scope, invitation);
  await together(ada, bob, late);

  expect(holdersOf(late, "tool")).toEqual([ada.id]);
  for (const { links } of statuses) expect(links).toContainEqual({ peer: bob.id, state: "direct" });
});

test.concurrent("what a killed holder held drops for everyone, and its avatar goes", async (scope) => {
  const { starter, invitation } = await realRoom(scope);
  const peers = [await enter(scope, starter, { name: "Stays" }), await enter(scope, invitation, { name: "Stays" })];
  const holder = await remotePeer(scope, invitation, "Holder");
  await holder.take("right", "tool");
  await holder.move("right", [6, 1.5, 6]);
  for (const peer of peers) {
    await until(() => {
      expect(namesIn(peer.view())).toEqual(["Holder", "Stays"]);
      expect(holdersOf(peer, "tool")).toEqual([holder.id]);
      expect(positionOf(peer, "tool")[0]).toBeCloseTo(6, 0);
    });
  }

  holder.kill();
  await together(...peers);
  for (const peer of peers) {
    await until(() => {
      expect(holdersOf(peer, "tool")).toEqual([]);
      expect(positionOf(peer, "tool")[1]).toBeLessThan(0.3);
    });
  }
});

test.concurrent("someone who leaves and rejoins in one process is seen once, and their work stays", async (scope) => {
  const { starter, invitation } = await realRoom(scope);
  const ada = await enter(scope, starter);
  const parts: string[] = [];
  for (let visit = 0; visit < 3; visit++) {
    const bob = await enter(scope, invitation);
    await together(ada, bob);
    expect(bob.view().entities.map(({ id }) => id)).toEqual(expect.arrayContaining(parts));
    parts.push(take(bob, "left", "joiner-stack"));
    bob.leave();
  }
  await together(ada);
});

test.concurrent("two servers on one Redis share rooms and their limit, and outlast its restart", async (scope) => {
  const redis = await startRedis(scope);
  const logged: string[] = [];
  const options = { redis: redis.url, limits: { peers: 3 } };
  const one = await realRoom(scope, { ...options, log: (line) => logged.push(line) });
  const two = await realRoom(scope, options, one.code);
  const health = () => Promise.all([one, two].map(async ({ server }) => (await fetch(`${server.url}health`)).status));
  const [ada, bob] = [await enter(scope, one.starter), await enter(scope, two.invitation)];
  await together(ada, bob);

  await redis.stop();
  await until(async () => expect(await health()).toEqual([503, 503]));
  const meanwhile = await enter(scope, one.invitation);
  await startRedis(scope, redis.port);
  await until(async () => expect(await health()).toEqual([200, 200]));
  await together(ada, bob, meanwhile);

  await expect(enter(scope, two.invitation)).rejects.toThrow(/This room is full/);
  expect(logged).toEqual([expect.stringMatching(/Redis .* is lost/), expect.stringMatching(/Redis .* is back/)]);
});

test("a late joiner gets a 2 MB room, and what is done in it afterwards", async (scope) => {
  const saved = await largeRoomFile(2.05 * 2 ** 20);
  const { invitation } = await realRoom(scope);
  const host = await enter(scope, invitation, { saved });

  const late = await enter(scope, invitation);
  expect(late.save().length).toBeGreaterThan(2 * 2 ** 20);
  expect(late.view().entities.length).toBeGreaterThan(1_000);
  await together(host, late);
  take(host, "right", "tool");
  await until(() => expect(holdersOf(late, "tool")).toEqual([host.id]));
  expect(late.status().dropped).toEqual({});
});

test("R5: fourteen on two servers see each other, with links to few, and a record reaches all", async (scope) => {
  const options = { redis: (await startRedis(scope)).url };
  const one = await realRoom(scope, options);
  const two = await realRoom(scope, options, one.code);
  const peers = [];
  for (let index = 0; index < 14; index++) {
    const peer = await enter(scope, index === 0 ? one.starter : [one, two][index % 2].invitation);
    peer.track({ head: { position: [20 * index, 1.6, 0], orientation: [0, 0, 0, 1] } });
    peers.push(peer);
  }
  take(peers[0], "right", "tool");
  await until(() => {
    for (const peer of peers) {
      const links = peer.status().links.filter(({ isDistant }) => !isDistant);
      expect(links.map(({ route }) => route)).toEqual(["direct", "direct"]);
      expect(peer.view().avatars).toHaveLength(13);
      expect(holdersOf(peer, "tool")).toEqual([peers[0].id]);
    }
  });
});

test("eight peers who join at once all link, ten times out of ten", { timeout: 600_000 }, async (scope) => {
  const { server } = await realRoom(scope);
  for (let round = 0; round < 10; round++) {
    const link = `${server.url}?scene=archway#${newRoomCode()}`;
    const peers = await Promise.all(Array.from({ length: 8 }, () => enter(scope, link)));
    await together(...peers);
    for (const peer of peers) peer.leave();
  }
});
