import { describe, expect, test } from "vitest";
import { TELEPORT_RANGE } from "../../app/headset/input/teleport.ts";
import { headingOf } from "../../app/input/stance.ts";
import { PALM } from "../../assembly/actions/palm.ts";
import { fenceRadius } from "../../assembly/scene/scene.ts";
import { FRAME_MS } from "../../peer/host.ts";
import {
  aboutAxis,
  add,
  addScaled,
  angleBetween,
  compose,
  distance,
  flat,
  IDENTITY,
  multiply,
  normalise,
  stepToward,
  subtract,
  toLocal,
  toWorld,
  yaw,
} from "../../peer/math.ts";
import { HANDS } from "../../peer/types.ts";
import { rayFrom } from "../support/headset-panel.ts";
import { entityOf, noticesOf, placeOf, positionOf, put, roomOf, take } from "../support/moves.ts";
import { restOf, Wearer } from "../support/wearer.ts";

async function wearing(source, settings = {}) {
  const { room, peers } = await roomOf(2, { network: "lan" });
  const me = new Wearer(room, peers[0], source);
  me.settings.set(settings);
  return { me, other: peers[1] };
}

const feetOf = (me) => flat(me.peer.body.head.position);
const gripOn = (me, kind) => entityOf(me.peer, kind).grips[0];

function pickUp(me, hand, kind) {
  me.reach(hand, gripOn(me, kind));
  me.close(hand);
  me.set(hand, { pose: restOf(hand) }, 300);
  return me.holding(hand).id;
}

/** The most that an entity moves and turns in any frame from now on, for a second's worth of such frames. */
function watchPace(me, id) {
  const pace = { metres: 0, radians: 0 };
  let last = entityOf(me.peer, id).pose;
  me.eachFrame = () => {
    const { pose } = entityOf(me.peer, id);
    pace.metres = Math.max(pace.metres, (distance(pose.position, last.position) * 1000) / FRAME_MS);
    pace.radians = Math.max(pace.radians, (angleBetween(pose.orientation, last.orientation) * 1000) / FRAME_MS);
    last = pose;
  };
  return pace;
}

/** Has `other` take the far end of the part in the left hand, and keep it a part's length away along `way`. */
function joinCarry(me, other, way) {
  me.wait(400);
  const { id, grips } = me.holding("left");
  take(other, "left", id, 1);
  let now = normalise(subtract(grips[1], grips[0]));
  other.on("frame", () => {
    now = normalise(stepToward(now, way ?? now, 0.02));
    put(other, "left", addScaled(other.view().avatars[0].left.position, now, distance(...grips)));
  });
  me.wait(400);
}

describe("tracked hands", () => {
  test.each(["pinch", "fist"])("a %s takes the highlighted grip, and opening lets go", async (shape) => {
    const { me } = await wearing("hand");
    me.reach("left", add(gripOn(me, "joiner-stack"), [0.1, 0, 0]));
    expect(me.cues.chosen).toEqual([gripOn(me, "joiner-stack")]);
    me.set("left", { shape });
    expect(me.holding("left").kind).toBe("joiner");
    me.open("left");
    expect(me.holding("left")).toBeUndefined();
  });

  test("a loose pinch neither takes nor drops, and one misread frame drops nothing", async () => {
    const { me } = await wearing("hand");
    me.reach("left", gripOn(me, "joiner-stack"));
    me.set("left", { shape: "loose pinch" }, 500);
    expect(me.holding("left")).toBeUndefined();
    me.close("left");
    me.set("left", { shape: "loose pinch" }, 500);
    me.set("left", { shape: "open" }, FRAME_MS);
    me.set("left", { shape: "pinch" }, 500);
    expect(me.holding("left").kind).toBe("joiner");
  });

  test("the tool sits in the palm for everyone, stays in an open hand, and is put down by its button", async () => {
    const { me, other } = await wearing("hand");
    pickUp(me, "right", "tool");
    me.open("right");
    const [{ right: wrist, fingers }] = other.view().avatars;
    expect(fingers.right).toHaveLength(25);
    expect(distance(toWorld(wrist, PALM.right.position), positionOf(other, "tool"))).toBeLessThan(0.01);
    me.press("Attachment");
    expect(me.holding("right").attachment).toBe("screwdriver");
    me.press("Let go: tool");
    expect(me.holding("right")).toBeUndefined();
  });

  test("a held pinch teleports, but a brief one does not, nor one with the palm to the face", async () => {
    const { me } = await wearing("hand");
    const start = feetOf(me);
    me.close("right");
    me.open("right");
    me.set("right", { pose: { position: [0, 1.2, -0.2], orientation: aboutAxis([0, 0, 1], Math.PI) } });
    me.set("right", { shape: "pinch" }, 800);
    me.open("right");
    expect(feetOf(me)).toEqual(start);

    me.set("right", { pose: restOf("right") });
    me.set("right", { shape: "pinch" }, 800);
    const landing = me.cues.arc.landing;
    me.open("right");
    expect(distance(feetOf(me), landing)).toBeLessThan(0.01);
    expect(distance(start, landing)).toBeGreaterThan(2);
  });

  test("the wrist's buttons turn and lift", async () => {
    const { me } = await wearing("hand");
    me.press("Turn left", { ms: 500 });
    expect(me.stance.heading).toBeCloseTo(Math.PI / 6);
    me.press("Lift up", { ms: 1000 });
    expect(me.stance.lift).toBeCloseTo(0.9, 1);
  });
});

