import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { simulate } from "../../lab/simulate.ts";
import { LibrarySimulation } from "../../lab/simulate-room.ts";
import { SimulatedKeys } from "../../lab/simulation/keys.ts";
import { newKey, readKeyFile, writeKeyFile } from "../../peer/access/key-file.ts";
import { CURVE, KeyPair } from "../../peer/access/keys.ts";
import { Snapshots } from "../../peer/access/snapshots.ts";
import { FRAME_MS } from "../../peer/host.ts";
import { limits } from "../../peer/limits.ts";
import { createRoom } from "../../peer/room.ts";
import { colourIn, hostedRoom, keyOf, namesSeenBy } from "../support/hosts.ts";
import { at, handAt } from "../support/library.ts";
import { build, countOf, holdersOf, placeOf, refusal, take } from "../support/moves.ts";

const OK = { ok: true };
const VIEWER = "you are a viewer here, and can change nothing";

test("only a host's calls succeed, and in a room with no host everyone is a member", () => {
  const { rooms } = hostedRoom(["Ada", "Ben"]);
  const [ada, ben] = rooms;
  expect([ada.access.role, ben.access.role, ben.access.roleOf(ada.id)]).toEqual(["host", "member", "host"]);
  expect(ben.access.hostKey).toBe(keyOf(ada));
  for (const call of ["lock", "admit", "setRole", "remove", "mute", "gather", "takeSnapshot", "goBack"])
    expect(ben.access[call](ada.id)).toEqual(refusal("only a host can do that"));
  expect(ada.access.remove(ada.id).reason).toContain("that is you");
  expect(ada.access.remove("00000000").reason).toContain("nobody here");
  expect(ada.access.setRole(ben.id, "owner").reason).toContain("host, member, viewer");
  expect(ada.access.goBack(Uint8Array.of(1)).reason).toContain("not a Joinery room file");

  const open = new LibrarySimulation({}).join();
  expect([open.access.role, open.access.hostKey]).toEqual(["member", undefined]);
  expect(open.access.lock(true)).toEqual(refusal("this room has no host"));
});

test("at a locked room a newcomer knocks, gets nothing until admitted, and is known on the next visit", () => {
  const { sim, rooms, join, agree } = hostedRoom(["Ada", "Ben"]);
  const [ada, ben] = rooms;
  ben.entity("lamp").set("colour", "red");
  expect(ada.access.lock(true)).toEqual(OK);
  const key = newKey();
  const cy = join("Cy", { key });
  sim.until(() => ada.access.waiting.length > 0);
  sim.advance(5_000);
  expect(ada.access.waiting).toEqual([{ id: cy.id, name: "Cy" }]);
  expect([cy.access.role, cy.access.isRemoved, colourIn(cy), namesSeenBy(cy)]).toEqual([
    undefined,
    false,
    undefined,
    [],
  ]);
  expect(namesSeenBy(ben)).toEqual(["Ada"]);
  expect(() => cy.spawn()).toThrow("waiting for a host");

  expect(ada.access.admit(cy.id)).toEqual(OK);
  sim.until(() => namesSeenBy(cy).length === 2, 3_000);
  agree(ada, ben, cy);
  expect([cy.access.role, colourIn(cy), ada.access.waiting]).toEqual(["member", "red", []]);

  for (const room of [ada, cy]) room.leave();
  const again = join("Cy", { key });
  sim.until(() => colourIn(again) === "red");
  const dee = join("Dee");
  sim.advance(3_000);
  expect([dee.access.role, namesSeenBy(ben)]).toEqual([undefined, ["Cy"]]);
});

test("a knock ends when its person goes, and unlocking lets in all who wait", () => {
  const { sim, rooms, join } = hostedRoom(["Ada"]);
  const [ada] = rooms;
  ada.access.lock(true);
  const [ben, cy] = [join("Ben"), join("Cy")];
  sim.until(() => ada.access.waiting.length === 2);
  sim.crash(ben);
  sim.until(() => ada.access.waiting.length === 1, 10_000);
  ada.access.lock(false);
  sim.until(() => namesSeenBy(cy).length === 1, 3_000);
});

