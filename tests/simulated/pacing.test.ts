import { mean } from "simple-statistics";
import { describe, expect, test } from "vitest";
import { openSimulation } from "../../lab/simulate.ts";
import { seededRandom } from "../../modules/emulation/random.ts";
import { add, distance, UNTURNED } from "../../peer/math.ts";
import { Pacer } from "../../peer/pose/pacer.ts";
import { DEFAULT_TUNING, traffic } from "../../peer/pose/traffic.ts";
import { atTheCube } from "../support/forces.ts";
import {
  avatarOf,
  entityOf,
  holdersOf,
  liftBeam,
  linkTo,
  put,
  roomOf,
  sweep,
  take,
  until,
  watch,
} from "../support/moves.ts";

const standAt = (peer, x, z = 20) =>
  peer.track({
    head: { position: [x, 1.6, z], orientation: UNTURNED },
    right: { position: [x, 1, z], orientation: UNTURNED },
  });

/** Circles the right hand about where it is, which no prediction can follow for long. */
function wave(room, peer, ms, eachFrame = () => {}) {
  const centre = peer.body.right.position;
  watch(room, ms, (elapsed) => {
    put(peer, "right", add(centre, [0.2 * Math.sin(elapsed / 150), 0.2 * Math.cos(elapsed / 150) - 0.2, 0]));
    eachFrame();
  });
}

function sentDuring(room, peer, action) {
  const before = room.trafficByKind(peer).datagrams.count;
  action();
  return room.trafficByKind(peer).datagrams.count - before;
}

describe("dead reckoning", () => {
  test("sends a heartbeat at rest, more for a steady walk, and most for a wave", async () => {
    const { room, a } = await roomOf(2);
    a.track(a.body);
    room.advance(1_000);
    const atRest = sentDuring(room, a, () => watch(room, 4_000, () => a.track(a.body)));
    const steady = sentDuring(room, a, () =>
      sweep(room, [[a, "right", add(a.body.right.position, [0.2, 0, 0])]], 4_000),
    );
    const waving = sentDuring(room, a, () => wave(room, a, 4_000));
    expect(atRest).toBeLessThanOrEqual(16);
    expect(steady).toBeGreaterThan(atRest);
    expect(waving).toBeGreaterThan(2.5 * steady);
  });

  test("a tracker's noise is not motion", async () => {
    const { room, a } = await roomOf(2);
    const random = seededRandom("noise");
    const centre = [0.0005, 1.0005, 0.0005];
    const tremble = () =>
      put(
        a,
        "right",
        centre.map((metres) => metres + (random() - 0.5) * 0.001),
      );
    watch(room, 1_000, tremble);
    expect(sentDuring(room, a, () => watch(room, 4_000, tremble))).toBeLessThanOrEqual(16);
  });

  test("the sample that ends a motion is repeated until it gets through", async () => {
    const { room, a, b } = await roomOf(2, { network: { delayMs: 20 } });
    wave(room, a, 1_000);
    room.setOneWay(a, b, "down");
    room.advance(320);
    room.setOneWay(a, b, { delayMs: 20 });
    const sent = room.traffic(a).datagrams.count;
    expect(until(room, () => room.traffic(a).datagrams.count > sent)).toBeLessThan(80);
    room.advance(300);
    expect(distance(avatarOf(b, a).right.position, a.body.right.position)).toBeLessThan(0.001);
    expect(sentDuring(room, a, () => room.advance(1_000))).toBeLessThanOrEqual(4);
  });

  test("a jump in the middle of a motion is a cut for that hand alone", async () => {
    const { room, a, b } = await roomOf(2);
    put(a, "right", [0, 1, 0]);
    watch(room, 500, () => a.track(a.body));
    put(a, "right", [0.15, 1, 0]);
    watch(room, 500, () => {
      a.track(a.body);
      expect([0, 0.15]).toContain(avatarOf(b, a).right.position[0]);
    });
  });

  test("a sender with ten frames a second is not taken to stop between them", async () => {
    const { room, a, b } = await roomOf(2);
    let shown = 0;
    for (let step = 0; step < 40; step++) {
      put(a, "right", [step / 10, 1, 0]);
      watch(room, 96, () => {
        const [x] = avatarOf(b, a).right.position;
        if (step > 15) expect(x).toBeGreaterThan(shown);
        shown = x;
      });
    }
  });
});