test.each(["hand", "controller"])("a %s points for the others to see, and marks the spot", async (source) => {
  const { me, other } = await wearing(source);
  const spot = add(feetOf(me), [3, 0, 0]);
  me.set("right", { pose: rayFrom(restOf("right").position, toLocal(me.stance.pose, spot)) });
  me.set("right", { shape: "point", down: ["trigger"] }, 600);
  expect(other.view()).toMatchObject({ avatars: [{ pointing: "right" }], marks: [] });
  me.set("right", { down: ["trigger", "lower"] }, 1500);
  // A tracked finger is a little bent, and the mark follows the finger.
  const [knuckle, tip] = [6, 9].map(
    (joint) => me.peer.body.fingers && toWorld(me.peer.body.right, me.peer.body.fingers.right[joint]),
  );
  const pointedAt = tip ? addScaled(knuckle, subtract(tip, knuckle), knuckle[1] / (knuckle[1] - tip[1])) : spot;
  expect(distance(other.view().marks[0].position, pointedAt)).toBeLessThan(0.05);
  me.open("right");
  expect(other.view().avatars[0].pointing).toBeUndefined();
});

const shifted = (pose, by) => ({ position: add(pose.position, by), orientation: yaw(0.8) });
const BREAKS = {
  "changing between hands and controllers": (me) => {
    const source = me.left.source === "hand" ? "controller" : "hand";
    me.set("left", { source, shape: "open", down: [], pose: shifted(me.left.pose, [0.3, -0.2, 0]) });
  },
  "losing a hand, and finding it open elsewhere": (me) => {
    const { source, pose } = me.left;
    me.set("left", { source: undefined }, 2000);
    me.set("left", { source, shape: "open", down: [], pose: shifted(pose, [0.4, 0.2, 0]) });
  },
  "the system's menu": (me) => {
    me.visibilityState = "visible-blurred";
    me.set("left", { shape: "open", down: [] }, 1000);
    me.visibilityState = "visible";
  },
  recentring: (me) => {
    const origin = { position: [1, 0, -2], orientation: yaw(2) };
    me.head = compose(origin, me.head);
    for (const hand of HANDS) me[hand].pose = compose(origin, me[hand].pose);
    me.headset.recentre();
  },
  "leaving VR and entering it elsewhere in the room": (me) => {
    me.headset.leave();
    me.head = shifted(me.head, [1, 0.2, 1]);
    Object.assign(me.left, { shape: "open", down: [], pose: shifted(me.left.pose, [1.2, 0, 1]) });
    me.enter();
  },
  "choosing seated play": (me) => {
    me.head = { ...me.head, position: [0, 1.1, 0] };
    me.settings.set({ seated: true });
  },
};

