import { expect, test } from "vitest";
import { type Company, Lookout, labelOf } from "../../app/guide/company.ts";
import { simulate } from "../../lab/simulate.ts";
import type { LinkState, TransportStatus } from "../../peer/transport/status.ts";

import { partition } from "../support/moves.ts";

const WELL: TransportStatus = { server: "reachable", turnOffered: false, problem: undefined, links: [] };

const rowsOf = ({ people }: Company) => people.slice(1).map((person) => `${labelOf(person)}: ${person.reach}`);
const textOf = ({ warnings }: Company) => warnings.map(({ text }) => text).join(" ");

async function threePeople() {
  const room = await simulate({ scene: "archway", network: "lan", seed: 1 });
  const [ada, bo, cy] = [room.join({ name: "Ada" }), room.join({ name: "Bo" }), room.join({ name: "Cy" })];
  room.advance(2_000);
  const lookout = new Lookout(ada, "Ada");
  const survey = (toBo: LinkState, more: Partial<TransportStatus> = {}) => {
    const links = [
      { peer: bo.id, state: toBo },
      { peer: cy.id, state: "direct" as const },
    ];
    return lookout.survey({ ...WELL, links, ...more }, 0);
  };
  return { room, ada, bo, cy, survey };
}

test("a link is shown as direct, relayed or failed, with what to do about it", async () => {
  const { room, ada, bo, cy, survey } = await threePeople();
  expect(rowsOf(survey("direct"))).toEqual(["Bo: direct", "Cy: direct"]);
  expect(rowsOf(survey("turn"))).toContain("Bo: relayed by TURN");
  expect(survey("turn").warnings).toEqual([]);

  partition(room, [ada], [bo]);
  room.advance(5_000);
  expect(rowsOf(survey("failed"))).toContain("Bo: relayed by a peer");
  expect(textOf(survey("failed"))).toMatch(/reach Bo only while another participant stays.*TURN server/);

  partition(room, [cy], [bo]);
  room.advance(5_000);
  expect(rowsOf(survey("failed"))).toContain("Bo: failed");
  expect(textOf(survey("failed"))).toMatch(/Bo cannot be reached.*TURN server/);
  expect(textOf(survey("failed", { turnOffered: true }))).toMatch(/Bo cannot be reached. Try another network/);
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
  const status = () => ({ links: [], recorders: [], dropped: { "newer version": 1 } });
  const noticing = new Lookout({ id: ada.id, scene: ada.scene, view: () => ada.view(), status }, "Ada");
  expect(textOf(noticing.survey(WELL, 0))).toContain("Reload to update");
});

test("someone who waits for a room is told why", async () => {
  const { ada } = await threePeople();
  const status = () => ({ links: [], recorders: [], dropped: {} });
  const lookout = new Lookout({ id: ada.id, scene: undefined, view: () => ada.view(), status }, "Ada");
  const why = (nowMs: number, network: Partial<TransportStatus> = {}) =>
    lookout.survey({ ...WELL, ...network }, nowMs).waiting;
  expect(why(0, { server: "unreachable" })).toContain("The server cannot be reached");
  expect(why(20_000)).toContain("Waiting for someone");
  expect(why(30_000)).toContain("Nobody is here");
  expect(why(40_000, { problem: "room is full" })).toContain("This room is full");
  expect(why(50_000, { links: [{ peer: "0000000a", state: "failed" }] })).toContain("Someone cannot be reached");
});
