import { expect, test } from "vitest";
import { Settings } from "../../app/menu/settings.ts";
import { NetworkPage, SAMPLE_MS } from "../../app/room/pages/network-page.ts";
import { createPeer } from "../../assembly/peer.ts";
import { openSimulation } from "../../lab/simulate.ts";
import { Neighbours } from "../../modules/emulation/neighbours.ts";
import { seededRandom } from "../../modules/emulation/random.ts";
import { entityOf, expectAgreement, liftBeam } from "../support/moves.ts";

function storeOf(text) {
  const store = {
    getItem: () => text,
    setItem: (_key, value) => {
      text = value;
    },
  };
  return () => store;
}

test("settings of format 1 open whole", () => {
  const stored = {
    format: 1,
    movement: "smooth",
    vignette: false,
    turning: "smooth",
    seated: true,
    mainHand: "left",
    gripToggles: true,
    vibration: false,
    pushToTalk: true,
    effectsVolume: 0.25,
    hints: false,
  };
  expect(new Settings(storeOf(JSON.stringify(stored))).values).toMatchObject(stored);
});

test("a setting that cannot be read gives way to the usual one, and the others are kept", () => {
  const store = storeOf('{"mainHand":"foot","seated":true,"fromALaterRelease":7}');
  new Settings(store).set({ hints: false });
  expect(new Settings(store).values).toMatchObject({
    mainHand: "right",
    seated: true,
    hints: false,
    fromALaterRelease: 7,
  });
  expect(new Settings(storeOf("{not json")).values.movement).toBe("teleport");
});

test("settings work where storage is forbidden", () => {
  const settings = new Settings(() => {
    throw new Error("forbidden");
  });
  settings.set({ seated: true });
  expect(settings.values.seated).toBe(true);
});

/** Ada's page has a helper beside it, which has no link of its own to Bo. */
async function pageWithHelper() {
  const room = await openSimulation({ scene: "archway", network: "transatlantic" });
  const neighbours = new Neighbours(room.timeline, seededRandom("neighbours"));
  const given = {};
  const ada = room.join({
    name: "Ada",
    create: (options) => {
      Object.assign(given, options);
      return createPeer({ ...options, transport: neighbours.beside(options.transport) });
    },
  });
  const bo = room.join({ name: "Bo" });
  const helper = neighbours.admit((transport) =>
    createPeer({ host: given.host, physics: given.physics, name: "Helper", transport, sponsor: ada.access }),
  );
  room.advance(3_000);
  return { room, neighbours, ada, bo, helper };
}

test("a friend carries a beam with the helper in someone else's page", async () => {
  const { room, ada, bo, helper } = await pageWithHelper();
  expect(bo.view().avatars.map(({ name }) => name)).toEqual(["Ada", "Helper"]);
  const beam = liftBeam(room, bo, helper);
  expectAgreement(room, [ada, bo, helper]);
  expect(entityOf(bo, beam).pose.position[1]).toBeCloseTo(1, 1);
});

test("the network page plots each link, and choosing a network worsens it until it is unchosen", async () => {
  const { room, neighbours, ada } = await pageWithHelper();
  const page = new NetworkPage(ada, (network) => neighbours.worsen(network));
  const roundTripAfter = (name) => {
    page.sections()[0].items[0].set(name);
    for (let count = 0; count < 30; count++) {
      room.advance(SAMPLE_MS);
      page.sample();
    }
    return page.sections().find(({ heading }) => heading === "Helper").items[0];
  };
  expect(Number.parseFloat(roundTripAfter("none").reading)).toBeLessThan(10);
  const worse = roundTripAfter("poor");
  expect(Number.parseFloat(worse.reading)).toBeGreaterThan(160);
  expect(Number.parseFloat(worse.reading)).toBeLessThan(260);
  expect([worse.values[0] < 0.1, Math.max(...worse.values), page.worsenedTo]).toEqual([true, 1, "poor"]);
  expect(Number.parseFloat(roundTripAfter("none").reading)).toBeLessThan(10);
});
