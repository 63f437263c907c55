import { expect, test } from "vitest";
import { fieldOfView } from "../../app/flat/lens.ts";
import { Walker } from "../../app/input/screen/walker.ts";
import { FRAME_MS } from "../../peer/host.ts";
import { distance, dot, FORWARD, normalise, rotate, subtract } from "../../peer/math.ts";
import { build, entityOf, placeOf, put, roomOf, take } from "../support/moves.ts";
import { sitAtAScreen } from "../support/screen.ts";

async function atAScreen() {
  const { room, peers } = await roomOf(2);
  const [peer, friend] = peers;
  return { room, peer, friend, ...sitAtAScreen(room, peer) };
}

test("a friend sees the main hand point at what the cursor is on, or the other while that is full", async () => {
  const { peer, friend, input, play, aimAt, click } = await atAScreen();
  const spot = [-1, 0, -4];
  const seen = () => friend.view().avatars[0];
  function expectPointing(hand) {
    aimAt(spot);
    input.hold("point", true);
    play(1_500);
    const { position, orientation } = seen()[hand];
    expect(seen().pointing).toBe(hand);
    expect(dot(rotate(FORWARD, orientation), normalise(subtract(spot, position)))).toBeGreaterThan(0.995);
    input.hold("point", false);
    play(1_000);
    expect(seen().pointing).toBeUndefined();
  }
  expectPointing("right");
  click(entityOf(peer, "tool").grips[0]);
  expectPointing("left");
});

test("a mark lands on the stack in front of the ground, and the sky is refused", async () => {
  const { friend, input, messages, play, aimAt } = await atAScreen();
  aimAt([1.5, 0.8, 1.8]);
  input.give("mark");
  play(1_000);
  expect(distance(friend.view().marks[0].position, [1.5, 0.8, 1.8])).toBeLessThan(0.2);
  input.give("mark", { x: 0, y: 1 });
  play(FRAME_MS);
  expect(messages.current.text).toContain("on the ground nearby");
});

test("with the tool in reverse, a click takes a screw out", async () => {
  const { room, peer, friend, device, play, aimAt, click } = await atAScreen();
  build(room, friend, peer, ["foot-1", "post-1"]);
  peer.isReversed = true;
  const { position } = placeOf(peer, "post-1").points[0].pose;
  aimAt(position);
  play(500);
  expect(device.aim.label).toBe("Take the screw out");
  click(position);
  expect(friend.view().fasteners).toEqual([]);
});

test("a left-hander gets the tool in the left hand, and a touch screen is told of no keys", async () => {
  const { peer, settings, input, messages, play, aimAt, click } = await atAScreen();
  settings.set({ mainHand: "left" });
  input.byTouch = true;
  click(entityOf(peer, "tool").grips[0]);
  click(entityOf(peer, "screw-stack").grips[0]);
  expect(["tool", "screw"].map((kind) => entityOf(peer, kind).holders[0].hand)).toEqual(["left", "right"]);
  aimAt(entityOf(peer, "nail-stack").grips[0]);
  input.give("act");
  play(FRAME_MS);
  expect(messages.current.text).toBe("Both hands are full: tap “Let go”, below");
});

test("with less motion asked for, a walk to a part does not turn the view", async () => {
  const { peer, device, stance, click } = await atAScreen();
  device.reducesMotion = true;
  click(entityOf(peer, "foot-stack").grips[0]);
  expect(entityOf(peer, "foot").holders).toHaveLength(1);
  expect(stance.heading).toBe(0);
});

test("a hand goes on from where another device left it", async () => {
  const { peer, stance, play } = await atAScreen();
  take(peer, "right", "tool");
  put(peer, "right", [3, 2, 1]);
  stance.spot = [3, 0, 1.5];
  play(FRAME_MS);
  expect(distance(peer.body.right.position, [3, 2, 1])).toBeLessThan(0.1);
});

test("phones either way up see between 55° and 100° across", () => {
  for (const aspect of [390 / 844, 844 / 390]) {
    const across = (Math.atan(Math.tan((fieldOfView(aspect) * Math.PI) / 360) * aspect) * 360) / Math.PI;
    expect(Math.round(across)).toBeGreaterThanOrEqual(55);
    expect(Math.round(across)).toBeLessThanOrEqual(100);
  }
});

test.each([30, 60, 72, 144])("at a steady %i frames a second, a walk round a stack never turns back", async (rate) => {
  const { peer, stance } = await atAScreen();
  const walker = new Walker(stance, peer.obstacles);
  const [outline, speed] = [placeOf(peer, "foot-1").pose.position, 2.6];
  for (let x = -1.2; x < -0.3; x += 0.07) {
    stance.spot = [x, 0, 3.6];
    let frames = 0;
    while (frames < 5 * rate && walker.approach(outline, speed, 1 / rate)) frames++;
    expect((frames / rate) * speed).toBeLessThan(4);
    expect(walker.canReach(outline)).toBe(true);
  }
});
