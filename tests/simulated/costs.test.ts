import { describe, expect, test } from "vitest";
import { createPeer } from "../../assembly/peer.ts";
import { openSimulation } from "../../lab/simulate.ts";
import { seededRandom } from "../../modules/emulation/random.ts";
import { limits } from "../../peer/limits.ts";
import { distance, UNTURNED } from "../../peer/math.ts";
import { CapacityMeter } from "../../peer/session/capacity.ts";
import { wantedLinks } from "../../peer/session/link-choice.ts";
import { largeRoomFile } from "../support/large-room.ts";
import {
  avatarOf,
  expectAgreement,
  holdersOf,
  linkTo,
  positionOf,
  put,
  roomOf,
  take,
  watch,
} from "../support/moves.ts";
import { lay } from "../support/yard.ts";

const wave = (ms) => [0.3 * Math.sin(ms / 250), 1.2 + 0.2 * Math.sin(ms / 170), 0];

/** Virtual time stands still while code runs, so this peer's clock runs ahead while it handles a datagram. */
const withSlowProcessor =
  (ms) =>
  ({ host, transport, ...options }) => {
    let readings = Number.NaN;
    const now = () => host.now() + (readings++ > 0 ? ms : 0);
    const open = transport.open.bind(transport);
    transport.open = (id, doc, events) => {
      const datagram = (...arrival) => {
        readings = 0;
        events.datagram(...arrival);
        readings = Number.NaN;
      };
      open(id, doc, { ...events, datagram });
    };
    return createPeer({ ...options, host: { ...host, now }, transport });
  };

describe("a receiver that can take few messages", () => {
  async function waving(budget, network) {
    const room = await openSimulation({ scene: "archway", network });
    const [a, b] = [room.join(), room.join()];
    const slow = room.join({ budget });
    const move = (ms) => watch(room, ms, () => [a, b].map((peer) => put(peer, "left", wave(room.now))));
    move(3_000);
    return { room, a, b, slow, move };
  }

  test.each([25, 60])("is sent fewer than its %i a second, and hears of a grab promptly", async (messagesPerSecond) => {
    const { room, a, b, slow, move } = await waving({ messagesPerSecond, queue: 32 }, { delayMs: 20, jitterMs: 2 });
    const errorOn = (viewer) => distance(avatarOf(viewer, a).left.position, a.body.left.position);
    const rateTo = (viewer) => viewer.status().links.find(({ peer }) => peer === a.id).receivedBytesPerSecond;
    move(2_000);
    expect(rateTo(slow)).toBeLessThan(0.6 * rateTo(b));
    expect(errorOn(slow)).toBeLessThan(0.2);
    take(a, "right", "tool");
    room.until(() => holdersOf(slow, "tool").length > 0, 40 + 4_000 / messagesPerSecond);
  });

  test.each(["lan", "transatlantic", "poor"])("is not mistaken for one on %s", async (network) => {
    const { a, slow, move } = await waving(undefined, network);
    move(2_000);
    expect(slow.status().links.find(({ peer }) => peer === a.id).receivedBytesPerSecond).toBeGreaterThan(4_000);
  });

  test("is sent fewer when each takes its processor 3 ms, and still shows the hands", async () => {
    const room = await openSimulation({ scene: "archway", network: "transatlantic" });
    const senders = Array.from({ length: 4 }, () => room.join());
    const [quick, slow] = [room.join(), room.join({ create: withSlowProcessor(3) })];
    watch(room, 5_000, () => senders.map((peer) => put(peer, "left", wave(room.now))));
    const [a] = senders;
    expect(linkTo(a, slow).sentBytesPerSecond).toBeLessThan(0.5 * linkTo(a, quick).sentBytesPerSecond);
    expect(distance(avatarOf(slow, a).left.position, a.body.left.position)).toBeLessThan(0.15);
  });

  test("notices when its queue has gone", () => {
    const meter = new CapacityMeter();
    for (let count = 0; count < 10; count++) meter.noteArrival(20 * count, 10 * count);
    expect(meter.queueServiceMs).toBe(20);
    for (const atMs of [1_000, 1_001, 1_002]) meter.noteArrival(atMs, 0);
    expect(meter.queueServiceMs).toBe(0);
  });
});

