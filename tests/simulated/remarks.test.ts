import { expect, test } from "vitest";
import { limits } from "../../peer/limits.ts";
import { partition, ROUGH, roomOf, until } from "../support/moves.ts";

function chatOf(peer) {
  const lines = [];
  peer.on("chat", ({ name, text }) => lines.push(`${name}: ${text}`));
  return lines;
}

test("chat arrives once and in order on a rough network, through a third peer too, and is never stored", async () => {
  const { room, peers } = await roomOf(3, { network: ROUGH });
  const [a, , c] = peers;
  partition(room, [a], [c]);
  const heard = peers.map(chatOf);
  const saved = a.save();
  const texts = [
    ...Array.from({ length: 20 }, (_, index) => `line ${index}`),
    "<b>=1+1</b>",
    "🪚".repeat(limits.chatLength),
  ];
  for (const text of texts) expect(a.say(text)).toEqual({ ok: true });
  room.advance(20_000);
  expect(heard).toEqual(peers.map(() => texts.map((text) => `Peer 1: ${text}`)));
  expect(a.save()).toEqual(saved);
  expect(peers.map((peer) => peer.status().dropped)).toEqual([{}, {}, {}]);
});

test("a latecomer hears only what is said after they come", async () => {
  const { room, peers } = await roomOf(1);
  peers[0].say("before");
  const heard = chatOf(room.join());
  room.advance(500);
  peers[0].say("after");
  room.advance(1_000);
  expect(heard).toEqual(["Peer 1: after"]);
});

test("chat and marks past a limit are refused with the cause", async () => {
  const { room, a } = await roomOf(1);
  expect(a.say("  ").reason).toBe("there is nothing to say");
  expect(a.say("x".repeat(201)).reason).toBe("that has 201 characters, and the limit is 200");
  expect(a.mark([0, Number.NaN, 0]).reason).toContain("a mark is three numbers");
  for (let count = 0; count < limits.remarksPerMinute; count++) expect(a.say("hello").ok).toBe(true);
  expect(a.mark([0, 0, 0]).reason).toBe("the limit is 120 messages and marks a minute");
  room.advance(60_000);
  expect(a.say("hello").ok).toBe(true);
});

test("a mark replaces its author's last, and goes after twenty seconds", async () => {
  const { room, peers, a, b } = await roomOf(2, { network: ROUGH });
  a.mark([1, 0, 1]);
  a.mark([-2.5, 0.125, 3]);
  room.advance(2_000);
  for (const peer of peers) expect(peer.view().marks).toMatchObject([{ peer: a.id, position: [-2.5, 0.125, 3] }]);
  room.advance(20_000);
  expect(b.view().marks).toEqual([]);
});

test("others see which hand points, and when it stops", async () => {
  const { room, a, b } = await roomOf(2, { network: ROUGH });
  for (const hand of ["right", "left", undefined]) {
    a.point(hand);
    expect(until(room, () => b.view().avatars[0].pointing === hand)).toBeGreaterThan(0);
  }
  expect(() => a.point("foot")).toThrow('a hand is "left" or "right"');
});
