import * as v from "valibot";
import { describe, expect, test } from "vitest";
import { simulate } from "../../lab/simulate.ts";
import { simulateRoom } from "../../lab/simulate-room.ts";
import { physics } from "../../modules/physics/index.ts";
import { createRoom } from "../../peer/room.ts";
import { apart, at, handAt, meeting } from "../support/library.ts";
import { take } from "../support/moves.ts";

const SOFA = { pose: at(0, 0.5), grips: [-1, 1].map((x) => [x, 0, 0]) };

describe("grips", () => {
  test("S3: two carry a sofa from their hands alone, and it stays where they let go", async () => {
    const { sim, rooms, agree, play } = await meeting(3);
    const sofas = rooms.map((room) => room.declare("sofa", SOFA));
    const lift = (height) => [-1, 1].map((x, index) => handAt(rooms[index], at(x, height, 0)));
    expect(sofas[2].grab("right")).toEqual({ ok: false, reason: "that hand is not tracked" });
    handAt(rooms[2], at(0, 0.5));
    expect(sofas[2].grab("right")).toEqual({ ok: false, reason: "no grip is within reach" });
    lift(0.5);
    sofas[0].claim();
    expect([sofas[0].grab("right"), sofas[1].grab("right")]).toEqual([{ ok: true }, { ok: true }]);
    agree();
    expect(sofas[2].holders).toEqual([0, 1].map((grip) => ({ peer: rooms[grip].id, hand: "right", grip })));
    expect(sofas[0].move(at(9))).toEqual({ ok: false, reason: "it is being held" });
    const before = sim.traffic(rooms[0]).reliable.count;
    play(2_000, (ms) => lift(0.5 + ms / 2_000));
    lift(1.5);
    sim.advance(1_000);
    expect(sim.traffic(rooms[0]).reliable.count).toBe(before);
    expect(apart(sofas[2].readPose(), at(0, 1.5))).toBeLessThan(0.005);
    for (const sofa of sofas.slice(0, 2)) sofa.release("right");
    lift(0);
    agree();
    for (const sofa of sofas) expect([sofa.holders, apart(sofa.readPose(), at(0, 1.5)) < 0.005]).toEqual([[], true]);
  });

  test("O5: a holder who is cut off keeps hold, and one who crashes lets go where it was", async () => {
    const { sim, rooms, cutOff, reconnect, agree } = await meeting(3);
    const [mine, ...theirs] = rooms.map((room) => room.declare("sofa", SOFA));
    handAt(rooms[0], at(-1, 0.5));
    mine.grab("right");
    agree();
    cutOff(rooms[0]);
    sim.until(() => theirs[0].holders.length === 0, 4_000);
    reconnect(rooms[0]);
    sim.until(() => theirs[0].holders.length === 1);
    handAt(rooms[0], at(2, 1));
    agree();
    sim.crash(rooms[0]);
    sim.until(() => theirs.every(({ holders }) => holders.length === 0), 4_000);
    agree(rooms.slice(1));
    expect(apart(theirs[0].readPose(), at(3, 1))).toBeLessThan(0.005);
    expect(theirs[1].readPose()).toEqual(theirs[0].readPose());
  });
});

describe("participants", () => {
  test("join once, are shown where they are, and leave", async () => {
    const sim = await simulateRoom({ network: "transatlantic" });
    const [a, events] = [sim.join(), []];
    for (const event of ["join", "leave"]) a.on(event, ({ name }) => events.push(`${event} ${name}`));
    const b = sim.join({ name: "Bea" });
    b.track({ head: at(1, 1.6), left: at(1, 1) });
    b.setAway(true);
    sim.advance(2_000);
    const [[bea], out] = [a.participants(), at(0)];
    expect([bea.away, bea.readPose("left", out), bea.readPose("right")]).toEqual([true, at(1, 1), undefined]);
    expect(bea.readPose("head", out)).toBe(out);
    b.leave();
    sim.advance(500);
    expect([events, a.participants()]).toEqual([["join Bea", "leave Bea"], []]);
  });

  test.each([30, -30])("a pose that is given with an age of %i ms is shown for the present", async (ageMs) => {
    const { rooms, play } = await meeting(2, { network: "regional" });
    const [[shown], misses] = [rooms[1].participants(), []];
    play(2_000, (ms) => {
      rooms[0].track({ head: at((ms - ageMs) / 1000) }, ageMs);
      misses.push(Math.abs(shown.readPose("head").position[0] - ms / 1000));
    });
    expect(Math.max(...misses.slice(72))).toBeLessThan(0.008);
  });
});

