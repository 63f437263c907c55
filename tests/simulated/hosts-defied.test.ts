// In each test a peer of ours is altered to ignore a rule.
import { expect, test } from "vitest";
import * as Y from "yjs";
import { simulate } from "../../lab/simulate.ts";
import { LibrarySimulation } from "../../lab/simulate-room.ts";
import { Contacts } from "../../peer/access/contacts.ts";
import { signDecision } from "../../peer/access/decision.ts";
import { newKey } from "../../peer/access/key-file.ts";
import { CURVE, keyPairOf } from "../../peer/access/keys.ts";
import { encodeFrame } from "../../peer/pose/frame-coding.ts";
import { createRoom } from "../../peer/room.ts";
import { decodeDatagram, encodeDatagram } from "../../peer/wire/datagram.ts";
import { colourIn, defyHosts, gateOf, hostedRoom, keyOf, namesSeenBy } from "../support/hosts.ts";
import { at, handAt } from "../support/library.ts";
import { build } from "../support/moves.ts";

const PART = { position: [0, 0, 0], velocity: [0, 0, 0], turn: [0, 0, 0], steadiness: 0, teleportCount: 0 };

/** Signs as that peer, whatever its role, and gives the decision to everyone in its document and when they ask. */
function decideAnyway(room, action, body = {}) {
  const gate = gateOf(room);
  const text = signDecision(gate.store.scope, gate.contacts.person, { appointment: "", after: [], action, ...body });
  offerAnyway(room, [text]);
}

function offerAnyway(room, texts) {
  const gate = gateOf(room);
  for (const text of texts) gate.store.writeDecision(text);
  gate.decisionsAfter = () => texts;
  gate.policyDigest = "0".repeat(16);
}

test.each(["its own certificate", "a copy of theirs"])(
  "H1: a peer that claims another's id with %s gets nowhere",
  (shown) => {
    const { sim, rooms, join, agree } = hostedRoom(["Ada", "Ben"]);
    const [ada, ben] = rooms;
    function impostor() {
      return sim.add({ name: "Not Ada" }, ({ transport, ...parts }) => {
        const open = transport.open.bind(transport);
        transport.open = (_id, doc, events) => {
          if (shown === "a copy of theirs") events.gatekeeper.contacts.certificate = gateOf(ada).certificate;
          open(ada.id, doc, events);
        };
        return createRoom({ ...parts, transport });
      });
    }
    const first = impostor();
    first.declare("lamp").set("colour", "spoilt");
    sim.advance(4_000);
    expect(sim.transportOf(first).status().problem).toBe("id is taken");
    expect(ben.status().links).toMatchObject([{ name: "Ada", route: "direct" }]);

    // Once Ada has gone the server lets it in, and a newcomer has never seen her.
    ada.leave();
    const cy = join("Cy");
    sim.advance(12_000);
    expect(sim.transportOf(first).status().problem).toBeUndefined();
    agree(ben, cy);
    expect([namesSeenBy(ben), namesSeenBy(cy), namesSeenBy(first)]).toEqual([["Cy"], ["Ben"], []]);
    expect([colourIn(cy), first.entity("lamp").get("colour")]).toEqual(["white", "spoilt"]);
  },
);

test("H1: nobody can show a certificate in another's name", () => {
  const [ada, mallory, session] = [newKey(), newKey(), newKey()].map(keyPairOf);
  const forger = new Contacts(mallory, session, CURVE);
  const contacts = new Contacts(keyPairOf(newKey()), keyPairOf(newKey()), CURVE);
  const add = (certificate) => contacts.add(forger.self, certificate, () => false);
  expect(add(forger.certificate.replace(mallory.publicKey, ada.publicKey))).toBe(false);
  expect(add(forger.certificate)).toBe(true);
  expect(contacts.keyOf(forger.self)).toBe(mallory.fingerprint);
});

test("H1: a peer that passes on datagrams cannot make them up, or change them", () => {
  const { sim, rooms } = hostedRoom(["Ada", "Ben", "Mallory"]);
  const [ada, ben, mallory] = rooms;
  sim.setLink(ada, ben, "down");
  handAt(ada, at(2, 1, 0));
  const adaAtBen = () => [...ben.participants()].find(({ id }) => id === ada.id);
  sim.until(() => ben.status().links.some(({ route }) => route === "relayed") && adaAtBen()?.readPose("right"));

  const transport = sim.transportOf(mallory);
  const send = transport.send.bind(transport);
  let forged = 0;
  transport.send = (to, bytes) => {
    send(to, bytes);
    const datagram = to === ben.id && bytes[0] !== 0 && decodeDatagram(bytes);
    if (!datagram?.relay) return;
    const frame = encodeFrame({ seq: 1e6, sentMs: 0, event: 0, traffic: "near", sample: { atMs: 0, parts: [PART] } });
    const goodbye = encodeDatagram({ ...datagram, epochs: undefined, frame, goodbye: true });
    goodbye.set(bytes.subarray(-8), goodbye.length - 8);
    send(to, goodbye);
    forged++;
  };
  sim.advance(2_000);
  expect(forged).toBeGreaterThan(3);
  expect(adaAtBen().readPose("right").position[0]).toBeCloseTo(2);
});

