import * as Y from "yjs";
import type { PeerEvents } from "../../assembly/api.ts";
import type { PeerOptions } from "../../assembly/peer-options.ts";
import { Remarks } from "../../modules/chat.ts";
import { limits } from "../limits.ts";
import { Repeater } from "../log/redundant-sender.ts";
import { DEFAULT_TUNING, isCausal } from "../pose/traffic.ts";
import { Attendance, type StreamParts } from "./peer-table.ts";
import { Sender } from "./sender.ts";

type Inside = Pick<StreamParts, "self" | "localNow" | "clock" | "journal" | "motion" | "sharedRun" | "dropped"> & {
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
    const { card } = attendance.contacts.get(peer) ?? attendance;
    inside.onChat({ peer, name: card?.name ?? "Someone", text });
  });
  const takeUpdate = (update: Uint8Array): boolean => {
    if (isCausal(tuning)) return repeater.apply(update);
    const isSound = journal.readUngated(update);
    if (isSound) inside.onUngated(update);
    return isSound;
  };
  const parts = { ...inside, transport, repeater, remarks, tuning, takeUpdate, sampled: probe?.sampled };
  const attendance: Attendance = new Attendance(parts, {
    name,
    person: person ?? self,
    presence: invisible ? "invisible" : "here",
    // Until it says where it is, nobody is far from it.
    focus: limits.coordinateMetres,
    hears: [],
    hearsForwarded: [],
  });
  const open = (): void =>
    transport.open(self, isCausal(tuning) ? doc : new Y.Doc(), {
      linked: (peer) => attendance.link(peer),
      unlinked: (peer) => attendance.unlink(peer),
      datagram: (from, bytes, isForwarded = false) => attendance.receive(from, bytes, isForwarded),
      dropped,
    });
  return { attendance, sender: new Sender(attendance, parts), remarks, repeater, open };
}