test("a viewer is seen and heard, loses hold, changes nothing, and can be made a member again", () => {
  const { sim, rooms, join, agree } = hostedRoom(["Ada", "Ben"]);
  const [ada, ben] = rooms;
  const cup = ben.spawn({ pose: at(0, 1, 0), grips: [[0, 0, 0]] });
  handAt(ben, at(0, 1, 0));
  expect(cup.grab("right")).toEqual(OK);
  agree(ada, ben);
  expect(ada.access.setRole(ben.id, "viewer")).toEqual(OK);
  // Before Ben has heard.
  ben.entity("lamp").set("colour", "late");
  sim.until(() => cup.holders.length === 0);
  agree(ada, ben);
  expect([ben.access.role, colourIn(ben)]).toEqual(["viewer", "white"]);
  for (const verdict of [cup.set("a", 1), cup.claim(), cup.grab("right"), cup.despawn()])
    expect(verdict).toEqual(refusal(VIEWER));
  expect(() => ben.spawn()).toThrow(VIEWER);

  const heard = [];
  ada.on("message", ({ data }) => heard.push(data));
  ben.send("hello", "hi");
  const hat = ben.spawn({ transient: true });
  const sign = ben.declare("sign", { props: { text: "open" } });
  sim.until(() => heard.length === 1 && ada.entity(hat.id) !== undefined);
  expect(ada.entity("sign")).toBeUndefined();

  ada.access.setRole(ben.id, "member");
  sim.until(() => ben.access.role === "member");
  expect(cup.set("a", 2)).toEqual(OK);
  const cy = join("Cy");
  agree(ada, ben, cy);
  expect([colourIn(cy), cy.entity(cup.id).get("a"), sign.get("text")]).toEqual(["white", 2, "open"]);
});

test("a removed person is told, their work stays, and a host can let them back", () => {
  const { sim, rooms, agree } = hostedRoom(["Ada", "Ben", "Cy"]);
  const [ada, ben, cy] = rooms;
  ben.entity("lamp").set("colour", "red");
  agree(...rooms);
  let changes = 0;
  ben.on("access", () => changes++);
  expect(ada.access.remove(ben.id)).toEqual(OK);
  ben.entity("lamp").set("colour", "late");
  sim.until(() => ben.access.isRemoved, 500);
  sim.until(() => ada.access.removed.length === 1);
  expect([changes > 0, ben.access.role, cy.access.isLocked, ada.access.waiting]).toEqual([true, undefined, true, []]);
  expect([namesSeenBy(cy), namesSeenBy(ben)]).toEqual([["Ada"], []]);

  ada.access.admit(ben.id);
  sim.until(() => namesSeenBy(ben).length === 2);
  agree(...rooms);
  expect(colourIn(ben)).toBe("red");
  ben.entity("lamp").set("colour", "blue");
  sim.until(() => colourIn(cy) === "blue");
});

test.each([1, 2, 3])("two hosts who remove each other across a partition: the senior one stays (seed %i)", (seed) => {
  const { sim, rooms, join, agree, partition } = hostedRoom(["Ada", "Ben", "Cy", "Dee"], { seed });
  const [ada, ben, cy, dee] = rooms;
  ada.access.setRole(ben.id, "host");
  agree(...rooms);
  const heal = partition([ada, cy], [ben, dee]);
  expect([ada.access.remove(ben.id), ben.access.remove(ada.id)]).toEqual([OK, OK]);
  const made = rooms.map((room) => room.spawn().id);
  expect(ben.access.setRole(dee.id, "host")).toEqual(OK);
  sim.advance(15_000);
  expect([cy.access.roleOf(ada.id), dee.access.roleOf(ada.id), dee.access.role]).toEqual(["host", undefined, "host"]);

  heal();
  sim.until(() => ben.access.isRemoved && namesSeenBy(ada).length === 2);
  const back = join("Eve", { saved: dee.save() });
  sim.until(() => ada.access.waiting.length === 1);
  ada.access.admit(back.id);
  agree(ada, cy, dee, back);
  expect([ada, cy, dee].map(({ access }) => access.role)).toEqual(["host", "member", "member"]);
  expect(made.map((id) => dee.entity(id) !== undefined)).toEqual([true, false, true, true]);
});

