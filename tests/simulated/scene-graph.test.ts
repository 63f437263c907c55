import { describe, expect, test } from "vitest";
import { simulateRoom } from "../../lab/simulate-room.ts";
import { limits } from "../../peer/limits.ts";
import { apart, at, meeting, turned } from "../support/library.ts";

const idsIn = (room) => [...room.entities()].map(({ id }) => id).sort();
const contains = (bytes, text) => Buffer.from(bytes).includes(text);

describe("G1", () => {
  test("a spawned entity reaches everyone whole, across a partition and to a late joiner", async () => {
    const { sim, rooms, cutOff, reconnect, agree } = await meeting(3);
    const [a, b, c] = rooms;
    const spawned = [];
    b.on("spawn", ({ id }) => spawned.push(id));
    cutOff(c);
    const table = a.spawn({ pose: turned(1, 0, 0, Math.PI / 2), props: { legs: 4, tags: ["oak"] } });
    const cup = a.spawn({ parent: table, pose: at(1, 1, 0) });
    sim.advance(5_000);
    expect([spawned, idsIn(c)]).toEqual([[table.id, cup.id], []]);
    reconnect(c);
    const late = sim.join();
    agree([...rooms, late]);
    for (const room of [c, late]) {
      const shown = room.entity(cup.id);
      expect([shown.parent.get("tags"), shown.owner]).toEqual([["oak"], a.id]);
      expect(apart(shown.readPose(), at(1, 1, -1))).toBeLessThan(0.001);
    }
  });

  test("thousands that are spawned in one frame all arrive, and flood no link", async () => {
    const { rooms, agree } = await meeting(2, { network: "regional" });
    for (let count = 0; count < 3_000; count++) rooms[0].spawn();
    agree();
    expect([idsIn(rooms[1]).length, rooms[1].status().dropped]).toEqual([3_000, {}]);
  });

  test("declarations count once, and initial values undo no change", async () => {
    const { sim, rooms, cutOff, reconnect, agree } = await meeting(2);
    const [a, b] = rooms;
    const declare = (room) => room.declare("lamp", { props: { on: false }, pose: at(1) });
    cutOff(b);
    const lamp = declare(a);
    expect(lamp.owner).toBeUndefined();
    lamp.set("on", true);
    lamp.claim();
    lamp.move(at(2));
    sim.advance(1_000);
    declare(b);
    reconnect(b);
    const late = sim.join();
    declare(late);
    agree([a, b, late]);
    for (const room of [a, b, late])
      expect([idsIn(room), declare(room).get("on"), declare(room).readPose()]).toEqual([["lamp"], true, at(2)]);
    lamp.despawn();
    agree([a, b, late]);
    const reopened = (await simulateRoom()).join({ saved: b.save() });
    expect([declare(reopened).set("on", false).ok, idsIn(reopened)]).toEqual([false, []]);
  });

  test("a transient entity is absent while its creator is, returns with them, and is never saved", async () => {
    const { sim, rooms, cutOff, reconnect, agree } = await meeting(3);
    const [a, b, c] = rooms;
    const hat = a.spawn({ transient: true, props: { style: "sombrero" } });
    const [feather, pin] = [a.spawn({ parent: hat }), a.spawn({ parent: hat })];
    agree();
    b.entity(hat.id).set("colour", "crimson");
    agree();
    expect(c.entity(hat.id).get("colour")).toBe("crimson");
    for (const room of rooms) expect(["sombrero", "crimson"].some((text) => contains(room.save(), text))).toBe(false);
    for (const awayMs of [5_000, 90_000]) {
      cutOff(a);
      pin.despawn();
      hat.set("away", awayMs);
      sim.advance(awayMs);
      expect(idsIn(b)).toEqual([]);
      reconnect(a);
      agree();
      expect([idsIn(b), b.entity(hat.id).get("away")]).toEqual([[hat.id, feather.id], awayMs]);
    }
    a.leave();
    sim.until(() => idsIn(b).length + idsIn(c).length === 0, 4_000);
  });
});