describe.each(Object.keys(BREAKS))("%s", (name) => {
  test.each([
    ["hand", "tool"],
    ["hand", "joiner-stack"],
    ["controller", "tool"],
    ["controller", "joiner-stack"],
  ])("neither drops nor jerks what a %s took from the %s", async (source, kind) => {
    const { me, other } = await wearing(source);
    const id = pickUp(me, "left", kind);
    const [feet, heading] = [feetOf(me), headingOf(me.peer.body.head.orientation)];
    const pace = watchPace(me, id);
    BREAKS[name](me);
    me.wait(2000);
    expect(entityOf(other, id).holders).toMatchObject([{ peer: me.peer.id }]);
    expect(pace.metres).toBeLessThan(2);
    expect(pace.radians).toBeLessThan(4.5);
    expect(distance(feetOf(me), feet)).toBeLessThan(0.01);
    expect(Math.cos(headingOf(me.peer.body.head.orientation) - heading)).toBeCloseTo(1);
    expect(distance(me.peer.body.left.position, toWorld(me.stance.pose, me.left.pose.position))).toBeLessThan(0.1);
  });
});

test("what is let go while the hand catches up is not thrown", async () => {
  const { me } = await wearing("controller");
  const id = pickUp(me, "left", "joiner-stack");
  const { pose } = me.left;
  me.set("left", { source: undefined }, 300);
  me.set("left", { source: "controller", pose: { ...pose, position: add(pose.position, [0.6, 0, 0]) } }, 200);
  me.set("left", { down: [] }, 3000);
  expect(me.holding("left")).toBeUndefined();
  expect(distance(flat(positionOf(me.peer, id)), flat(me.peer.body.left.position))).toBeLessThan(0.1);
});

test("a recalled tool stays in a hand that is not squeezing, until the end of the next squeeze", async () => {
  const { me } = await wearing("controller");
  me.peer.recallTool("right");
  me.wait(1000);
  me.close("right");
  expect(me.holding("right").kind).toBe("tool");
  me.open("right");
  expect(me.holding("right")).toBeUndefined();
});

describe("a teleport", () => {
  const aim = (me, pitch, heading = 0) =>
    me.set("right", {
      pose: { ...restOf("right"), orientation: multiply(yaw(heading), aboutAxis([1, 0, 0], pitch)) },
      stick: [0, -1],
    });

  test("has a range, and stays inside the fence however often it is tried", async () => {
    const { me } = await wearing("controller");
    for (let jump = 0; jump < 5; jump++) {
      const from = feetOf(me);
      aim(me, 0.7, Math.PI);
      me.set("right", { stick: [0, 0] });
      expect(distance(feetOf(me), from)).toBeLessThanOrEqual(TELEPORT_RANGE + 0.01);
    }
    expect(distance(feetOf(me), [0, 0, 0])).toBeGreaterThan(10);
    expect(distance(feetOf(me), [0, 0, 0])).toBeLessThan(fenceRadius(me.peer.scene));
  });

  test.each([
    ["the trigger", { down: ["trigger"] }],
    ["pulling the stick back", { stick: [0, 1] }],
    ["aiming at the sky", { pose: { ...restOf("right"), orientation: aboutAxis([1, 0, 0], 1.4) } }],
  ])("is cancelled by %s", async (_name, cancelling) => {
    const { me } = await wearing("controller");
    const start = feetOf(me);
    aim(me, 0);
    expect(me.cues.arc.landing).toBeDefined();
    me.set("right", cancelling);
    me.set("right", { stick: [0, 0], down: [] });
    expect(feetOf(me)).toEqual(start);
  });
});

test("a hand takes what it points at, without crouching, and the tool stays in it", async () => {
  const { me } = await wearing("controller");
  const grip = gripOn(me, "tool");
  me.stance.shift(subtract(add(grip, [0, 0, 1.5]), feetOf(me)));
  me.set("right", { pose: rayFrom(restOf("right").position, toLocal(me.stance.pose, grip)) });
  me.set("right", { down: ["grip"] }, 1_200);
  me.open("right");
  expect(distance(me.holding("right").grips[0], toWorld(me.stance.pose, me.right.pose.position))).toBeLessThan(0.05);
});

test("why things were dropped is still there to read when the headset is put on again", async () => {
  const { me } = await wearing("controller");
  pickUp(me, "left", "joiner-stack");
  me.visibilityState = "hidden";
  me.peer.setAway(true);
  me.set("left", { down: [] }, 25_000);
  me.visibilityState = "visible";
  me.peer.setAway(false);
  me.wait(1_000);
  expect(me.frame.status.message.text).toBe("You let go of the joiner while you were away");
  expect(me.frame.status.hint).not.toMatch(/open/i);
});