test("H3: someone who was away during a removal returns and works, and what they bring of the removed person's does not count", () => {
  const { sim, rooms, join, agree, partition } = hostedRoom(["Ada", "Ben", "Cy"]);
  const [ada, ben, cy] = rooms;
  const [vase, stool] = [ada.spawn(), ben.spawn({ props: { legs: 3 } })];
  ada.entity("lamp").set("colour", "red");
  agree(...rooms);
  const heal = partition([ada], [ben, cy]);
  ada.access.remove(ben.id);

  // For long enough that what Ben has superseded is deleted from the document.
  ben.entity(vase.id).despawn();
  const junk = ben.spawn();
  for (let turn = 0; turn < 30; turn++) {
    ben.entity("lamp").set("colour", `spoilt ${turn}`);
    stool.set("legs", -turn);
    sim.advance(1_000);
  }
  const disguised = join("Ben in disguise");
  sim.setLink(disguised, ada, "down");
  sim.until(() => namesSeenBy(disguised).length === 2);
  const moreJunk = disguised.spawn();
  const table = cy.spawn();
  sim.advance(1_000);
  expect([colourIn(cy), cy.entity(vase.id), cy.entity(moreJunk.id)?.id]).toEqual(["spoilt 29", undefined, moreJunk.id]);
  for (const room of [ben, disguised]) sim.crash(room);

  heal();
  sim.until(() => ada.entity(table.id) !== undefined);
  cy.entity(table.id).set("legs", 4);
  const dee = join("Dee");
  sim.until(() => ada.access.waiting.length === 1);
  ada.access.admit(dee.id);
  agree(ada, cy, dee);
  for (const room of [ada, cy, dee]) {
    expect([colourIn(room), room.entity(stool.id).get("legs"), room.entity(table.id).get("legs")]).toEqual([
      "red",
      3,
      4,
    ]);
    expect([vase, junk, moreJunk].map(({ id }) => room.entity(id) !== undefined)).toEqual([true, false, false]);
  }
});

test("a host mutes one person or everyone, which holds for newcomers, and gathers those who are here", () => {
  const { sim, rooms, join } = hostedRoom(["Ada", "Ben", "Cy"]);
  const [ada, ben, cy] = rooms;
  const mutedAt = (room) => rooms.map(({ id }) => room.access.isMuted(id));
  ada.access.mute(true, ben.id);
  sim.advance(500);
  expect(mutedAt(cy)).toEqual([false, true, false]);
  ada.access.mute(true);
  ada.access.mute(false, cy.id);
  const calls = [];
  for (const room of rooms) room.on("gather", (...call) => calls.push([room.id, ...call]));
  expect(ada.access.gather([1, 0, 2])).toEqual(OK);
  sim.advance(12_000);
  const dee = join("Dee");
  dee.on("gather", () => calls.push("too late"));
  sim.advance(2_000);
  expect([...mutedAt(dee), dee.access.isMuted(dee.id)]).toEqual([false, true, false, true]);
  expect(calls.toSorted()).toEqual([ben, cy].map(({ id }) => [id, [1, 0, 2], ada.id]).sort());
});