describe("G2", () => {
  test("a write that follows another wins, concurrent ones have one winner, and other keys are untouched", async () => {
    const { sim, rooms, cutOff, reconnect, agree } = await meeting(3);
    const [a, b, c] = rooms.map((room) => room.declare("sign"));
    const heard = [];
    c.on("change", (key) => heard.push(key));
    cutOff(rooms[2]);
    a.set("text", "first");
    sim.until(() => b.get("text") === "first");
    b.set("text", "second");
    a.set("colour", "red");
    c.set("colour", "blue");
    c.set("__proto__", { big: true });
    reconnect(rooms[2]);
    agree();
    expect([a, b, c].map((each) => each.get("text"))).toEqual(["second", "second", "second"]);
    expect(new Set([a, b, c].map((each) => each.get("colour"))).size).toBe(1);
    expect(a.get("__proto__")).toEqual({ big: true });
    expect(heard).toContain("text");
  });

  test("a property that is set on every frame is streamed, and stored when it settles", async () => {
    const { sim, rooms, agree, play } = await meeting(2);
    const [a, b] = rooms.map((room) => room.declare("dial"));
    agree();
    const [before, seen] = [sim.traffic(rooms[0]).reliable.count, new Set()];
    play(3_000, (ms) => {
      a.set("level", Math.round(ms));
      seen.add(b.get("level"));
    });
    a.set("level", -1);
    agree();
    expect(seen.size).toBeGreaterThan(50);
    expect(sim.traffic(rooms[0]).reliable.count - before).toBeLessThan(6);
    expect((await simulateRoom()).join({ saved: rooms[1].save() }).entity("dial").get("level")).toBe(-1);
  });

  test("the last value heard from someone who crashes is kept, the same for everyone", async () => {
    const { sim, rooms, agree, play } = await meeting(3);
    const [a, b, c] = rooms.map((room) => room.declare("dial"));
    play(1_000, (ms) => a.set("level", ms));
    sim.crash(rooms[0]);
    sim.advance(4_000);
    agree(rooms.slice(1));
    expect([b.get("level") > 800, c.get("level")]).toEqual([true, b.get("level")]);
  });
});

describe("G3", () => {
  test("a change of parent moves nothing, and concurrent ones make no cycle", async () => {
    const { rooms, cutOff, reconnect, agree } = await meeting(3);
    const ids = [turned(1, 0, 0, 1), turned(0, 2, 0, 2), turned(0, 0, 3, 3)].map((pose) => rooms[0].spawn({ pose }).id);
    agree();
    for (const room of rooms) cutOff(room);
    for (const [index, room] of rooms.entries()) {
      const entity = room.entity(ids[index]);
      const before = entity.readPose();
      expect(entity.setParent(room.entity(ids[(index + 1) % 3]))).toEqual({ ok: true });
      expect(apart(entity.readPose(), before)).toBeLessThan(0.001);
      expect(entity.parent.setParent(entity).ok).toBe(false);
    }
    for (const room of rooms) reconnect(room);
    agree();
    const roots = ids.filter((id) => !rooms[0].entity(id).parent);
    expect(roots).toHaveLength(1);
    for (const room of rooms) expect(apart(room.entity(ids[0]).readPose(), at(1))).toBeLessThan(0.002);
    for (const id of ids) rooms[1].entity(id).setParent(undefined);
    agree();
    expect(ids.map((id) => rooms[2].entity(id).parent)).toEqual([undefined, undefined, undefined]);
  });

  test("despawning beats what is concurrent, and takes the children", async () => {
    const { sim, rooms, cutOff, reconnect, agree } = await meeting(2);
    const [a, b] = rooms;
    const box = a.spawn();
    const [toy, other] = [a.spawn({ parent: box }), a.spawn()];
    agree();
    const [theirs, gone] = [b.entity(box.id), []];
    b.on("despawn", ({ id }) => gone.push(id));
    cutOff(b);
    box.despawn();
    theirs.set("open", true);
    theirs.claim();
    b.entity(toy.id).setParent(undefined);
    const added = b.spawn({ parent: theirs });
    sim.advance(30_000);
    reconnect(b);
    agree();
    expect([idsIn(b), gone.sort()]).toEqual([[other.id], [box.id, toy.id, added.id].sort()]);
    expect(theirs.set("open", false)).toEqual({ ok: false, reason: "that entity is no longer in the room" });
  });
});

