import { LibrarySimulation } from "../../lab/simulate-room.ts";
import { RoomAccess } from "../../peer/access/access.ts";

export const gateOf = ({ access }) => RoomAccess.gateOf(access);
export const namesSeenBy = (room) => Array.from(room.participants(), ({ name }) => name).sort();
export const keyOf = (room) => room.access.keyOf(room.id);

/** Rooms of the library that have met, the first of them the host, each with a lamp that all have declared. */
export function hostedRoom(names, { network = "transatlantic", seed = 1 } = {}) {
  const sim = new LibrarySimulation({ network, seed });
  const contexts = new Map();
  function join(name, options = {}) {
    const room = sim.join({ name, modules: [(context) => contexts.set(context.room, context)], ...options });
    room.declare("lamp", { props: { colour: "white" } });
    return room;
  }
  function agree(...among) {
    sim.advance(1_500);
    sim.until(() => new Set(among.map((room) => room.digest())).size <= 1);
  }
  const rooms = names.map((name, index) => join(name, { host: index === 0 }));
  sim.until(() => rooms.every((room) => namesSeenBy(room).length === names.length - 1));
  agree(...rooms);
  const setLinks = (side, others, link) => {
    for (const a of side) for (const b of others) sim.setLink(a, b, link);
  };
  return {
    ...{ sim, rooms, join, agree },
    contextOf: (room) => contexts.get(room),
    /** Returns the function that ends it. */
    partition(side, others) {
      setLinks(side, others, "down");
      return () => setLinks(side, others, network);
    },
  };
}

export const colourIn = (room) => room.entity("lamp")?.get("colour");

/** Alters a peer so that it obeys no decision from now on, while it claims to know all that `informed` does. */
export function defyHosts(room, informed) {
  const gate = gateOf(room);
  Object.assign(gate, { read: () => false, hearDecisions: () => {} });
  Object.defineProperty(gate, "policyDigest", { get: () => gateOf(informed).policyDigest, set: () => {} });
}
