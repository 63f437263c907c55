import { describe, expect, test } from "vitest";
import { add, distance, IDENTITY, lowestPoint, toWorld } from "../../peer/math.ts";
import {
  build,
  countOf,
  entityOf,
  expectAgreement,
  fasten,
  holdersOf,
  insert,
  liftBeam,
  noticesOf,
  placeOf,
  positionOf,
  put,
  refusal,
  roomOf,
  SETTLE_MS,
  seat,
  sweep,
  take,
  UP_TO_THE_BEAM,
  watch,
  work,
} from "../support/moves.ts";

const gripHeights = (peer, id) => entityOf(peer, id).grips.map(([, height]) => height);

describe("stacks and the tool", () => {
  test("a stack makes a new part for each take, and stays where it is", async () => {
    const { room, a, b } = await roomOf(2, { scene: "gazebo" });
    const stack = entityOf(a, "plank-stack");
    const planks = [take(a, "left", "plank-stack"), take(a, "right", "plank-stack")];
    room.advance(500);
    planks.push(take(b, "left", "plank-stack"));
    expectAgreement(room, [a, b]);
    expect(new Set(planks).size).toBe(3);
    expect(countOf(a, "plank")).toBe(3);
    expect(entityOf(b, "plank-stack")).toEqual(stack);
  });

  test("only the tool's holder changes its attachment, and everyone sees it", async () => {
    const { room, a, b } = await roomOf(2);
    take(a, "right", "tool");
    put(b, "right", a.body.right.position);
    expect(b.changeAttachment("right")).toEqual(refusal("that hand is empty"));
    const seen = [0, 1, 2].map(() => {
      a.changeAttachment("right");
      room.advance(300);
      return entityOf(b, "tool").attachment;
    });
    expect(seen).toEqual(["screwdriver", "hammer", "drill"]);
  });

  test("the tool goes from one hand to the other", async () => {
    const { a } = await roomOf(1);
    take(a, "right", "tool");
    take(a, "left", "tool");
    expect(entityOf(a, "tool").holders).toMatchObject([{ peer: a.id, hand: "left" }]);
    expect(a.release("right")).toEqual(refusal("that hand is empty"));
  });
});

describe("heavy parts", () => {
  test("alone, even with both hands, one end stays on the ground", async () => {
    const { room, a, b } = await roomOf(2);
    const beam = take(a, "left", "beam-stack");
    room.advance(500);
    take(a, "right", beam, 1);
    const raised = (hand) => [a, hand, add(a.body[hand].position, [0, 1, 0])];
    sweep(room, [raised("left"), raised("right")], 1_000);
    room.advance(1_000);
    for (const peer of [a, b]) {
      expect(gripHeights(peer, beam)[0]).toBeGreaterThan(1.1);
      expect(lowestPoint(entityOf(peer, beam).pose, [1.7, 0.12, 0.1])).toBeCloseTo(0, 3);
    }
  });

  test("when one of two lets go, that end comes down", async () => {
    const { room, a, b } = await roomOf(2);
    const beam = liftBeam(room, a, b);
    b.release("left");
    room.advance(900);
    for (const peer of [a, b]) expect(gripHeights(peer, beam)).toEqual([expect.closeTo(1, 1), expect.closeTo(0.1, 1)]);
  });

  test("one person cannot seat a post, and is told why", async () => {
    const { room, a } = await roomOf(1);
    build(room, a, a, ["foot-1"]);
    const notices = noticesOf(a);
    take(a, "left", "post-stack");
    put(a, "left", toWorld(placeOf(a, "post-1").pose, [0.95, 0, 0]));
    room.advance(1_000);
    expect(placeOf(a, "post-1").state).toBe("open");
    expect(notices).toEqual([{ hand: "left", type: "refused", text: "needs a second person" }]);
  });

  test("a beam fits either way round", async () => {
    const { room, a, b } = await roomOf(2);
    build(room, a, b, UP_TO_THE_BEAM);
    const beam = liftBeam(room, a, b);
    put(a, "left", [0.75, 2.2, 0]);
    put(b, "left", [-0.75, 2.2, 0]);
    room.advance(1_000);
    b.release("left");
    for (const point of placeOf(b, "beam").points) fasten(room, b, point);
    expect(placeOf(a, "beam")).toMatchObject({ state: "done", part: beam });
  });
});

describe("seating", () => {
  test("a foot stands by itself, and cannot be taken again", async () => {
    const { room, a, b } = await roomOf(2);
    const [foot] = build(room, a, b, ["foot-1"]);
    expect(entityOf(b, foot)).toMatchObject({ fixed: true, holders: [] });
    expect(b.view().progress).toEqual({ done: 1, total: 8 });
    expect(a.grab("left")).toEqual(refusal("that foot is fixed in place"));
  });

  test("a part does not go in before what it needs", async () => {
    const { room, a } = await roomOf(1);
    const notices = noticesOf(a);
    take(a, "left", "joiner-stack");
    put(a, "left", placeOf(a, "joiner-1").pose.position);
    room.advance(500);
    expect(placeOf(a, "joiner-1").state).toBe("waiting");
    expect(notices).toMatchObject([{ text: "fix the post first" }]);
  });

  test.each([
    ["post-1", 1],
    ["joiner-1", 3],
    ["beam", 6],
    ["plank", 7],
  ])("%s falls if it is let go before it is fastened, and can be seated again", async (place, before) => {
    const { room, a, b } = await roomOf(2);
    build(room, a, b, before === 1 ? ["foot-1"] : [...UP_TO_THE_BEAM, "beam"].slice(0, before));
    const part = seat(room, a, b, place);
    a.release("left");
    room.advance(SETTLE_MS);
    expectAgreement(room, [a, b]);
    expect(placeOf(b, place).state).toBe("open");
    expect(positionOf(b, part)[1]).toBeLessThan(0.8);

    take(b, "left", part);
    room.advance(500);
    expect(placeOf(a, place).state).toBe("open");
  });

  test("a seated part is pulled out by moving the hand away", async () => {
    const { room, a, b } = await roomOf(2);
    build(room, a, b, ["foot-1", "post-1"]);
    const joiner = seat(room, a, b, "joiner-1");
    const home = positionOf(b, joiner);
    sweep(room, [[a, "left", add(home, [0, 0, 0.3])]], 1_000, () => expect(positionOf(b, joiner)).toEqual(home));
    sweep(room, [[a, "left", add(home, [0, 0, 1.5])]], 1_000);
    room.advance(1_000);
    expect(placeOf(b, "joiner-1").state).toBe("open");
    expect(distance(positionOf(b, joiner), a.body.left.position)).toBeLessThan(0.005);
  });
});

