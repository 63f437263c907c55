import { expect, test } from "vitest";
import { connect, simulate } from "../../index.ts";
import { distance, flat } from "../../peer/math.ts";
import { moves, simulateRoom } from "../../testing.ts";
import { entityOf, holdersOf, linkTo } from "../support/moves.ts";

async function pair(conditions = {}) {
  const room = await simulate({ scene: "archway", ...conditions });
  const [ada, ben] = [room.join({ name: "Ada" }), room.join({ name: "Ben" })];
  return { room, ada, ben, ...moves([ada, ben], room) };
}

test("moves overlap, and a tool is carried, handed over and put down", async () => {
  const { ada, ben, walkTo, pickUp, putDown, handOver, until } = await pair({ network: "poor" });
  const [tool] = await Promise.all([pickUp(ada, "tool"), walkTo(ben, [-3, 0, -3])]);
  expect(distance(flat(ben.body.head.position), [-3, 0, -3])).toBeLessThan(0.75);
  await handOver(ada, ben);
  expect([ada, ben].map((peer) => holdersOf(peer, tool))).toEqual([[ben.id], [ben.id]]);
  await putDown(ben, [2, 0.3, -3]);
  await until(() => distance(entityOf(ada, tool).pose.position, [2, 0, -3]) < 0.4 && ada.digest() === ben.digest());
  expect(holdersOf(ada, tool)).toEqual([]);
});

test("a move that cannot be made says why, and a failed wait says what each peer showed", async () => {
  const { ada, ben, pickUp, putDown, carryTogether, fasten, until } = await pair();
  await expect(pickUp(ada, "fot")).rejects.toThrow('Did you mean "foot"?');
  await expect(putDown(ada, "foot-1")).rejects.toThrow("holds nothing");
  await expect(fasten(ada, "post1")).rejects.toThrow('Did you mean "post-1"?');
  await expect(carryTogether(ada, ben, "foot-1")).rejects.toThrow("use putDown");
  await pickUp(ada, "foot");
  await expect(putDown(ada, "post-1")).rejects.toThrow('"post-1" takes a post, not a foot');
  await expect(until(() => ben.isReversed, 100)).rejects.toThrow(
    /ben\.isReversed\n {2}Ada has links to Ben \(direct\); holds foot; shows 0 of 8 done.*\n {2}Ben .*holds nothing/,
  );
});

test("a study's conditions take effect", async () => {
  const { room, ada, ben } = await pair({ delayMs: 200, links: [{ from: 1, to: 3, delayMs: 50 }] });
  const cy = room.join();
  room.advance(10_000);
  expect([ben, cy].map((other) => linkTo(ada, other).roundTripMs)).toEqual([
    expect.closeTo(400, -1.7),
    expect.closeTo(100, -1.7),
  ]);

  const datagramsUnder = async (conditions) => {
    const each = await pair(conditions);
    await each.walkTo(each.ada, [3, 0, -3]);
    return each.room.traffic(each.ada).datagrams.count;
  };
  expect(await datagramsUnder({ delivery: "throttled" })).toBeLessThan(
    (await datagramsUnder({ delivery: "best-effort" })) / 2,
  );
});

test.each([
  [() => simulate({ scene: "archway", delay: 200 }), 'simulate: unknown option "delay". Did you mean "delayMs"?'],
  [() => simulate({ scene: "archway", network: { delayMs: 9, jitter: 2 } }), 'Did you mean "jitterMs"?'],
  [() => simulate({ scene: "archway", loss: 5 }), "a share from 0 to 1"],
  [() => simulate({ scene: "archway", delivery: "fast" }), "delivery: choose default"],
  [() => simulate({ scene: "archway", peers: 2 }), "call `join` for each"],
  [() => simulate({}), "needs a scene"],
  [() => simulateRoom({ sead: 2 }), 'Did you mean "seed"?'],
  [() => connect("http://localhost:1/#room", { nmae: "Ada" }), 'Did you mean "name"?'],
  [async () => (await pair()).room.join({ clockOffset: 5 }), 'Did you mean "clockOffsetMs"?'],
  [async () => (await pair()).ada.on("grab", () => {}), 'there is no event "grab". Choose from frame, notice'],
  [async () => (await pair()).ada.on("chnage", () => {}), 'Did you mean "change"?'],
])("a script is told of its slip %#", async (call, words) => {
  await expect(call()).rejects.toThrow(words);
});
