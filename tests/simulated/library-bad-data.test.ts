import fc from "fast-check";
import { expect, test } from "vitest";
import { LibrarySimulation } from "../../lab/simulate-room.ts";
import { limits } from "../../peer/limits.ts";
import { createRoom } from "../../peer/room.ts";
import { channelNumber } from "../../peer/wire/channel.ts";
import { decodeDatagram, encodeDatagram } from "../../peer/wire/datagram.ts";
import { at, meeting } from "../support/library.ts";

const CHANNELS = ["messages", "unreliable messages", "transient entities", "properties", "motion"].map(channelNumber);

test("any bytes on the core's channels are dropped or harmless, and others carry on", () => {
  const sim = new LibrarySimulation({});
  const section = fc.record({ channel: fc.constantFrom(...CHANNELS), bytes: fc.uint8Array({ maxLength: 40 }) });
  const junk = fc.sample(section, { seed: 1, numRuns: 1_500 });
  const [a, b] = [sim.join(), sim.join()];
  const broken = sim.add({}, (parts) => {
    const send = parts.transport.send.bind(parts.transport);
    parts.transport.send = (to, bytes) =>
      send(to, encodeDatagram({ ...decodeDatagram(bytes), sections: junk.splice(0, 10) }));
    return createRoom(parts);
  });
  broken.spawn({ transient: true });
  sim.until(() => junk.length === 0);
  const hat = a.spawn({ transient: true, pose: at(1) });
  sim.until(() => b.entity(hat.id) !== undefined);
  expect(b.status().dropped["malformed datagram"]).toBeGreaterThan(100);
});

test("records with extreme numbers and impossible parents leave a room usable, and agreed", async () => {
  const logs = [];
  const { sim, rooms, agree } = await meeting(3, { modules: [({ log }) => logs.push(log)] });
  const [, mine, theirs] = rooms.map((room) => room.declare("box", { grips: [[0, 0, 0]] }));
  const far = [1e8, -1e8, 1e8, 1, 0, 0, 0];
  for (const epoch of [limits.turns, "9".repeat(40)]) {
    const common = { entity: "box", epoch, priority: 0, pose: far, placement: "", claim: "" };
    for (const fields of [
      { type: "set", key: "colour", json: '"junk"' },
      { type: "place", parent: "box", world: far },
      { type: "claim" },
      { type: "move" },
      { type: "grab", grip: 3, hand: "left", offset: far },
      { type: "create", entity: `${rooms[1].id}.7`, parent: null, props: [], grips: [] },
    ])
      logs[0].write({ ...common, ...fields });
  }
  agree();
  expect([mine.set("colour", "red"), mine.claim(), mine.move(at(2))].map(({ ok }) => ok)).toEqual([true, true, true]);
  agree();
  const reopened = sim.join({ saved: rooms[2].save() });
  for (const box of [theirs, reopened.entity("box")])
    expect([box.get("colour"), box.parent, box.holders, box.readPose()]).toEqual(["red", undefined, [], at(2)]);
  expect(reopened.entities()).toHaveLength(1);
});
