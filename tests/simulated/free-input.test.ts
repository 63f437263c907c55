import { expect, test } from "vitest";
import { nextStep } from "../../app/guide/next-step.ts";
import { situationOf } from "../../app/guide/situation.ts";
import { add, distance, dot, rotate, subtract, toLocal, toWorld, UP } from "../../peer/math.ts";
import { entityOf, positionOf, roomOf, take } from "../support/moves.ts";
import { sitAtAScreen } from "../support/screen.ts";
import { restOf, Wearer } from "../support/wearer.ts";
import { cross, DOWN, joinsOf, lay, nail } from "../support/yard.ts";

async function yard() {
  const { room, peers } = await roomOf(2, { scene: "yard", network: "lan" });
  return { room, peer: peers[0], friend: peers[1] };
}

const gripOn = (peer, kind) => entityOf(peer, kind).grips[0];
const heldBy = (peer, kind) => peer.view().entities.find((each) => each.kind === kind && each.holders.length > 0).id;
const axisOf = (peer, id, axis) => rotate(axis, entityOf(peer, id).pose.orientation);

/** As `sitAtAScreen`, but they turn to face what they click. */
function sitDown(room, peer, byTouch) {
  const screen = sitAtAScreen(room, peer);
  screen.input.byTouch = byTouch;
  const face = (spot) => {
    const [x, , z] = subtract(spot, screen.stance.spot);
    screen.stance.heading = Math.atan2(-x, -z);
    screen.play(50);
  };
  const labelAt = (spot) => {
    face(spot);
    screen.aimAt(spot);
    screen.play(50);
    return screen.device.aim?.label;
  };
  const click = (spot) => {
    face(spot);
    screen.click(spot);
  };
  const press = (command) => {
    screen.input.give(command);
    screen.play(1_000);
  };
  return { ...screen, labelAt, click, press };
}

test.each([false, true])(
  "on a screen (by touch: %s), one person lays a plank on another and nails it",
  async (byTouch) => {
    const { room, peer, friend } = await yard();
    const lower = lay(room, friend, "plank", [0, 0.03, 1]);
    const { click, press, labelAt, messages } = sitDown(room, peer, byTouch);
    const step = () => nextStep(situationOf(peer));
    expect(step().text).toContain("Build what you like");
    click(gripOn(peer, "batten-stack"));
    const upper = heldBy(peer, "batten");
    expect(step().action).toBe("lay");
    press("turn-part");
    expect(messages.current?.text).toContain("first hold it against other wood");
    if (!byTouch) expect(labelAt([0.35, 0.04, 1])).toBe("Hold it here");
    click([0.35, 0.04, 1]);
    expect(distance(positionOf(friend, upper), [0.35, 0.068, 1])).toBeLessThan(0.01);
    expect(Math.abs(dot(axisOf(friend, upper, UP), UP))).toBeGreaterThan(0.999);
    expect(Math.abs(axisOf(friend, upper, [1, 0, 0])[2])).toBeGreaterThan(0.999);
    press("turn-part");
    expect(Math.abs(axisOf(friend, upper, [1, 0, 0])[2])).toBeCloseTo(Math.SQRT1_2, 2);
    press("release-left");

    click(gripOn(peer, "nail-stack"));
    expect(step().action).toBe("pin");
    // Where two parts cross is just where the upper has its middle grip.
    const spot = add(positionOf(peer, upper), [0, 0.025, 0]);
    if (!byTouch) expect(labelAt(spot)).toBe("Put the nail in here");
    click(spot);
    expect(step().text).toBe("Pick up the tool, to drive the nail.");
    click(gripOn(peer, "tool"));
    press("change-attachment");
    press("change-attachment");
    expect(step().text).toBe("Now drive the nail, at the ring.");
    click(spot);
    expect(joinsOf(friend)).toMatchObject([{ part: upper, onto: lower }]);
    peer.isReversed = true;
    click(spot);
    expect(friend.view().fasteners).toEqual([]);
  },
);