test("H2: a member who poses as a host decides nothing, and gathers nobody", () => {
  const { sim, rooms, join, agree } = hostedRoom(["Ada", "Ben", "Mallory"]);
  const [ada, ben, mallory] = rooms;
  let calls = 0;
  ben.on("gather", () => calls++);
  decideAnyway(mallory, { type: "role", key: keyOf(mallory), role: "host" });
  decideAnyway(mallory, { type: "lock", members: [] });
  // In Ada's name, with Mallory's signature.
  decideAnyway(mallory, { type: "mute", isMuted: true }, { by: gateOf(ada).contacts.person.publicKey });
  gateOf(mallory).roleOf = () => "host";
  expect(mallory.access.gather([0, 0, 0]).ok).toBe(true);
  sim.advance(5_000);
  const cy = join("Cy");
  agree(ada, ben, cy);
  for (const { access } of [ada, ben, cy])
    expect([access.roleOf(mallory.id), access.isLocked, access.mutesEveryone]).toEqual(["member", false, false]);
  expect([calls, ben.status().dropped["forged decision"] > 0]).toEqual([0, true]);
});

test("H2: a guest cannot pose as the first host, to the invited, in a stored room, or in a room with no host", () => {
  const { sim, rooms, join, contextOf } = hostedRoom(["Ada", "Ben", "Mallory"]);
  const [ada, ben, mallory] = rooms;
  const rival = join("Rival", { host: true, hostKey: null });
  const founding = { ...gateOf(mallory).store.founding, hostKey: keyOf(mallory) };
  contextOf(mallory).doc.getMap("access").set("founding", founding);
  const invited = join("Cy");
  sim.advance(5_000);
  expect([namesSeenBy(invited), namesSeenBy(rival)]).toEqual([["Ada", "Ben", "Mallory"], []]);
  expect(sim.transportOf(invited).status().hasRival).toBe(true);
  expect(new LibrarySimulation({}).join({ saved: ben.save() }).access.hostKey).toBe(keyOf(ada));

  const open = new LibrarySimulation({});
  const [dee, eve] = [open.join(), open.join()];
  dee.spawn();
  open.advance(2_000);
  open.join({ host: true }).access.lock(true);
  open.advance(5_000);
  expect([dee, eve].map(({ access }) => [access.role, access.hostKey])).toEqual(Array(2).fill(["member", undefined]));
});

test("H2: a typed code trusts the first host that it sees, though that host comes later", () => {
  const sim = new LibrarySimulation({});
  const early = [sim.join(), sim.join()];
  for (const room of early) room.declare("lamp");
  sim.advance(2_000);
  const ada = sim.join({ host: true });
  const late = sim.join({ hostKey: null });
  sim.until(() => [...early, late].every((room) => namesSeenBy(room).length === 3), 5_000);
  expect([...early, late].map(({ access }) => access.hostKey)).toEqual(Array(3).fill(keyOf(ada)));
});

test("H2: an old decision that is replayed changes nothing, nor does deleting a later one, nor one from another room", () => {
  const key = newKey();
  const { sim, join, agree, contextOf } = hostedRoom([]);
  const [ada, ben, mallory] = [join("Ada", { host: true, key }), join("Ben"), join("Mallory")];
  agree(ada, ben, mallory);
  ada.access.setRole(mallory.id, "host");
  const appointment = gateOf(ada).heads[0];
  const old = gateOf(ada).decisionsAfter([]);
  ada.access.setRole(mallory.id, "member");
  const elsewhere = new LibrarySimulation({}).add({ host: true, key }, (parts) => createRoom({ ...parts, code: "b" }));
  elsewhere.access.setRole(keyOf(mallory), "host");
  elsewhere.access.lock(true);
  sim.advance(1_000);

  defyHosts(mallory, ada);
  contextOf(mallory).doc.getMap("decisions").clear();
  offerAnyway(mallory, [...old, ...gateOf(elsewhere).decisionsAfter([])]);
  // Made to look as if it were from before the demotion.
  decideAnyway(mallory, { type: "role", key: keyOf(ada), role: "viewer" }, { appointment, after: [appointment] });
  sim.advance(5_000);
  ada.leave();
  const stored = new LibrarySimulation({}).join({ saved: ben.save(), key });
  const cy = join("Cy");
  agree(ben, cy);
  for (const { access } of [ben, cy]) expect([access.roleOf(mallory.id), access.isLocked]).toEqual(["member", false]);
  expect([stored.access.role, gateOf(stored).heads]).toEqual(["host", gateOf(ada).heads]);
});