describe("G4", () => {
  test("a claim shows at once, a race has one winner, and the loser is told", async () => {
    const { sim, rooms, agree } = await meeting(3);
    const [a, b, c] = rooms.map((room) => room.declare("ball"));
    agree();
    const owners = [];
    b.on("owner", () => owners.push(b.owner));
    a.claim();
    sim.advance(50);
    expect([b.claim(), b.move(at(5))]).toEqual([{ ok: true }, { ok: true }]);
    sim.until(() => b.owner === rooms[0].id);
    expect(b.claim()).toEqual({ ok: false, reason: "someone else got there first" });
    agree();
    expect([owners, c.owner, c.readPose()]).toEqual([[rooms[1].id, rooms[0].id], rooms[0].id, at(0)]);
    expect(b.move(at(1)).ok).toBe(false);
    expect(b.claim().ok).toBe(true);
  });

  test("a move from before the catch does not put the ball under the ground", async () => {
    const { sim, rooms, cutOff, reconnect, agree, play } = await meeting(3);
    const [thrower, catcher, watcher] = rooms;
    const [ball, glove] = [thrower.spawn({ pose: at(0, 1) }), catcher.spawn({ pose: turned(0, -5, 0, 0) })];
    agree();
    // The thrower does not hear of the catch, and goes on sending poses in the world's frame.
    sim.setOneWay(catcher, thrower, "down");
    sim.setOneWay(watcher, thrower, "down");
    catcher.entity(ball.id).setParent(glove);
    let lowest = 1;
    play(2_000, (ms) => {
      ball.move(at(ms / 1000, 1));
      for (const room of [catcher, watcher]) lowest = Math.min(lowest, room.entity(ball.id).readPose().position[1]);
    });
    cutOff(thrower);
    sim.advance(1_000);
    reconnect(thrower);
    agree();
    expect(lowest).toBeGreaterThan(0.99);
    expect([ball.parent.id, ball.readPose()]).toEqual([glove.id, at(0, 1)]);
  });
});

describe("G5", () => {
  const wave = (ms) => at(0.3 * Math.sin(ms / 300), 1 + 0.2 * Math.sin(ms / 470), 0);

  test("a moving entity is shown about as truly as a hand, and only where it stops is stored", async () => {
    const { sim, rooms, agree, play } = await meeting(2, { network: "transatlantic" });
    const [a, b] = rooms;
    const kite = a.spawn({ pose: wave(0) });
    agree();
    const [[person], shown, before] = [b.participants(), b.entity(kite.id), sim.traffic(a).reliable.count];
    const [errors, out] = [{ entity: 0, hand: 0, unpredicted: 0 }, at(0)];
    play(5_000, (ms) => {
      kite.move(wave(ms));
      errors.entity += apart(shown.readPose(out), wave(ms));
    });
    kite.move(wave(5_000));
    agree();
    expect(sim.traffic(a).reliable.count - before).toBe(1);
    expect(shown.readPose()).toEqual(kite.readPose());
    a.track({ head: at(0, 1.6), right: wave(0) });
    sim.advance(1_000);
    play(5_000, (ms) => {
      a.track({ head: at(0, 1.6), right: wave(ms) });
      errors.hand += apart(person.readPose("right", out), wave(ms));
      errors.unpredicted += apart(wave(ms - 60), wave(ms));
    });
    expect(errors.entity).toBeLessThan(1.15 * errors.hand);
    expect(errors.entity).toBeLessThan(errors.unpredicted / 2);
  });

  test("if its owner goes it stays where it was, the same for everyone, and an owner who was cut off goes on", async () => {
    const { sim, rooms, cutOff, reconnect, agree, play } = await meeting(3);
    const [a, b, c] = rooms;
    const cart = a.spawn();
    agree();
    play(2_000, (ms) => cart.move(at(ms / 1000)));
    cutOff(a);
    play(5_000, (ms) => cart.move(at(2 + ms / 1000)));
    expect(apart(b.entity(cart.id).readPose(), at(2))).toBeLessThan(0.2);
    expect(c.entity(cart.id).readPose()).toEqual(b.entity(cart.id).readPose());
    cart.move(at(7));
    reconnect(a);
    agree();
    expect(c.entity(cart.id).readPose()).toEqual(at(7));
    cart.move(at(8));
    a.leave();
    sim.until(() => c.entity(cart.id).readPose().position[0] === 8, 5_000);
  });

  test("more entities than fit a datagram all keep moving", async () => {
    const { rooms, agree, play } = await meeting(2, { network: "regional" });
    const birds = Array.from({ length: 200 }, (_, index) => rooms[0].spawn({ pose: at(index) }));
    agree();
    play(2_000, (ms) => birds.map((bird, index) => bird.move(at(index, ms / 1000))));
    const heights = birds.map(({ id }) => rooms[1].entity(id).readPose().position[1]);
    expect([Math.min(...heights) > 1.9, Math.max(...heights) < 2.1]).toEqual([true, true]);
  });
});

