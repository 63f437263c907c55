import { readFile } from "node:fs/promises";
import { expect, test } from "vitest";
import { simulate } from "../../lab/simulate.ts";
import { simulateRoom } from "../../lab/simulate-room.ts";
import { build, expectAgreement, holdersOf, roomOf, take } from "../support/moves.ts";

async function savedRoom() {
  const { room, a, b } = await roomOf(2);
  build(room, a, b, ["foot-1", "post-1"]);
  return { room, a, b, saved: a.save() };
}

test("a saved room opens whole, with its own scene, and what was held is put down", async () => {
  const { a, saved } = await savedRoom();
  const room = await simulate({ scene: "gazebo" });
  const opener = room.join({ saved });
  expect(opener.digest()).toBe(a.digest());
  expect(opener.view().progress).toEqual({ done: 2, total: 8 });
  const friend = room.join();
  room.advance(3_500);
  expectAgreement(room, [opener, friend]);
  expect(holdersOf(friend, "tool")).toEqual([]);
});

test("a file from a run with the same seed opens beside a peer that came first", async () => {
  const { saved } = await savedRoom();
  const {
    room,
    peers: [first],
  } = await roomOf(1);
  const opener = room.join({ saved });
  room.advance(4_000);
  take(first, "left", "plank-stack");
  expectAgreement(room, [opener, first]);
  expect(first.view().progress.done).toBe(2);
  expect(holdersOf(opener, "tool")).toEqual([]);
  expect(holdersOf(opener, "plank")).toEqual([first.id]);
});

test("an old file takes nothing away from the live room", async () => {
  const { room, a, b, saved } = await savedRoom();
  build(room, a, b, ["foot-2"]);
  const opener = room.join({ saved });
  expectAgreement(room, [a, b, opener]);
  expect(opener.view().progress.done).toBe(3);
});

test("a damaged file is refused whole, with the cause", async () => {
  const { room, a, saved } = await savedRoom();
  const open = (file) => () => room.join({ saved: file });
  expect(open(new Uint8Array())).toThrow("empty");
  expect(open(new TextEncoder().encode("a shopping list"))).toThrow("not a Joinery room file");
  expect(open(saved.with(7, 3))).toThrow("update to open it");
  for (let at = 8; at < saved.length; at += 97) {
    expect(open(saved.with(at, saved[at] ^ 1))).toThrow("damaged");
    expect(open(saved.slice(0, at))).toThrow("cut short");
  }
  room.advance(1_000);
  expect(a.view().avatars).toHaveLength(1);
});

test("a room file of format 1 opens whole", async () => {
  const room = await simulate({ scene: "gazebo" });
  const view = room.join({ saved: await readFile("tests/fixtures/room-format-1.joinery") }).view();
  expect(view.progress).toEqual({ done: 6, total: 8 });
  expect([view.entities.length, view.holes.length, view.fasteners.length]).toEqual([18, 4, 4]);
  expect(view.entities.find(({ kind }) => kind === "tool")).toMatchObject({
    attachment: "screwdriver",
    pose: { position: [0.6452, expect.closeTo(0.04), 0.4554] },
  });
});

test("the fixture of format 2 opens whole, with its snapshot and its deleted entries", async () => {
  const saved = await readFile(new URL("../fixtures/room-format-2.joinery", import.meta.url));
  const room = (await simulateRoom()).join({ saved });
  const [table, lamp] = [room.entity("table"), room.entity("lamp")];
  const [cup, box] = ["cup", "box"].map((name) => room.entities().find((entity) => entity.get("name") === name));
  expect([table.get("wood"), table.get("legs"), lamp.get("level"), lamp.get("on")]).toEqual(["oak", 4, 11, "dimmed"]);
  expect([cup.parent, cup.readPose().position, box.readPose().position[1]]).toEqual([table, [1, 1, 0], 0.1]);
  room.declare("rug");
  expect(room.entities()).toHaveLength(4);
});
