import * as Y from "yjs";
import { createPeer } from "../../assembly/peer.ts";
import { builtInScene } from "../../lab/scene-file.ts";
import { SimulatedKeys } from "../../lab/simulation/keys.ts";
import { seededRandom } from "../../modules/emulation/random.ts";
import { loadPhysics } from "../../modules/physics/rapier.ts";
import { FRAME_MS } from "../../peer/host.ts";
import { decodeDatagram, encodeDatagram } from "../../peer/wire/datagram.ts";

/** Real peers between which nothing moves until the test delivers it, in whatever order the test likes. */
export async function postOffice(count) {
  const physics = await loadPhysics();
  const frames = [];
  const desks = new Map();
  const keys = new SimulatedKeys();
  let [now, secrets] = [0, 0];

  const peers = Array.from({ length: count }, (_, index) => {
    const desk = { updates: [], datagrams: [] };
    const peer = createPeer({
      name: `Peer ${index + 1}`,
      scene: builtInScene("archway"),
      physics,
      host: {
        now: () => now,
        random: seededRandom(`desk ${index}`),
        secret: () => keys.secretFrom(`desk ${index} ${secrets++}`),
        loop: (frame) => {
          frames.push(frame);
          return () => frames.splice(frames.indexOf(frame), 1);
        },
      },
      transport: {
        open(_id, doc, events) {
          Object.assign(desk, { doc, events });
          desk.updates.push(Y.encodeStateAsUpdate(doc));
          doc.on("update", (update, _origin, _doc, { local }) => local && desk.updates.push(update));
        },
        send: (to, bytes) => desk.datagrams.push({ to, bytes }),
        pull() {},
        close() {},
      },
    });
    desks.set(peer, desk);
    return peer;
  });
  for (const peer of peers) for (const other of peers) desks.get(peer).events.linked(other.id);

  const office = {
    peers,

    docOf: (peer) => desks.get(peer).doc,
    /** The document updates that the peer itself has written. */
    updatesOf: (peer) => desks.get(peer).updates,
    /** Takes what `from` has sent to `to` since this was last asked. */
    datagrams(from, to) {
      const desk = desks.get(from);
      const taken = desk.datagrams.filter((each) => each.to === to.id);
      desk.datagrams = desk.datagrams.filter((each) => each.to !== to.id);
      return taken.map(({ bytes }) => bytes);
    },
    deliverDatagram: (from, to, bytes) => desks.get(to).events.datagram(from.id, bytes),
    deliverRecords(from, to) {
      for (const update of office.updatesOf(from)) Y.applyUpdate(office.docOf(to), update);
    },
    /** Delivers datagrams without the records that they repeat. */
    deliverPoses(from, to) {
      for (const bytes of office.datagrams(from, to)) {
        office.deliverDatagram(from, to, encodeDatagram({ ...decodeDatagram(bytes), updates: [] }));
      }
    },
    advance(ms, eachFrame = () => {}) {
      for (const end = now + ms; now < end; ) {
        now += FRAME_MS;
        for (const frame of frames) frame();
        eachFrame();
      }
    },
  };
  return office;
}