describe("G6", () => {
  test("a room that is reopened 200 times grows by at most 100 bytes a visit", async () => {
    let saved: Uint8Array | undefined;
    const sizes = [];
    for (let visit = 0; visit <= 200; visit++) {
      const sim = await simulateRoom({ seed: visit });
      const room = sim.join({ saved });
      const lamp = room.declare("lamp", { props: { visits: 0 } });
      room.spawn({ transient: true, props: { hat: visit } });
      room.spawn().despawn();
      lamp.set("visits", lamp.get("visits") + 1);
      lamp.claim();
      lamp.move(at(visit + 1));
      sim.advance(300);
      saved = room.save();
      sizes.push(saved.length);
    }
    expect((sizes[200] - sizes[0]) / 200).toBeLessThanOrEqual(100);
    expect(sizes[200] - sizes[100]).toBeLessThan(1.1 * (sizes[100] - sizes[0]));
    const lamp = (await simulateRoom()).join({ saved }).entity("lamp");
    expect([lamp.get("visits"), lamp.readPose()]).toEqual([201, at(201)]);
  });

  test("what is spawned and despawned leaves nothing, and someone who was cut off meanwhile sees it go", async () => {
    const { sim, rooms, cutOff, reconnect, agree } = await meeting(3);
    const [a, b, c] = rooms;
    const balls = Array.from({ length: 300 }, () => a.spawn({ props: { colour: "red" } }));
    agree();
    cutOff(c);
    for (const { id } of balls) b.entity(id).despawn();
    sim.advance(8_000);
    expect(b.save().length).toBeLessThan(500);
    reconnect(c);
    agree();
    expect(idsIn(c)).toEqual([]);
  });

  test("an author who was only cut off, and a copy that was away, still merge whole", async () => {
    const { sim, rooms, cutOff, reconnect, agree } = await meeting(3);
    const [a, b, c] = rooms.map((room) => room.declare("board"));
    for (const key of ["one", "two", "three"]) c.set(key, "old, and soon to be deleted");
    c.set("four", "kept");
    agree();
    const away = await simulateRoom({ seed: 9 });
    const copy = away.join({ saved: rooms[2].save() });
    copy.entity("board").set("six", "from the copy");
    cutOff(rooms[2]);
    for (const key of ["one", "two", "three"]) a.set(key, "new");
    c.set("five", "while cut off");
    sim.advance(80_000);
    expect(contains(rooms[1].save(), "soon to be deleted")).toBe(false);
    reconnect(rooms[2]);
    const all = [...rooms, sim.join({ saved: copy.save() }), sim.join()];
    agree(all);
    for (const board of [b, all[4].entity("board")])
      expect(["one", "four", "five", "six"].map((key) => board.get(key))).toEqual([
        "new",
        "kept",
        "while cut off",
        "from the copy",
      ]);
  });
});

test("bad input is refused with its cause, and changes nothing", async () => {
  const room = (await simulateRoom()).join();
  const thing = room.spawn({ props: { list: [1] } });
  const [digest, loop] = [room.digest(), {}];
  loop.self = loop;
  for (const [value, reason] of [
    [Number.NaN, /cannot hold NaN/],
    [undefined, /cannot hold undefined/],
    [[new Map()], /cannot hold a Map/],
    [loop, /contains itself/],
    ["x".repeat(limits.jsonBytes), /limit is 65536/],
  ]) {
    expect(thing.set("key", value).reason).toMatch(reason);
    expect(room.send("type", value).reason).toMatch(reason);
  }
  expect(thing.set("😀".slice(0, 1), 1).reason).toMatch(/whole characters/);
  expect(() => thing.move(at(Number.NaN))).toThrow(/move: pose.position/);
  expect(() => room.spawn({ grips: [[0, 0]] })).toThrow(/spawn: a grip is three/);
  expect(() => room.spawn({ props: { f() {} } })).toThrow(/props.f: JSON cannot hold a function/);
  expect(() => room.declare("")).toThrow(/an id is a string/);
  expect(() => room.declare(thing.id)).toThrow(/spawned entity's id/);
  expect(() => room.on("spawned", () => {})).toThrow(/no event "spawned"/);
  expect(() => thing.on("move", () => {})).toThrow(/no event "move"/);
  expect(() => thing.get("list").push(2)).toThrow(TypeError);
  expect(room.digest()).toBe(digest);
  room.leave();
  expect(thing.claim()).toEqual({ ok: false, reason: "this peer has left the room" });
});