describe("messages", () => {
  test("arrive once and in order, at any size, through loss and a short outage", async () => {
    const { sim, rooms, cutOff, reconnect } = await meeting(3);
    const [a, b, c] = rooms;
    const heard = rooms.map(() => []);
    rooms.map((room, index) => room.on("message", (message) => heard[index].push(message)));
    const all = Array.from({ length: 500 }, (_, index) => (index % 100 === 7 ? "é".repeat(20_000) : index));
    for (const [index, data] of all.entries()) {
      if (index === 200) cutOff(a);
      if (index === 300) reconnect(a);
      expect(a.send("count", data)).toEqual({ ok: true });
      sim.advance(index % 2 ? 0 : 20);
    }
    a.send("whisper", false, { to: c.id });
    sim.until(() => heard[1].length === 500 && heard[2].length === 501);
    sim.advance(2_000);
    expect(heard[1]).toEqual(all.map((data) => ({ from: a.id, type: "count", data })));
    expect([heard[0], heard[2].at(-1).data]).toEqual([[], false]);
    expect(b.send("whisper", 1, { to: "nobody" }).ok).toBe(false);
  });

  test.each([1, 2, 3, 4, 5, 6])("that are sent just before leaving still arrive (seed %i)", async (seed) => {
    const { sim, rooms } = await meeting(2, { seed, network: { delayMs: 50, jitterMs: 40, loss: 0.2 } });
    const heard = [];
    rooms[1].on("message", ({ data }) => heard.push(data));
    rooms[1].on("leave", () => heard.push("left"));
    const last = ["so long", "x".repeat(5_000)];
    for (const data of last) rooms[0].send("farewell", data);
    rooms[0].leave();
    sim.until(() => heard.includes("left"));
    expect(heard).toEqual([...last, "left"]);
  });

  test("that are unreliable are never repeated, and none reaches someone who joins later", async () => {
    const { sim, rooms, play } = await meeting(2);
    const heard = [];
    rooms[1].on("message", ({ data }) => heard.push(data));
    play(3_000, (ms) => rooms[0].send("tick", ms, { reliable: false }));
    rooms[0].send("last", -1);
    sim.join().on("message", () => heard.push("late"));
    sim.advance(3_000);
    expect([heard.length > 80, heard.length < 216, new Set(heard).size]).toEqual([true, true, heard.length]);
    expect(heard).not.toContain("late");
  });

  test("wait for a page that is not listening yet", async () => {
    const sim = await simulateRoom();
    const [a, heard, listeners] = [sim.join(), [], []];
    const listening = new Promise((resolve) => listeners.push(resolve));
    const b = sim.add({}, (parts) => createRoom({ ...parts, listening }));
    a.on("join", () => a.send("hello", 7));
    sim.advance(2_000);
    listeners[0]();
    await listening;
    b.on("message", ({ data }) => heard.push(data));
    sim.advance(20);
    expect(heard).toEqual([7]);
  });

  test("a listener that throws loses nothing", async () => {
    const { sim, rooms, agree } = await meeting(2);
    const heard = [];
    rooms[1].on("spawn", ({ id }) => {
      if (heard.push(id) === 1) throw new Error("a page's own bug");
    });
    const ids = [rooms[0].spawn().id, rooms[0].spawn().id];
    expect(() => sim.advance(3_000)).toThrow("own bug");
    agree();
    expect(heard).toEqual(ids);
  });
});

describe("modules", () => {
  test("W5: with physics, what is let go falls onto what is under it, and nothing is streamed", async () => {
    const { sim, rooms, agree, play } = await meeting(2, { network: "regional", modules: [await physics()] });
    const [mine, theirs] = rooms.map((room) => {
      room.declare("table", { pose: at(0, 0.25), props: { size: [2, 0.5, 2] } });
      return room.declare("box", { pose: at(0, 2), grips: [[0, 0, 0]], props: { size: [0.4, 0.4, 0.4] } });
    });
    handAt(rooms[0], at(0, 2));
    mine.grab("right");
    agree();
    mine.release("right");
    const [own, other] = [[], []];
    play(1_500, () => [own.push(mine.readPose().position[1]), other.push(theirs.readPose().position[1])]);
    for (const heights of [own, other]) {
      // Falling freely for 0.3 s takes it down 0.44 m.
      expect(heights[22]).toBeCloseTo(1.56, 1);
      expect(heights.at(-1)).toBeCloseTo(0.7, 1);
      expect(Math.max(...heights)).toBeLessThan(2.01);
    }
    const plain = sim.join();
    agree([...rooms, plain]);
    expect([theirs.readPose(), plain.entity("box").readPose()]).toEqual([mine.readPose(), mine.readPose()]);
  });

  test("a stranger's records pass through, and outlast, a peer that lacks the module", async () => {
    const totals = new Map();
    const writers = new Map();
    const tally = ({ room, log, addChannel }) => {
      totals.set(room, 0);
      writers.set(room, (by) => log.write({ type: "tally", by }));
      log.define({
        names: ["tally"],
        schema: v.object({ type: v.literal("tally"), by: v.number() }),
        apply: (batch) => batch.map(({ by }) => totals.set(room, totals.get(room) + by)),
        replace: () => {},
        isLive: () => true,
      });
      addChannel("tally", { intervalMs: () => 100, write: () => ({ bytes: Uint8Array.of(1) }), read: () => true });
    };
    const sim = await simulateRoom();
    const [a, plain] = [sim.join({ modules: [tally] }), sim.join()];
    writers.get(a)(5);
    const { id } = a.spawn();
    sim.until(() => plain.entity(id) !== undefined);
    a.leave();
    sim.advance(80_000);
    expect(totals.get(sim.join({ saved: plain.save(), modules: [tally] }))).toBe(5);
    expect(plain.status().dropped).toEqual({ "unknown record": 1 });
  });

  test("G6: a gazebo that is reopened 200 times, and its tool used, grows by at most 100 bytes a visit", async () => {
    let saved: Uint8Array | undefined;
    const sizes = [];
    for (let visit = 0; visit <= 200; visit++) {
      const room = await simulate({ scene: "gazebo", seed: visit });
      const peer = room.join({ saved });
      take(peer, "right", "tool");
      room.advance(100);
      expect(peer.release("right").ok).toBe(true);
      saved = peer.save();
      sizes.push(saved.length);
    }
    expect((sizes[200] - sizes[0]) / 200).toBeLessThanOrEqual(100);
  });
});