describe("comfort", () => {
  test("seated follows the real height of someone who stands up", async () => {
    const { me } = await wearing("controller");
    me.head = { ...IDENTITY, position: [0, 1.15, 0] };
    me.settings.set({ seated: true });
    me.wait();
    me.head = { ...IDENTITY, position: [0, 1.7, 0] };
    me.wait(1_500);
    expect(me.peer.body.head.position[1]).toBeCloseTo(1.6);
  });

  test.each(["hand", "controller"])("with the grip as a toggle, a %s holds until the next squeeze", async (source) => {
    const { me } = await wearing(source, { gripToggles: true });
    pickUp(me, "left", "joiner-stack");
    me.open("left");
    expect(me.holding("left").kind).toBe("joiner");
    me.close("left");
    me.open("left");
    expect(me.holding("left")).toBeUndefined();
  });

  test.each([
    ["controller", "teleport"],
    ["controller", "smooth"],
    ["hand", "teleport"],
    ["hand", "smooth"],
  ])("a %s carries a beam with a partner by %s movement", async (source, movement) => {
    const { me, other } = await wearing(source, { movement });
    const id = pickUp(me, "left", "beam-stack");
    joinCarry(me, other);
    const [start, notices] = [positionOf(other, id), [noticesOf(me.peer), noticesOf(other)]];
    const pace = watchPace(me, id);
    let hasSlid = false;
    me.set("right", { shape: "pinch" });
    me.set("right", { pose: { ...IDENTITY, position: add(me.right.pose.position, [0.15, 0, 0]) } });
    me.left.stick = [1, 0];
    for (let frame = 0; frame < 240; frame++) {
      me.wait(FRAME_MS);
      hasSlid ||= me.headset.legs.hasSlid;
    }
    expect(positionOf(other, id)[0] - start[0]).toBeGreaterThan(3);
    expect(notices.flat()).toEqual([]);
    expect(pace.metres).toBeLessThan(2);
    expect(hasSlid).toBe(movement === "smooth");
  });

  test("a teleport with a heavy part is a short hop, which keeps both grips", async () => {
    const { me, other } = await wearing("controller");
    pickUp(me, "left", "beam-stack");
    joinCarry(me, other);
    const start = feetOf(me);
    me.set("right", { stick: [0, -1] });
    me.set("right", { stick: [0, 0] }, 1500);
    expect(distance(feetOf(me), start)).toBeCloseTo(0.5);
    expect(me.holding("left").holders).toHaveLength(2);
  });

  test("with the left as the main hand, its stick turns, smoothly if so chosen, and the right walks", async () => {
    const { me } = await wearing("controller", { mainHand: "left", turning: "smooth", movement: "smooth" });
    const start = feetOf(me);
    me.set("left", { stick: [-0.5, 0] }, 1000);
    me.set("left", { stick: [0, 0] });
    expect(me.stance.heading).toBeCloseTo(0.8, 1);
    expect(distance(feetOf(me), start)).toBeLessThan(0.01);
    me.set("right", { stick: [0, -1] }, 1000);
    expect(distance(feetOf(me), start)).toBeCloseTo(2.2, 0);
    expect(me.cues.hintFor({ action: "bear" }, me.frame.situation).text).toMatch(/right stick/);
  });

  test("seated, the eyes are at standing height, and a hand reaches from the ground to above any roof", async () => {
    const { me } = await wearing("controller");
    me.head = { ...IDENTITY, position: [0, 1.15, 0] };
    me.settings.set({ seated: true });
    me.set("left", { pose: { ...IDENTITY, position: [-0.3, 0.55, -0.2] } });
    expect(me.peer.body.head.position[1]).toBeCloseTo(1.6);
    me.set("left", { down: ["upper"] }, 2000);
    expect(me.peer.body.left.position[1]).toBeLessThan(0.15);
    me.set("left", { down: [] });
    me.set("right", { down: ["upper"] }, 5000);
    expect(me.peer.body.head.position[1]).toBeCloseTo(4.1);
  });

  test("a stick's click never opens the microphone, and with push to talk sends only while held", async () => {
    const { me } = await wearing("controller", { pushToTalk: true });
    for (const down of [["stick"], []]) me.set("right", { down });
    expect(me.voices.microphone).toBe("off");
    me.press("Mic: off");
    me.set("right", { down: ["stick"] });
    expect(me.voices).toMatchObject({ microphone: "on", isPushing: true });
    me.set("right", { source: undefined });
    expect(me.voices).toMatchObject({ microphone: "on", isPushing: false });
  });
});