test("H4: a host goes back to a snapshot that was kept as work went on, and can undo that", async () => {
  const sim = await simulate({ scene: "archway", network: "transatlantic" });
  const [ada, ben] = [sim.join({ host: true }), sim.join()];
  sim.advance(2_000);
  build(sim, ada, ben, ["foot-1"]);
  take(ben, "right", "tool");
  sim.advance(16_000);
  const earlier = ada.access.snapshots.at(-1);
  expect(earlier).toMatchObject({ reason: "work", label: "1 of 8 built, 1 part taken" });
  ben.release("right");
  build(sim, ada, ben, ["foot-2", "post-1"]);
  ben.release("right");
  sim.advance(3_000);
  const later = ada.digest();
  const away = sim.join();
  sim.advance(2_000);
  sim.suspend(away, 20_000);

  expect(ada.access.goBack(earlier)).toEqual(OK);
  take(ben, "left", "foot-stack");
  sim.advance(25_000);
  for (const peer of [ada, ben, away, sim.join({ saved: ben.save() })]) {
    expect([peer.view().progress.done, countOf(peer, "foot"), countOf(peer, "post")]).toEqual([1, 1, 0]);
    expect([holdersOf(peer, "tool"), peer.digest()]).toEqual([[], ada.digest()]);
  }
  build(sim, ben, away, ["foot-2"]);
  expect(placeOf(ada, "foot-2").state).toBe("done");

  ada.access.goBack(ada.access.snapshots.find(({ reason }) => reason === "going back"));
  sim.until(() => away.digest() === later && ben.digest() === later);
});

test("going back takes a challenge back too, and a viewer's hands do not push", async () => {
  const sim = await simulate({ scene: "cube", network: "transatlantic" });
  const [ada, ben] = [sim.join({ host: true }), sim.join()];
  sim.advance(3_000);
  const cubeAt = (peer) => peer.view().entities[0].pose.position;
  const start = [...cubeAt(ada)];
  function push() {
    for (let step = 0; step <= 120; step++) {
      handAt(ben, at(start[0] - 0.5 + step / 200, start[1], start[2]));
      sim.advance(16);
    }
    handAt(ben, at(3, 1, 3));
    sim.advance(4_000);
  }
  push();
  expect(cubeAt(ada)[0] - start[0]).toBeGreaterThan(0.05);
  ada.access.goBack(ada.access.snapshots[0]);
  ada.access.setRole(ben.id, "viewer");
  sim.advance(1_000);
  push();
  for (const peer of [ada, ben]) expect(cubeAt(peer)).toEqual(start.map((each) => expect.closeTo(each, 3)));
});

test("snapshots are thinned, so that they reach back to the start and are close together lately", () => {
  let nowMs = 0;
  const stored = new Set();
  const snapshots = new Snapshots({
    storage: { kept: [], add: (each) => stored.add(each), delete: (each) => stored.delete(each) },
    localNow: () => nowMs,
    date: () => nowMs,
    version: () => nowMs,
    take: () => ({ file: new Uint8Array(100), label: "" }),
  });
  for (; nowMs < 7_200_000; nowMs += 1_000) snapshots.frame();
  const times = snapshots.all.map(({ atMs }) => atMs);
  expect([times.length, times[0], [...stored]]).toEqual([limits.snapshots, 0, snapshots.all]);
  expect(nowMs - times.at(-4)).toBeLessThanOrEqual(90_000);
  expect(Math.max(...times.slice(1).map((atMs, before) => atMs - times[before]))).toBeLessThan(nowMs / 3);
});

