import { describe, expect, test } from "vitest";
import { type Company, ConnectionMonitor, labelOf } from "../../app/guide/company.ts";
import { adviceOn, adviceOnInvitation } from "../../app/guide/network-advice.ts";
import { simulate } from "../../lab/simulate.ts";
import { Candidates, obstacleOf } from "../../peer/transport/obstacles.ts";
import type { LinkState, TransportStatus } from "../../peer/transport/status.ts";

import { partition } from "../support/moves.ts";

const WELL: TransportStatus = {
  server: "reachable",
  forwards: true,
  turnOffered: false,
  hasOlderPeer: false,
  problem: undefined,
  links: [],
};

const rowsOf = ({ people }: Company) => people.slice(1).map((person) => `${labelOf(person)}: ${person.reach}`);
const textOf = ({ warnings }: Company) => warnings.map(({ text }) => text).join(" ");

async function threePeople() {
  const room = await simulate({ scene: "archway", network: "lan", seed: 1 });
  const [ada, bo, cy] = [room.join({ name: "Ada" }), room.join({ name: "Bo" }), room.join({ name: "Cy" })];
  room.advance(2_000);
  const monitor = new ConnectionMonitor(ada, "Ada");
  const survey = (toBo: LinkState, more: Partial<TransportStatus> = {}) => {
    const links = [
      { peer: bo.id, state: toBo },
      { peer: cy.id, state: "direct" as const },
    ];
    return monitor.survey({ ...WELL, links, ...more }, 0);
  };
  return { room, ada, bo, cy, survey };
}

test("a link is shown by its route, and one with no voice says so", async () => {
  const { room, ada, bo, cy, survey } = await threePeople();
  expect(rowsOf(survey("direct"))).toEqual(["Bo: direct", "Cy: direct"]);
  expect(rowsOf(survey("turn"))).toContain("Bo: relayed by TURN");
  expect(survey("turn").warnings).toEqual([]);

  partition(room, [ada], [bo]);
  room.advance(5_000);
  expect(rowsOf(survey("failed"))).toContain("Bo: relayed by a peer");
  expect(textOf(survey("failed"))).toMatch(/No voice with Bo: you are linked through another participant/);

  partition(room, [cy], [bo]);
  room.advance(5_000);
  expect(rowsOf(survey("failed"))).toContain("Bo: failed");
  expect(textOf(survey("failed"))).toBe("Bo cannot be reached.");
  expect(textOf(survey("failed", { forwards: false }))).toMatch(/Bo cannot be reached.*runs this site.*forwarding off/);
});

test("someone on the server's route is said to have no voice, unless they have only just come", async () => {
  const room = await simulate({ scene: "archway" });
  const [ada, bo] = [room.join({ name: "Ada" }), room.join({ name: "Bo" })];
  room.setDirect(ada, bo, false);
  room.advance(1_000);
  const monitor = new ConnectionMonitor(ada, "Ada");
  const survey = (nowMs, obstacle?) =>
    monitor.survey({ ...WELL, links: [{ peer: bo.id, state: "forwarded", obstacle }] }, nowMs);
  expect([rowsOf(survey(0)), textOf(survey(3_000))]).toEqual([["Bo: through the server"], ""]);
  expect(textOf(survey(9_000))).toBe("No voice with Bo: you are linked through the server. Building and chat work.");
  expect(textOf(survey(9_000, "turn refused"))).toMatch(/TURN relay refuses its secret. Whoever runs this site/);
});

describe("the advice on a failed attempt names its cause", () => {
  const [STUN, TURN] = ["stun", "turn"].map((kind) => ({ urls: `${kind}:localhost` }));
  const [HOST, HOME, OTHER_HOME, RELAY] = ["a.local host", "192.0.2.1 srflx", "192.0.2.2 srflx", "192.0.2.9 relay"];
  function offering(lines) {
    const candidates = new Candidates();
    for (const line of lines) {
      candidates.note({
        type: "candidate",
        candidate: { candidate: `candidate:1 1 udp 9 ${line.replace(" ", " 5000 typ ")}` },
      });
    }
    return candidates;
  }

  test.each([
    [[], [HOST, HOME], [STUN], false, /^Your browser, VPN or network/],
    [[HOST], [HOST, HOME], [STUN], false, /^Your browser, VPN or network/],
    [[HOST, HOME], [HOST], [STUN], false, /network of Bo forbids/],
    [[HOST], [HOST], [STUN], false, /STUN.*Whoever runs this site/],
    [[HOST, HOME], [HOST, HOME], [STUN], false, /keeps its devices apart/],
    [[HOST, HOME], [HOST, OTHER_HOME], [STUN], false, /routers between you.*add a TURN relay/],
    [[HOST, HOME], [HOST, RELAY], [STUN, TURN], false, /TURN relay cannot be reached/],
    [[HOST, HOME], [HOST, OTHER_HOME], [STUN, TURN], true, /refuses its secret/],
  ])("%j and %j", (here, there, iceServers, isRefused, words) => {
    const obstacle = obstacleOf(offering(here), offering(there), { iceServers, relayOnly: false }, isRefused);
    expect(adviceOn(obstacle, "Bo", false)).toMatch(words);
  });
});

test.each([
  ["http://localhost:8080/#a", true],
  ["http://127.0.0.1/#a", true],
  ["http://[::1]:8080/#a", true],
  ["https://192.168.1.20:8080/#a", false],
  ["https://localhost.example.org/#a", false],
])("%s is said to work on this machine alone: %s", (invitation, isLocal) => {
  expect(/this machine alone.*--lan/.test(adviceOnInvitation(invitation) ?? "")).toBe(isLocal);
});

test("someone who is back before their old link has timed out is listed once", async () => {
  const { room, ada, bo, cy, survey } = await threePeople();
  survey("direct");
  partition(room, [ada, cy], [bo]);
  const back = room.join({ name: "Bo" });
  partition(room, [back], [bo]);
  room.advance(5_000);
  expect(rowsOf(survey("failed"))).toEqual(["Cy: direct", "Bo: direct"]);
});

test("a newer peer means updating, whether the transport or the peer notices", async () => {
  const { ada, survey } = await threePeople();
  expect(textOf(survey("direct", { problem: "newer version" }))).toContain("Reload to update");
  expect(textOf(survey("direct", { hasOlderPeer: true }))).toContain("They should reload");
  const status = () => ({ links: [], recorders: [], dropped: { "newer version": 1 } });
  const noticing = new ConnectionMonitor(
    { id: ada.id, access: ada.access, scene: ada.scene, view: () => ada.view(), status },
    "Ada",
  );
  expect(textOf(noticing.survey(WELL, 0))).toContain("Reload to update");
});

test("someone who waits for a room is told why", async () => {
  const { ada } = await threePeople();
  const status = () => ({ links: [], recorders: [], dropped: {} });
  const monitor = new ConnectionMonitor(
    { id: ada.id, access: ada.access, scene: undefined, view: () => ada.view(), status },
    "Ada",
  );
  const why = (nowMs: number, network: Partial<TransportStatus> = {}) =>
    monitor.survey({ ...WELL, ...network }, nowMs).waiting;
  expect(why(0, { server: "unreachable" })).toContain("The server cannot be reached");
  expect(why(20_000)).toContain("Waiting for someone");
  expect(why(30_000)).toContain("Nobody is here");
  expect(why(40_000, { problem: "room is full" })).toContain("This room is full");
  expect(why(50_000, { links: [{ peer: "0000000a", state: "failed" }] })).toContain("Someone cannot be reached");
});