describe("state travels once", () => {
  const sentBy = (room, peers, what) => peers.reduce((sum, peer) => sum + room.traffic(peer).reliable[what], 0);

  test("a joiner gets the room from one peer, and sends none of it back", async () => {
    const saved = await largeRoomFile(50_000);
    const room = await openSimulation({ scene: "archway", network: "transatlantic" });
    const present = Array.from({ length: 4 }, () => room.join({ saved }));
    room.advance(2_000);
    const before = sentBy(room, present, "bytes");
    const joiner = room.join({ scene: null });
    room.advance(3_000);
    expect(joiner.digest()).toBe(present[0].digest());
    expect((sentBy(room, present, "bytes") - before) / saved.length).toBeLessThan(1.3);
    expect(sentBy(room, [joiner], "bytes") / saved.length).toBeLessThan(0.1);
  });

  test("a grab is one message to each peer, and so is its holder's crash", async () => {
    const { room, peers, a } = await roomOf(5, { network: "lan" });
    const before = sentBy(room, peers, "count");
    take(a, "right", "tool");
    room.advance(1_000);
    expect(sentBy(room, peers, "count") - before).toBe(4);
    room.crash(a);
    room.advance(6_000);
    expect(holdersOf(peers[1], "tool")).toEqual([]);
    expect(sentBy(room, peers, "count") - before).toBeLessThanOrEqual(8);
  });

  test("a record that is too large for a datagram still goes round a link that is down", async () => {
    const { room, peers, a, c } = await roomOf(3, { seed: 5 });
    room.setLink(a, c, "down");
    const newcomer = room.join({ saved: await largeRoomFile(1) });
    for (const peer of [a, c]) room.setLink(newcomer, peer, "down");
    expectAgreement(room, [...peers, newcomer]);
    expect(c.view().entities.length).toBeGreaterThan(60);
  });
});

test("a pile settles again only where it lost its support, and comes down when it must", async () => {
  const { room, a, b } = await roomOf(2, { scene: "yard" });
  const pile = [0, 1, 2, 3].flatMap((layer) =>
    (layer === 0 ? [-0.4, 0, 0.4] : [-0.4, 0.4]).map((along) =>
      layer % 2
        ? lay(room, a, "plank", [along, 0.035 + 0.04 * layer, 0], Math.PI / 2)
        : lay(room, a, "plank", [0, 0.035 + 0.04 * layer, along]),
    ),
  );
  const top = positionOf(b, pile.at(-1));
  const draw = (id) => {
    expect(take(a, "left", id, 1)).toBe(id);
    put(a, "left", [5, 0.3, 5 + pile.indexOf(id)]);
    room.advance(3_000);
  };
  let changes = 0;
  b.on("change", () => changes++);
  draw(pile[1]);
  expect([changes, positionOf(b, pile.at(-1))]).toEqual([2, top]);
  for (const id of [pile[0], pile[2]]) {
    a.release("left");
    draw(id);
  }
  expect(positionOf(b, pile.at(-1))[1]).toBeLessThan(top[1] - 0.02);
  expectAgreement(room, [a, b]);
});

test("track predicts as well at 1,000 Hz as at 120", async () => {
  const errorAt = async (hertz) => {
    const { room, a, b } = await roomOf(2);
    let [sum, count] = [0, 0];
    for (const endMs = room.now + 1_500; room.now < endMs; count++) {
      a.track({ head: { position: wave(room.now), orientation: UNTURNED } });
      room.advance(1000 / hertz);
      if (endMs - room.now < 1_000) sum += distance(avatarOf(b, a).head.position, wave(room.now));
    }
    return sum / count;
  };
  expect(await errorAt(1_000)).toBeLessThan(1.2 * (await errorAt(120)));
});

test.each([1, 2, 3])(
  "R5: in a dense crowd nobody wants over twelve links, and the nearest want each other (%i)",
  (seed) => {
    const random = seededRandom(`crowd ${seed}`);
    const crowd = Array.from({ length: 100 }, (_, index) => ({
      id: `${index}`,
      position: [8 * random(), 1.6, 8 * random()],
      isLinked: false,
      isPartner: false,
    }));
    const othersOf = (person) => crowd.filter((other) => other !== person);
    const wants = crowd.map((person) => wantedLinks(person.id, person.position, othersOf(person)));
    expect(Math.max(...wants.map(({ length }) => length))).toBe(limits.links);
    for (const person of crowd) {
      const away = ({ position }) => distance(position, person.position);
      const nearest = othersOf(person).sort((a, b) => away(a) - away(b));
      for (const { id } of nearest.slice(0, 4)) expect(wants[id]).toContain(person.id);
    }
  },
);
