import * as Y from "yjs";
import type { PeerEvents } from "../api.ts";
import { limits } from "../limits.ts";
import { Repeater } from "../ownership/repeater.ts";
import type { PeerOptions } from "../peer-options.ts";
import { Mesh, type MeshParts } from "./mesh.ts";
import { Remarks } from "./remarks.ts";
import { Sender } from "./sender.ts";
import { DEFAULT_TUNING, isCausal } from "./traffic.ts";

type Inside = Pick<MeshParts, "self" | "localNow" | "clock" | "journal" | "motion" | "sharedRun" | "dropped"> & {
  doc: Y.Doc;
  onChat: PeerEvents["chat"];
  /** Records have been enacted that the document will never have. */
  onUngated(update: Uint8Array): void;
};

/** Wires up all that a peer says and hears in datagrams. Nothing reaches the network until `open`. */
export function wireStreams({ transport, name, person, invisible, probe, ...options }: PeerOptions, inside: Inside) {
  const { self, doc, journal, localNow, dropped } = inside;
  const tuning = { ...DEFAULT_TUNING, ...options.tuning };
  const repeater = new Repeater(doc, self);
  const remarks = new Remarks(self, localNow, (peer, text) => {
    const { card } = mesh.contacts.get(peer) ?? mesh;
    inside.onChat({ peer, name: card?.name ?? "Someone", text });
  });
  const takeUpdate = (update: Uint8Array): boolean => {
    if (isCausal(tuning)) return repeater.apply(update);
    const isSound = journal.readUngated(update);
    if (isSound) inside.onUngated(update);
    return isSound;
  };
  const parts = { ...inside, transport, repeater, remarks, tuning, takeUpdate, sampled: probe?.sampled };
  const mesh: Mesh = new Mesh(parts, {
    name,
    person: person ?? self,
    presence: invisible ? "invisible" : "here",
    // Until it says where it is, nobody is far from it.
    focus: limits.coordinateMetres,
    hears: [],
  });
  const open = (): void =>
    transport.open(self, isCausal(tuning) ? doc : new Y.Doc(), {
      linked: (peer) => mesh.link(peer),
      unlinked: (peer) => mesh.unlink(peer),
      datagram: (from, bytes) => mesh.receive(from, bytes),
      dropped,
    });
  return { mesh, sender: new Sender(mesh, parts), remarks, repeater, open };
}
