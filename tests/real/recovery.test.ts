// Sleep, a new address and a slow line, in network namespaces. `npm run bench -- --only recovery` times the same.
import { expect, test } from "vitest";
import { pairApart, pairBehind } from "../support/hosted-rooms.ts";
import { agree, linkIs, type RemotePeer, seeEachOtherMove } from "../support/remote-peer.ts";

async function hearEachOther(a: RemotePeer, b: RemotePeer, text: string): Promise<void> {
  await Promise.all([a.say(text), b.say(text)]);
  await a.sees(({ chat }) => expect(chat).toContain(`${b.name}: ${text}`));
  await b.sees(({ chat }) => expect(chat).toContain(`${a.name}: ${text}`));
}

for (const [state, routers] of [
  ["direct", "ordinary"],
  ["forwarded", "symmetric"],
] as const) {
  // The second is long enough for the other peer to forget the sleeper.
  for (const [seconds, tags] of [
    [5, []],
    [70, ["long"]],
  ] as [number, string[]][]) {
    test.concurrent(`R4: on a ${state} link, a peer stopped for ${seconds} s sees, is seen and chats again`, {
      tags,
      timeout: 180_000 + 1_000 * seconds,
    }, async (scope) => {
      const { ada, bob } = await pairBehind(scope, routers);
      await linkIs(ada, bob, state);
      await seeEachOtherMove(ada, bob);
      await hearEachOther(ada, bob, "before");

      await bob.sleep(1_000 * seconds);
      await seeEachOtherMove(ada, bob);
      await hearEachOther(ada, bob, "after");
      await linkIs(ada, bob, state);
      await seeEachOtherMove(ada, bob);
    });
  }

  test.concurrent(`on a ${state} link, a peer whose address changes is back, and so is its work`, async (scope) => {
    const { ada, bob, changeBobsAddress } = await pairBehind(scope, routers);
    await linkIs(ada, bob, state);
    await seeEachOtherMove(ada, bob);

    await changeBobsAddress();
    const foot = await bob.take("left", "foot-stack");
    await seeEachOtherMove(ada, bob);
    await hearEachOther(ada, bob, "moved");
    await ada.sees(({ view }) => expect(view.entities.map(({ id }) => id)).toContain(foot));
    await linkIs(ada, bob, state);
  });
}

test.concurrent("peers link directly at a round trip of 2 s", { tags: ["long"] }, async (scope) => {
  const { ada, bob } = await pairApart(scope, 2_000);
  await agree(ada, bob);
  await linkIs(ada, bob, "direct");
  await seeEachOtherMove(ada, bob);
  await hearEachOther(ada, bob, "far away");
  await ada.sees(({ status }) => expect(status.links[0]?.roundTripMs).toBeGreaterThan(1_900));
});
