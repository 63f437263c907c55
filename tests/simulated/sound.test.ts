import { expect, test } from "vitest";
import { situationOf } from "../../app/guide/situation.ts";
import { Settings } from "../../app/menu/settings.ts";
import { type Memory, witness } from "../../app/sound/happenings.ts";
import { gainOf, Hearing } from "../../app/sound/hearing.ts";
import { peoplePage } from "../../app/sound/people-page.ts";
import { strainsOf } from "../../app/sound/strain.ts";
import { FRAME_MS } from "../../peer/host.ts";
import { add, distance } from "../../peer/math.ts";
import {
  build,
  entityOf,
  holdersOf,
  liftBeam,
  partition,
  placeOf,
  positionOf,
  put,
  roomOf,
  SETTLE_MS,
  seat,
  sweep,
  take,
  UP_TO_THE_BEAM,
  work,
} from "../support/moves.ts";

/** Witnesses each of a peer's frames. The result gives what has happened since it was last called. */
function listenTo(peer) {
  const heard = [];
  let memory: Memory | undefined;
  peer.on("frame", () => {
    if (!peer.scene) return;
    const seen = witness(memory, situationOf(peer));
    memory = seen.memory;
    heard.push(...structuredClone(seen.happenings));
  });
  return () => heard.splice(0);
}

const inWords = (happenings) => happenings.map(({ type, hands }) => [type, ...hands].join(" "));

async function listeningPair() {
  const { room, peers } = await roomOf(2);
  const heard = peers.map(listenTo);
  room.advance(2 * FRAME_MS);
  return { room, peers, heard };
}

test("a part is heard where it is taken, knocks, is let go and lands, and is felt only by the hand that did it", async () => {
  const { room, peers, heard } = await listeningPair();
  const [ada] = peers;
  const part = take(ada, "left", "foot-stack");
  room.advance(600);
  for (const to of [
    [-1.6, 1.2, 5],
    [5, 1.2, 5],
    [5, 0, 5],
    [5, 1.2, 5],
  ])
    sweep(room, [[ada, "left", to]], 1_500);
  room.advance(600);
  ada.release("left");
  room.advance(SETTLE_MS);
  const [own, other] = heard.map((since) => since());
  expect(inWords(own)).toEqual(["grab left", "knock left", "release left", "land"]);
  expect(inWords(other)).toEqual(["grab", "knock", "release", "land"]);
  expect(distance(other[1].position, [5, 0.1, 5])).toBeLessThan(0.2);
  expect(distance(other[2].position, [5, 1.2, 5])).toBeLessThan(0.2);
  expect(distance(other[3].position, positionOf(ada, part))).toBeLessThan(0.3);
});

test("each step of fastening is heard once at its point, and so is taking out", async () => {
  const { room, peers, heard } = await listeningPair();
  const [holder, fixer] = peers;
  build(room, holder, fixer, ["foot-1"]);
  for (const since of heard) since();
  seat(room, holder, fixer, "post-1");
  const [point] = placeOf(fixer, "post-1").points;
  expect(work(fixer, "drill", point).ok).toBe(true);
  room.advance(600);
  take(fixer, "left", "screw-stack");
  room.advance(600);
  put(fixer, "left", point.pose.position);
  room.advance(600);
  expect(work(fixer, "screwdriver", point).ok).toBe(true);
  room.advance(600);
  fixer.isReversed = true;
  expect(fixer.use("right").ok).toBe(true);
  room.advance(600);

  const [held, fixed] = heard.map((since) => since().filter(({ type }) => !["land", "grab", "release"].includes(type)));
  expect(inWords(held)).toEqual(["snap left", "drill", "insert", "drive", "takeOut"]);
  expect(inWords(fixed)).toEqual([
    expect.stringMatching(/^snap/),
    "drill right",
    "insert left",
    "drive right",
    "takeOut right",
  ]);
  for (const { type, position } of held.slice(1))
    expect(distance(position, point.pose.position), type).toBeLessThan(0.2);
});

test("a build has a blow for each nail and one fanfare, and someone who joins it hears none of that", async () => {
  const { room, peers, heard } = await listeningPair();
  const [holder, fixer] = peers;
  const places = holder.view().places.map(({ id }) => id);
  build(room, holder, fixer, [...UP_TO_THE_BEAM, ...places.filter((id) => !UP_TO_THE_BEAM.includes(id))]);
  const types = heard[0]().map(({ type }) => type);
  const nails = holder.view().places.flatMap(({ points }) => points.filter(({ fastener }) => fastener === "nail"));
  expect(nails.length).toBeGreaterThan(0);
  expect(types.filter((type) => type === "hammer")).toHaveLength(nails.length);
  expect(types.filter((type) => type === "snap")).toHaveLength(places.length);
  expect(types.indexOf("finish")).toBe(types.length - 1);

  const late = room.join();
  const heardLate = listenTo(late);
  room.advance(SETTLE_MS);
  expect(late.view().progress.done).toBe(places.length);
  expect(heardLate()).toEqual([]);
});