test("H3: a viewer who writes anyway changes nothing, by record or by stream, even once made a member", () => {
  const { sim, rooms, join, agree } = hostedRoom(["Ada", "Ben", "Mallory"]);
  const [ada, ben, mallory] = rooms;
  const [ball, hat] = [mallory.spawn(), ben.spawn({ transient: true })];
  agree(...rooms);
  defyHosts(mallory, ada);
  ada.access.setRole(mallory.id, "viewer");
  sim.advance(1_000);
  const before = ben.digest();

  mallory.spawn();
  mallory.entity(hat.id).set("size", 9);
  for (let step = 1; step < 100; step++) {
    mallory.entity("lamp").set("colour", `spoilt ${step}`);
    expect(ball.move(at(step / 10)).ok).toBe(true);
    sim.advance(16);
    expect([colourIn(ben), ben.entity(ball.id).readPose().position[0]]).toEqual(["white", 0]);
  }
  sim.advance(5_000);
  expect([namesSeenBy(ben), ben.digest()]).toEqual([["Ada", "Mallory"], before]);
  ada.access.setRole(mallory.id, "member");
  const cy = join("Cy");
  sim.advance(5_000);
  expect([ada, ben, cy].map((room) => room.digest())).toEqual([before, before, before]);
});

test.each([true, false])("H3: a removed peer that goes on gets and changes nothing, with direct links %s", (direct) => {
  const { sim, rooms, join, agree } = hostedRoom(["Ada", "Ben", "Cy", "Mallory"]);
  const [ada, ben, cy, mallory] = rooms;
  for (const room of [ada, ben, cy]) sim.setDirect(room, mallory, direct);
  sim.advance(3_000);
  defyHosts(mallory, ben);
  ada.access.remove(mallory.id);
  sim.advance(1_000);
  ada.leave();

  const disguised = join("Mallory in disguise");
  defyHosts(disguised, ben);
  const heard = [];
  for (const room of [mallory, disguised]) {
    room.on("message", (message) => heard.push(message));
    room.entity("lamp").set("colour", "spoilt");
  }
  const secret = ben.spawn();
  for (let second = 0; second < 12; second++) {
    ben.send("news", second);
    sim.advance(1_000);
  }
  agree(ben, cy);
  expect([colourIn(cy), namesSeenBy(ben), heard]).toEqual(["white", ["Cy"], []]);
  expect([mallory, disguised].map((room) => room.entity(secret.id))).toEqual([undefined, undefined]);
  expect([namesSeenBy(mallory), mallory.access.role]).toEqual([["Mallory in disguise"], "member"]);
});

test("H3: in a large room, the keys that a removed peer has open no later broadcast", () => {
  const names = Array.from({ length: 16 }, (_, index) => `Peer ${index}`);
  const { sim, rooms, contextOf } = hostedRoom(names, { network: "lan" });
  const [ada, mallory, ...others] = rooms;
  expect(sim.transportOf(ada).fanOut.isBounded).toBe(true);
  defyHosts(mallory, ada);
  // Each broadcast that it can open comes here.
  const { session } = contextOf(mallory);
  let opened = new Set();
  session.stream.receive = (from) => opened.add(from);
  sim.advance(1_000);
  expect(opened.size).toBe(16);

  ada.access.remove(mallory.id);
  sim.advance(1_000);
  opened = new Set();
  const { id } = others[0].spawn();
  sim.advance(4_000);
  expect([...opened]).toEqual([mallory.id]);
  expect(mallory.entity(id)).toBeUndefined();
  for (const room of [ada, ...others]) expect([namesSeenBy(room).length, room.entity(id)?.id]).toEqual([14, id]);
});

test("H4: a member who deletes the whole document, and what is yet to be written, is removed, and going back mends it", async () => {
  const sim = await simulate({ scene: "archway", network: "transatlantic" });
  const [ada, ben] = [sim.join({ host: true }), sim.join()];
  const docs = [];
  const mallory = sim.add({}, (parts) => createRoom({ ...parts, modules: [(context) => docs.push(context.doc)] }));
  const [doc] = docs;
  sim.advance(2_000);
  build(sim, ada, ben, ["foot-1", "post-1"]);
  ben.release("right");
  sim.advance(16_000);
  const [snapshot, digest] = [ada.access.snapshots.at(-1), ada.digest()];

  defyHosts(mallory, ada);
  for (const name of [...doc.share.keys()]) {
    if (name.startsWith("log-")) doc.getArray(name).delete(0, doc.getArray(name).length);
    else doc.getMap(name).clear();
  }
  const future = new Y.Doc();
  future.clientID = Number.parseInt(ada.id, 16);
  future.getArray("any").push(Array(5_000).fill(0));
  future.getArray("any").delete(0, 5_000);
  Y.applyUpdate(doc, Y.encodeStateAsUpdate(future, Y.encodeStateVector(future)));
  sim.advance(3_000);
  const witness = sim.join({ scene: null });
  sim.advance(3_000);
  expect(witness.scene).toBeUndefined();

  ada.access.remove(mallory.id);
  expect(ada.access.goBack(snapshot).ok).toBe(true);
  sim.advance(3_000);
  expect([ada, ben, witness].map((peer) => peer.digest())).toEqual([digest, digest, digest]);
  build(sim, ada, witness, ["foot-2"]);
  sim.advance(3_000);
  expect(sim.join({ saved: ben.save() }).view().progress.done).toBe(3);
});