describe("priority by distance", () => {
  test("nearer regions are sent more, and nobody is culled", async () => {
    const {
      room,
      peers: [a, ...others],
    } = await roomOf(4);
    for (const [index, x] of [0, 3, 10, 300].entries()) standAt([a, ...others][index], x);
    room.advance(1_000);
    const heights = new Set();
    wave(room, a, 6_000, () => heights.add(avatarOf(others[2], a).right.position[1].toFixed(1)));
    const [near, middle, far] = others.map((peer) => linkTo(a, peer));
    expect([near.poses, middle.poses, far.poses]).toEqual(["near", "middle", "far"]);
    expect(near.sentBytesPerSecond).toBeGreaterThan(3 * middle.sentBytesPerSecond);
    expect(middle.sentBytesPerSecond).toBeGreaterThan(1.5 * far.sentBytesPerSecond);
    expect(heights.size).toBeGreaterThan(3);
  });

  test("dithering on a border changes nothing, and anyone within 3 m is near", async () => {
    const { room, a, b } = await roomOf(2);
    const seenAt = (ax, bx) => {
      standAt(a, ax);
      standAt(b, bx);
      room.advance(400);
      return linkTo(a, b).poses;
    };
    expect([4, 5.8, 6.2, 5.8, 6.4, 6.6, 5.8, 6.2, 5.4].map((x) => seenAt(0, x))).toEqual([
      ...Array(5).fill("near"),
      ...Array(3).fill("middle"),
      "near",
    ]);
    seenAt(0, 8);
    expect(seenAt(2.49, 5.48)).toBe("near");
  });

  test("a script that only watches, and has never said where it is, gets the full rate", async () => {
    const { room, a, b } = await roomOf(2);
    standAt(a, 100);
    room.advance(1_000);
    expect(linkTo(a, b).poses).toBe("near");
    standAt(b, 0);
    room.advance(1_000);
    expect(linkTo(a, b).poses).toBe("far");
  });

  test("focus and nimbus raise it", async () => {
    const { room, a, b, c } = await roomOf(3);
    for (const [index, peer] of [a, b, c].entries()) standAt(peer, 30 * index);
    b.setAura({ focus: 40 });
    room.advance(1_000);
    expect([linkTo(a, b).poses, linkTo(b, a).poses, linkTo(a, c).poses]).toEqual(["near", "far", "far"]);
    a.setAura({ nimbus: 70 });
    expect(linkTo(a, c).poses).toBe("near");
    expect(() => a.setAura({ focus: -1 })).toThrow("distances");
  });

  test("those who share an object, or are about to, get the full rate at any distance", async () => {
    const { room, a, b } = await roomOf(2);
    const beam = take(a, "left", "beam-stack");
    standAt(b, 100);
    room.advance(1_000);
    expect(linkTo(a, b).poses).toBe("far");
    const end = entityOf(b, beam).grips[1];
    put(b, "right", add(end, [0, 0.65, 0]));
    sweep(room, [[b, "right", end]], 900);
    expect([linkTo(a, b).poses, linkTo(b, a).poses]).toEqual(["partner", "partner"]);
    b.grab("right");
    room.advance(5_000);
    expect([linkTo(a, b).poses, linkTo(b, a).poses]).toEqual(["partner", "partner"]);
  });
});