test("a room with hosts opens whole from its file, and under another code it is its opener's", () => {
  // Ada is the host. Ben is removed, and brought a late change. Ada went back once.
  const saved = readFileSync(new URL("../fixtures/hosted-room-format-2.joinery", import.meta.url));
  const { key, name } = readKeyFile(readFileSync(new URL("../fixtures/key-format-1.joinkey", import.meta.url), "utf8"));
  const sim = new LibrarySimulation({});
  const ada = sim.join({ saved, key, name });
  expect([ada.access.role, ada.access.isLocked, colourIn(ada)]).toEqual(["host", true, "green"]);
  expect(sim.join({ saved }).access.role).toBeUndefined();

  const elsewhere = new LibrarySimulation({});
  const open = (host) => elsewhere.add({ host }, (parts) => createRoom({ ...parts, saved, code: "another" }));
  const [cy, dee] = [open(true), open(false)];
  elsewhere.advance(2_000);
  expect([cy.access.role, dee.access.role, dee.digest()]).toEqual(["host", "member", ada.digest()]);
  expect(cy.access.lock(true)).toEqual(OK);
  expect(cy.digest()).toBe(ada.digest());
});

test("a key file is read however it was saved, and a bad one is refused with the cause", () => {
  const key = newKey();
  const text = writeKeyFile({ key, name: "Zoë" });
  expect(readKeyFile(text.replaceAll("\n", "\r\n"))).toEqual({ key, name: "Zoë" });
  expect(() => readKeyFile(text.slice(0, 40))).toThrow("damaged");
  expect(() => readKeyFile(text.replace(key, key.slice(1)))).toThrow("64 hexadecimal digits");
  expect(() => readKeyFile(text.replace('"format": 1', '"format": 2'))).toThrow("newer");
  expect(() => readKeyFile("null")).toThrow("not a Joinery key file");
  expect(() => new LibrarySimulation({}).join({ key: "secret" })).toThrow("64 hexadecimal digits");
  expect(() => new LibrarySimulation({}).join({ hostKey: "Ada" })).toThrow("32 hexadecimal digits");
});

test("H1: a colour follows the key, and two people of one name are told apart", async () => {
  const sim = await simulate({ scene: "archway" });
  const key = "1".repeat(64);
  const first = sim.join({ name: "Ada", key });
  const { colour } = first;
  first.leave();
  const peers = [sim.join({ name: "Lovelace", key }), sim.join({ name: "Ben" }), sim.join({ name: " ben" })];
  expect(peers[0].colour).toBe(colour);
  sim.advance(2_000);
  const tagsAt = (peer) => Object.fromEntries(peer.view().avatars.map(({ id, tag }) => [id, tag]));
  const [ada, ben, other] = peers;
  expect(tagsAt(ada)).toEqual({ [ben.id]: keyOf(ben).slice(0, 4), [other.id]: keyOf(other).slice(0, 4) });
  expect(tagsAt(ben)).toEqual({ [ada.id]: undefined, [other.id]: keyOf(other).slice(0, 4) });
});

test("hosts add at most one round trip to joining", () => {
  // To the server, on to the other peer, and back.
  const ROUND_TRIP_MS = 800;
  function joiningMs(host, hostKey) {
    const sim = new LibrarySimulation({ network: { delayMs: 200 } });
    const ada = sim.join({ host });
    ada.declare("lamp").set("colour", "red");
    ada.access.mute(true);
    sim.advance(3_000);
    const ben = sim.join({ hostKey });
    return [() => namesSeenBy(ben).length === 1, () => colourIn(ben) === "red"].map((hasCome) => {
      sim.until(hasCome);
      return sim.now - 3_000;
    });
  }
  const open = joiningMs(false);
  for (const hostKey of [undefined, null])
    for (const [at, ms] of joiningMs(true, hostKey).entries())
      expect(ms - open[at]).toBeLessThanOrEqual(ROUND_TRIP_MS + FRAME_MS);
});

test("a simulation's shared secrets are the curve's own", () => {
  const keys = new SimulatedKeys();
  const [a, b] = [keys.secretFrom("a"), keys.secretFrom("b")];
  const theirs = Buffer.from(new KeyPair(b).publicKey, "hex");
  expect(keys.getSharedSecret(a, theirs)).toEqual(CURVE.getSharedSecret(a, theirs));
});