describe.each([
  ["a controller", "controller"],
  ["a hand", "hand"],
  ["gaze", undefined],
])("the menu, by %s", (_name, source) => {
  test("changes a choice, a toggle and a level, types a line, and pages to a button that closes it", async () => {
    const { me } = await wearing(source);
    const got = { level: 1, lines: [], pressed: 0 };
    const plots = Array.from({ length: 9 }, () => ({ type: "plot", label: "Loss", values: [0, 1], reading: "1%" }));
    const items = () => [
      { type: "level", label: "Volume", value: got.level, set: (level) => Object.assign(got, { level }) },
      { type: "text", label: "Message", send: (text) => got.lines.push(text) > 0 },
      ...plots,
      { type: "button", label: "Last", closes: true, press: () => got.pressed++ },
    ];
    me.menu.add("Chat", () => [{ items: items() }]);
    const start = feetOf(me);
    for (const text of ["Menu", "Comfort"]) me.press(text);
    me.press("Smooth", { beside: "Turning" });
    me.press("Off", { beside: "Keep hold until the next squeeze" });
    expect(me.settings.values).toMatchObject({ movement: "teleport", turning: "smooth", gripToggles: true });
    me.press("Chat");
    me.press("100%", { across: 0.25 });
    for (const text of ["Type…", "H", "o", "Delete", "i", "Space", "2", "Send", "More", "Last"]) me.press(text);
    expect(got).toEqual({ level: 0.25, lines: ["Hi 2"], pressed: 1 });
    expect(me.boards.menu).toBeUndefined();
    expect(feetOf(me)).toEqual(start);
  });
});

describe("gaze and pinch", () => {
  function fetch(me, hand, kind) {
    me.lookAndPinch(gripOn(me, kind));
    me.until(() => me.holding(hand));
  }

  test.each(["teleport", "smooth"])("with no hands, it places, carries and fastens, by %s", async (movement) => {
    const { me, other } = await wearing(undefined, { movement });
    fetch(me, "left", "foot-stack");
    me.lookAndPinch(placeOf(other, "foot-1").pose.position);
    me.until(() => placeOf(other, "foot-1").state === "done");

    fetch(me, "left", "post-stack");
    joinCarry(me, other, [0, 1, 0]);
    const post = () => placeOf(me.peer, "post-1");
    me.lookAndPinch(toWorld(post().pose, [-0.95, 0, 0]));
    me.until(() => post().state === "seated");
    other.on("frame", () => put(other, "left", toWorld(post().pose, [0.95, 0, 0])));
    me.press("Let go: post");

    const workUntil = (next) => {
      me.lookAndPinch(post().points[0].pose.position);
      me.until(() => post().points[0].next === next);
    };
    fetch(me, "right", "tool");
    workUntil("insert");
    fetch(me, "left", "screw-stack");
    workUntil("drive");
    me.press("Attachment");
    workUntil("done");

    expect(me.stance.heading).toBe(0);
  });

  test("it goes to the ground that is looked at, or marks it", async () => {
    const { me, other } = await wearing(undefined);
    const spot = add(feetOf(me), [3, 0, 1]);
    me.lookAndPinch(spot);
    expect(distance(feetOf(me), spot)).toBeLessThan(0.01);
    me.press("Mark a spot");
    me.lookAndPinch(add(spot, [2, 0, 0]));
    me.wait(300);
    expect(distance(other.view().marks[0].position, add(spot, [2, 0, 0]))).toBeLessThan(0.05);
    expect(distance(feetOf(me), spot)).toBeLessThan(0.01);
  });

  test("with hands too, it goes to things and uses the menu, and a pinch that takes moves nobody", async () => {
    const { me } = await wearing("hand");
    const grip = gripOn(me, "tool");
    me.lookAndPinch(grip);
    const feet = feetOf(me);
    expect(distance(feet, flat(grip))).toBeLessThan(0.6);
    me.reach("right", grip);
    me.right.shape = "pinch";
    me.lookAndPinch(add(feet, [3, 0, 0]));
    me.open("right");
    expect(me.holding("right").kind).toBe("tool");
    expect(feetOf(me)).toEqual(feet);

    me.press("Menu", { byGaze: true });
    expect(me.menu.page).toBe("Room");
  });
});
