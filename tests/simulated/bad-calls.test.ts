import { expect, test } from "vitest";
import { limits } from "../../peer/limits.ts";
import { UNTURNED } from "../../peer/math.ts";
import { JOINTS } from "../../peer/pose/finger-coding.ts";
import { avatarOf, expectAgreement, put, roomOf } from "../support/moves.ts";

const NOT_NUMBERS = [Number.NaN, Number.POSITIVE_INFINITY, 1e200, "1", null, undefined, 1n, [1], true];
const BAD_POSITIONS = [
  ...NOT_NUMBERS.map((bad) => [0, bad, 0]),
  ...[new Array(3), [0, 0], [0, 0, 0, 0], "123", null, 3, {}, [0, 0, limits.coordinateMetres + 1]],
];
const BAD_ORIENTATIONS = [
  ...NOT_NUMBERS.map((bad) => [bad, 0, 0, 1]),
  ...[new Array(4), [0, 0, 0, 0], [1e-200, 0, 0, 0], [0, 0, 1], "0001", undefined],
];

async function holdingTheTool() {
  const { room, peers, a, b } = await roomOf(2);
  put(a, "right", [1, 1, 1]);
  a.recallTool("right");
  const expectUnharmed = () => {
    room.advance(300);
    const { entities, marks, avatars } = b.view();
    const positions = [...entities.map(({ pose }) => pose), ...marks, ...avatars.map(({ right }) => right)];
    expect(positions.flatMap(({ position }) => position).every(Number.isFinite)).toBe(true);
    expect(a.release("right").ok).toBe(true);
    expectAgreement(room, peers);
    expect(b.status().dropped).toEqual({});
    a.leave();
  };
  return { room, a, b, expectUnharmed };
}

test("track refuses whatever is not a pose, names the part, and changes nothing", async () => {
  const { a, expectUnharmed } = await holdingTheTool();
  const { body } = a;
  const tracking = (change) => () => a.track({ ...body, ...change });
  const joints = Array.from({ length: JOINTS }, () => [0, 0, 0]);
  for (const position of BAD_POSITIONS) {
    expect(tracking({ right: { position, orientation: UNTURNED } })).toThrow("right.position");
    expect(tracking({ fingers: { left: joints.with(3, position) } })).toThrow("fingers.left");
  }
  for (const orientation of BAD_ORIENTATIONS)
    expect(tracking({ head: { position: [0, 1, 0], orientation } })).toThrow("head.orientation");
  for (const left of [new Array(JOINTS), joints.slice(1), 7])
    expect(tracking({ fingers: { left } })).toThrow("fingers");
  for (const bad of [undefined, null, {}]) expect(() => a.track(bad)).toThrow("head.position");
  expect(a.body).toEqual(body);
  expectUnharmed();
});

test("the most that track and mark accept does no harm", async () => {
  const { room, a, b, expectUnharmed } = await holdingTheTool();
  const most = limits.coordinateMetres;
  for (const sign of [1, -1, 1]) {
    const position = new Float32Array([sign * most, sign * most, -sign * most]);
    const pose = { position, orientation: [sign * 1e150, 1e150, 1e-300, 0] };
    const joints = Array.from({ length: JOINTS }, (_, index) => (index % 3 ? position : [0, 0, 0]));
    a.track({ head: pose, right: pose, fingers: { right: joints } });
    expect(a.mark(position)).toEqual({ ok: true });
    room.advance(600);
    expect(avatarOf(b, a).head.position).toEqual([...position]);
  }
  expectUnharmed();
});

test("the other calls refuse what they could not use", async () => {
  const { a, expectUnharmed } = await holdingTheTool();
  for (const position of BAD_POSITIONS) expect(a.mark(position).reason).toMatch("three numbers");
  for (const bad of [undefined, null, 7, ["hello"], {}]) {
    expect(a.say(bad).reason).toMatch("a string");
    expect(a.putBack(bad).reason).toMatch("no such part");
    expect(() => a.record(bad)).toThrow("must be a function");
    expect(() => a.on("frame", bad)).toThrow("must be a function");
  }
  for (const call of ["point", "withinReach", "grab", "release", "use", "changeAttachment", "recallTool"])
    for (const hand of ["head", "fingers", null]) expect(() => a[call](hand)).toThrow('"left" or "right"');
  for (const metres of [-1, Number.NaN, "3", null, 3n]) {
    expect(() => a.setAura({ focus: metres })).toThrow("distances");
    expect(() => a.setAura({ nimbus: metres })).toThrow("distances");
  }
  a.setAura({ focus: Number.POSITIVE_INFINITY, nimbus: Number.POSITIVE_INFINITY });
  expect(a.status().recorders).toEqual([]);
  expectUnharmed();
});

test("joining refuses a name or a person id of the wrong sort, before anyone hears of it", async () => {
  const { room, b, expectUnharmed } = await holdingTheTool();
  for (const name of [7, null, ["Ada"]]) expect(() => room.join({ name })).toThrow("the name must be a string");
  expect(() => room.join({ person: 7 })).toThrow("the person id must be a string");
  expect(() => room.join({ person: "x".repeat(limits.idLength + 1) })).toThrow("the limit is 64 characters");
  room.advance(500);
  expect(b.view().avatars).toHaveLength(1);
  expectUnharmed();
});