describe("fastening", () => {
  test("each step out of order is refused with its reason", async () => {
    const { room, a, b } = await roomOf(2);
    build(room, a, b, ["foot-1"]);
    const [point] = placeOf(a, "post-1").points;
    expect(work(a, "drill", point)).toEqual(refusal("bring the tip to a fastening point of a seated part"));
    const post = seat(room, a, b, "post-1");
    expect(work(a, "drill", point)).toEqual(refusal("needs a second person"));
    room.advance(500);
    expect(work(b, "screwdriver", point)).toEqual(refusal("drill a hole first"));

    insert(room, b, { ...point, fastener: "nail" });
    expect(b.use("left")).toEqual(refusal("this takes a screw"));
    b.release("left");
    const screw = insert(room, b, point);
    expect(b.use("left")).toEqual(refusal("drill a hole first"));
    put(b, "left", [5, 1, 5]);
    expect(work(b, "drill", point).ok).toBe(true);
    expect(work(b, "screwdriver", point)).toEqual(refusal("put a screw in first"));
    put(b, "left", point.pose.position);
    room.advance(500);
    expect(work(b, "hammer", point)).toEqual(refusal("change to the screwdriver"));
    room.advance(500);
    expect(work(a, "screwdriver", point)).toEqual(refusal("needs a second person"));
    room.advance(500);
    expect(work(b, "screwdriver", point)).toEqual({ ok: true, entity: screw });
    expect(b.use("right")).toEqual(refusal("this screw is already driven"));
    expectAgreement(room, [a, b]);
    expect(entityOf(a, post)).toMatchObject({ fixed: true, holders: [] });
  });

  test("a nail needs no hole", async () => {
    const { room, a, b } = await roomOf(2);
    build(room, a, b, [...UP_TO_THE_BEAM, "beam"]);
    seat(room, a, b, "plank");
    const { points } = placeOf(b, "plank");
    expect(work(b, "drill", points[0])).toEqual(refusal("a nail needs no hole"));
    for (const point of points) fasten(room, b, point);
    expect(a.view().progress).toEqual({ done: 8, total: 8 });
  });

  test("a hole and a screw stay in a part that falls", async () => {
    const { room, a, b } = await roomOf(2);
    build(room, a, b, ["foot-1", "post-1"]);
    const joiner = seat(room, a, b, "joiner-1");
    const [point] = placeOf(b, "joiner-1").points;
    work(b, "drill", point);
    const screw = insert(room, b, point);
    a.release("left");
    watch(room, SETTLE_MS, () => expect(distance(positionOf(b, screw), positionOf(b, joiner))).toBeLessThan(0.2));
    const hole = b.view().holes.find(({ part }) => part === joiner);
    expect(distance(hole.pose.position, positionOf(b, screw))).toBeLessThan(0.05);

    seat(room, a, b, "joiner-1", joiner);
    expect(placeOf(b, "joiner-1").points[0].next).toBe("drive");
  });
});

describe("a peer's calls", () => {
  test("refuse with a reason", async () => {
    const { a } = await roomOf(1);
    expect(a.grab("left")).toEqual(refusal("nothing within reach"));
    take(a, "left", "plank-stack");
    expect(a.grab("left")).toEqual(refusal("that hand is full"));
    expect(a.use("left")).toEqual(refusal("a plank is not a tool"));
    expect(a.changeAttachment("left")).toEqual(refusal("a plank has no attachments"));
    a.track({ head: IDENTITY });
    expect(a.grab("right")).toEqual(refusal("that hand is not tracked"));
    expect(holdersOf(a, "plank")).toEqual([a.id]);
  });

  test("throw on what is not a pose or a hand", async () => {
    const { a } = await roomOf(1);
    expect(() => put(a, "left", [0, Number.NaN, 0])).toThrow("left.position");
    expect(() => a.track({ head: { position: [0, 1, 0], orientation: [0, 0, 0, 0] } })).toThrow("head.orientation");
    expect(() => a.grab("middle")).toThrow('"middle"');
  });

  test("leaving lets go and takes the avatar away at once", async () => {
    const { room, a, b } = await roomOf(2, { network: "regional" });
    take(a, "right", "tool");
    room.advance(500);
    a.leave();
    room.advance(100);
    expect(holdersOf(b, "tool")).toEqual([]);
    expect(b.view().avatars).toEqual([]);
    for (const outcome of [a.grab("right"), a.say("Anyone there?"), a.mark([0, 0, 0])])
      expect(outcome).toEqual(refusal("this peer has left the room"));
  });
});