test("work done during a split is not played when it merges", async () => {
  const { room, peers } = await roomOf(3);
  const [holder, fixer, apart] = peers;
  const heard = listenTo(apart);
  partition(room, [apart], [holder, fixer]);
  build(room, holder, fixer, ["foot-1", "post-1"]);
  partition(room, [apart], [holder, fixer], "transatlantic");
  room.advance(4 * SETTLE_MS);
  expect(placeOf(apart, "post-1").state).toBe("done");
  expect(heard()).toEqual([]);
});

test("a mark sounds once each time it is dropped, even on the same spot", async () => {
  const { room, peers, heard } = await listeningPair();
  const mark = { type: "mark", position: [1, 0, 2], hands: [], peer: peers[0].id };
  for (let time = 0; time < 2; time++) {
    peers[0].mark([1, 0, 2]);
    room.advance(1_000);
  }
  expect(heard[1]()).toEqual([mark, mark]);
});

test("strain is nothing in step, grows as carriers pull apart, and is full by the slip", async () => {
  const { room, peers } = await roomOf(2);
  const [ada, ben] = peers;
  let strains = [];
  const shares = [];
  ada.on("frame", () => {
    strains = strainsOf(situationOf(ada), strains);
    shares.push(...strains.map(({ share }) => share));
  });
  const beam = liftBeam(room, ada, ben);
  expect(shares.at(-1)).toBe(0);
  shares.length = 0;
  sweep(room, [[ben, "left", [9, 1, 5]]], 5_000);
  expect(holdersOf(ada, beam).length).toBeLessThan(2);
  const pulling = shares.slice(0, shares.indexOf(1) + 1);
  expect(pulling.filter((share) => share > 0.2 && share < 0.8).length).toBeGreaterThan(20);
  for (const [index, share] of pulling.slice(1).entries()) expect(share).toBeGreaterThan(pulling[index] - 0.02);
});

test("a part taken at arm's length from its grip is under no strain", async () => {
  const { room, peers } = await roomOf(2);
  const [ada, ben] = peers;
  const beam = take(ada, "left", "beam-stack");
  room.advance(600);
  put(ben, "left", add(entityOf(ben, beam).grips[1], [0, 0.25, 0]));
  expect(ben.grab("left")).toMatchObject({ ok: true, entity: beam });
  const first = strainsOf(situationOf(ben), []);
  room.advance(1_000);
  expect(strainsOf(situationOf(ben), first)).toMatchObject([{ hand: "left", share: 0 }]);
});

function storage(stored = new Map()) {
  return () => ({ getItem: (key) => stored.get(key) ?? null, setItem: (key, value) => stored.set(key, value) });
}

/** The ids of one person's visits start with the same letter. A helper has no key of its own. */
const keyOf = (id) => (id === "helper" ? undefined : id[0]);

test("H1: a choice follows a key through either reload, and never goes to a namesake", () => {
  const store = storage();
  const hearing = new Hearing(keyOf, store);
  for (const id of ["a1", "helper"]) hearing.set({ id }, { muted: true });
  const gains = (each) => ["a1", "a2", "b1", "helper"].map((id) => gainOf(each.of({ id })));
  expect(gains(hearing)).toEqual([0, 0, 1, 0]);
  expect(gains(new Hearing(keyOf, store))).toEqual([0, 0, 1, 1]);
});

test.for([
  ['[["a",{"volume":1,"muted":false,"hidden":false}]]', 4],
  ["{", 1],
  ['[["a",{"volume":9}]]', 1],
])("stored choices of %s give a gain of %i", ([text, gain]) => {
  const hearing = new Hearing(keyOf, storage(new Map([["joinery.hearing.1", text]])));
  expect(gainOf(hearing.of({ id: "a1" }))).toBe(gain);
});

test("the People page says that someone reached through a third has no voice", () => {
  const voices = {
    microphone: "off",
    ears: {},
    speaking: new Set(),
    hearing: new Hearing(keyOf, storage()),
    hasLineTo: () => true,
  };
  const ben = { id: "1", name: "Ben", role: "here", reach: "relayed by a peer" };
  const [, { items }] = peoplePage([ben], voices, new Settings(storage()), () => []);
  expect(items.map((item) => item.text ?? item.label)).toEqual([expect.stringContaining("No voice"), "Hide Ben"]);
});