describe("reflection", () => {
  test("reports each link's round trip, jitter, loss and rate", async () => {
    const { room, a, b } = await roomOf(2, { network: { delayMs: 60, jitterMs: 9, loss: 0.1 } });
    wave(room, b, 10_000);
    const before = room.traffic(b).datagrams;
    wave(room, b, 5_000);
    const { count, bytes } = room.traffic(b).datagrams;
    const wirePerSecond = (bytes - before.bytes + 94 * (count - before.count)) / 5;
    const link = linkTo(a, b);
    expect(Math.abs(link.roundTripMs - 120)).toBeLessThan(6);
    // Two draws from ±9 differ by 6 on average.
    expect(Math.abs(link.jitterMs - 6)).toBeLessThan(2);
    expect(Math.abs(link.loss - 0.1)).toBeLessThan(0.05);
    expect(linkTo(b, a).sentBytesPerSecond / wirePerSecond).toBeCloseTo(1, 1);
    expect(link.receivedBytesPerSecond / wirePerSecond).toBeLessThan(1);
  });

  /** Returns the co-carrier's mean error, which varies by a quarter from seed to seed. */
  async function carryOnNarrowUplink(seed) {
    const room = await openSimulation({ scene: "archway", network: "transatlantic", seed });
    // Unshed, the partner and ten watchers would take up to 190 kbit/s.
    const [a, partner] = [room.join({ uplinkKbps: 130 }), room.join()];
    const watchers = Array.from({ length: 10 }, () => room.join());
    for (const watcher of watchers) standAt(watcher, 9, 5);
    room.advance(6_000);
    liftBeam(room, a, partner);
    a.track({ ...a.body, head: { position: [0, 1.6, 5], orientation: UNTURNED } });
    wave(room, a, 8_000);

    const [errors, toPartner, toWatchers] = [[], [], []];
    wave(room, a, 20_000, () => {
      for (const link of a.status().links)
        (link.peer === partner.id ? toPartner : toWatchers).push(link.sentBytesPerSecond);
      errors.push(distance(avatarOf(partner, a).right.position, a.body.right.position));
    });
    expect(mean(toWatchers) / traffic.middle.bytesPerSecond).toBeLessThan(0.6);
    expect(mean(toPartner) / traffic.partner.bytesPerSecond).toBeGreaterThan(0.7);
    take(a, "right", "tool");
    expect(until(room, () => holdersOf(partner, "tool").length === 1)).toBeLessThan(150);
    return mean(errors);
  }

  test("on a narrow uplink far poses are shed first, and events and the co-carrier stay on time", {
    tags: ["long"],
  }, async () => {
    // The hand moves at 1.3 m/s, so the queue's 400 ms would put it most of its circle away.
    expect(mean(await Promise.all([1, 2, 3].map(carryOnNarrowUplink)))).toBeLessThan(0.06);
  });

  test("a route that is merely slower is not mistaken for a narrow one", async () => {
    const { room, a, b } = await roomOf(2, { network: "lan" });
    wave(room, a, 2_000);
    room.setLink(a, b, "poor");
    wave(room, a, 20_000, () => expect(linkTo(a, b).isShedding).toBe(false));
  });
});

describe("predicted ownership", () => {
  test("a hand closing in on a grip is shown to others, until it takes it or turns away", async () => {
    const { room, a, b } = await roomOf(2);
    const [grip] = entityOf(a, "tool").grips;
    put(a, "right", add(grip, [0, 0.6, 0]));
    room.advance(1_000);
    expect(b.view().reaches).toEqual([]);
    sweep(room, [[a, "right", add(grip, [0, 0.35, 0])]], 400);
    expect(b.view().reaches).toEqual([{ peer: a.id, hand: "right", entity: "tool", grip: 0 }]);
    sweep(room, [[a, "right", add(grip, [0, 0.6, 0])]], 400);
    expect(b.view().reaches).toEqual([]);
    sweep(room, [[a, "right", grip]], 600);
    a.grab("right");
    until(room, () => holdersOf(b, "tool").length > 0);
    expect(b.view().reaches).toEqual([]);
  });

  test("it decides nothing (O2)", async () => {
    const { room, a, b } = await roomOf(2);
    const [grip] = entityOf(a, "tool").grips;
    put(a, "right", add(grip, [0, 0.6, 0]));
    sweep(room, [[a, "right", add(grip, [0, 0.1, 0])]], 600);
    expect(b.view().reaches).toHaveLength(1);
    take(b, "right", "tool");
    room.advance(500);
    expect(holdersOf(a, "tool")).toEqual([b.id]);
  });
});

describe("a peer's own traffic table", () => {
  test("sets how often its inputs to a simulation are repeated", async () => {
    const sentEvery = async (intervalMs) => {
      const { room, a } = await atTheCube({}, () => ({ inputIntervals: { newMs: 4, againMs: intervalMs } }));
      return sentDuring(room, a, () => room.advance(960));
    };
    expect([await sentEvery(30), await sentEvery(90)]).toEqual([30, 10]);
  });

  test("sets which poses are shed first", () => {
    const near = { ...traffic.near, priority: traffic.far.priority };
    const far = { ...traffic.far, priority: traffic.near.priority };
    const pacer = new Pacer({ ...DEFAULT_TUNING, traffic: { ...traffic, near, far } });
    pacer.heed({ queueMs: 100, jitterMs: 0, lossPercent: 0 });
    expect([pacer.shareOf("near"), pacer.shareOf("far")]).toEqual([0.25, 1]);
  });
});