test("at a desk, a person drills anywhere and screws there", async () => {
  const { room, peer, friend } = await yard();
  const [lower, upper] = cross(room, friend);
  const { click, press, labelAt } = sitDown(room, peer, false);
  const spot = [0.08, 0.08, 0.08];
  click(gripOn(peer, "tool"));
  expect(labelAt(spot)).toBe("Drill here");
  click(spot);
  expect(distance(friend.view().holes[0].pose.position, spot)).toBeLessThan(0.01);
  click(gripOn(peer, "screw-stack"));
  click(spot);
  press("change-attachment");
  click(spot);
  expect(joinsOf(friend)).toMatchObject([{ part: upper, onto: lower }]);
});

test("the guide sends a person to a tool that lies free, before one that is held", async () => {
  const { room, peer, friend } = await yard();
  const tools = () => peer.view().entities.filter(({ kind }) => kind === "tool");
  take(friend, "right", tools()[0].id);
  take(peer, "left", "screw-stack");
  room.advance(500);
  const free = tools().find(({ holders }) => holders.length === 0);
  expect(nextStep(situationOf(peer))).toMatchObject({ text: expect.stringMatching(/^Pick up/), target: free.grips[0] });
});

test("at a desk, a person holds a plank against a post while a friend nails it", async () => {
  const { room, peer, friend } = await yard();
  const { click, play } = sitDown(room, peer, false);
  click(gripOn(peer, "plank-stack"));
  const plank = heldBy(peer, "plank");
  click([0.6, 1.2, -2.52]);
  play(2_000);
  nail(room, friend, [0.6, 1.2, -2.477], [0, 0, 0, 1]);
  play(500);
  expect(entityOf(peer, plank)).toMatchObject({ fixed: true, holders: [] });
  expect(distance(positionOf(peer, plank), [0.6, 1.2, -2.497])).toBeLessThan(0.01);
});

test.each(["controller", "hand"])("in a headset, with a %s, a person drills and nails", async (source) => {
  const { room, peer, friend } = await yard();
  const [lower, upper] = cross(room, friend);
  const me = new Wearer(room, peer, source);
  const pickUp = (hand, kind) => {
    me.reach(hand, gripOn(peer, kind));
    me.close(hand);
    me.set(hand, { pose: restOf(hand) }, 800);
  };
  const bring = (hand, tip, spot) => {
    me.set(hand, { pose: { ...restOf(hand), orientation: DOWN } }, 500);
    const way = subtract(toLocal(me.stance.pose, spot), toLocal(me.stance.pose, toWorld(me.holding(hand).pose, tip)));
    me.set(hand, { pose: { position: add(restOf(hand).position, way), orientation: DOWN } }, 1_000);
  };
  const fire = (hand) => {
    me.set(hand, { shape: "open", down: ["grip"] });
    me.set(hand, { shape: "pinch", down: ["grip", "trigger"] }, 200);
  };
  const { tip } = peer.scene.kinds.get("tool").tool;
  pickUp("right", "tool");
  bring("right", tip, [0, 0.08, 0.5]);
  fire("right");
  expect(peer.view().holes).toMatchObject([{ part: upper }]);

  pickUp("left", "nail-stack");
  bring("left", [0, 0, -0.045], [0, 0.08, 0]);
  if (source === "controller") fire("left");
  for (let change = 0; change < 2; change++) peer.changeAttachment("right");
  bring("right", tip, [0, 0.08, 0]);
  fire("right");
  expect(joinsOf(friend)).toMatchObject([{ part: upper, onto: lower }]);
});

test("by gaze, a person holds a part against another and turns it", async () => {
  const { room, peer, friend } = await yard();
  lay(room, friend, "plank", [0, 0.03, 1]);
  const me = new Wearer(room, peer, undefined);
  me.lookAndPinch(gripOn(peer, "batten-stack"));
  me.until(() => me.holding("left"));
  me.wait(500);
  me.lookAndPinch([0.35, 0.04, 1]);
  const { id } = me.holding("left");
  me.until(() => distance(positionOf(friend, id), [0.35, 0.068, 1]) < 0.01);
  me.press("Turn it");
  me.wait(1_000);
  expect(Math.abs(axisOf(friend, id, [1, 0, 0])[2])).toBeCloseTo(Math.SQRT1_2, 2);
});
