import type { SharedRun } from "../forces/shared-run.ts";
import { limits } from "../limits.ts";
import type { Journal } from "../ownership/journal.ts";
import type { Repeater } from "../ownership/repeater.ts";
import type { RoomClock } from "../time/room-clock.ts";
import type { Transport } from "../transport/port.ts";
import { Contact } from "./contact.ts";
import { type Card, type Datagram, DatagramError, decodeDatagram } from "./datagram.ts";
import { decodeFrame, type Frame } from "./frame-coding.ts";
import type { OwnMotion } from "./own-motion.ts";
import type { Remarks } from "./remarks.ts";
import { HEARING_MS } from "./routes.ts";
import { PACKET_OVERHEAD_BYTES, type StreamTuning } from "./traffic.ts";

/** O5: with no word for this long, a peer is taken to be gone. */
export const SILENCE_MS = 3_000;
const FORGET_MS = 60_000;
/** Those who have gone are remembered for a while, so there are more contacts than peers. */
const MOST_CONTACTS = 4 * limits.peers;
/** A frame longer than this is a stall here, and says nothing about anyone else. */
const LONGEST_LISTENING_MS = 250;

export interface StreamParts {
  self: string;
  transport: Transport;
  localNow(): number;
  clock: RoomClock;
  journal: Journal;
  repeater: Repeater;
  motion: OwnMotion;
  remarks: Remarks;
  /** In a scene that has one. */
  sharedRun(): Pick<SharedRun, "intervalFor" | "write" | "read"> | undefined;
  tuning: StreamTuning;
  dropped(cause: string): void;
  /** Returns false if it is malformed. */
  takeUpdate(update: Uint8Array): boolean;
  sampled?(peer: string, atMs: number): void;
}

/** Who else is in the room, and what their datagrams say. Timeouts run on listening time, which stops when we stall. */
export class Attendance {
  readonly contacts = new Map<string, Contact>();
  listenedMs = 0;
  cardVersion = 1;
  private readonly linked = new Set<string>();
  private readonly arrivals = new Map<string, number>();
  private arrivalsSinceMs = 0;

  constructor(
    private readonly parts: StreamParts,
    public card: Card,
  ) {}

  setPresence(presence: "here" | "away"): void {
    if (this.card.presence !== "invisible") this.changeCard({ presence });
  }

  changeCard(changes: Partial<Card>): void {
    this.card = { ...this.card, ...changes };
    this.cardVersion++;
  }

  link(peer: string): void {
    this.linked.add(peer);
    this.contactFor(peer);
  }

  unlink(peer: string): void {
    this.linked.delete(peer);
  }

  isPresent(contact: Contact): boolean {
    return !contact.hasLeft && this.listenedMs - contact.heardMs < SILENCE_MS;
  }

  silenceOf(peer: string): number {
    if (peer === this.parts.self) return 0;
    return this.listenedMs - (this.contacts.get(peer)?.heardMs ?? Number.NEGATIVE_INFINITY);
  }

  listen(elapsedMs: number): void {
    this.listenedMs += Math.min(elapsedMs, LONGEST_LISTENING_MS);
    let hearing = 0;
    let isSame = true;
    for (const contact of this.contacts.values()) {
      const silentMs = this.listenedMs - Math.max(contact.heardMs, contact.knownSinceMs);
      if (silentMs > FORGET_MS && !this.isReachable(contact)) this.contacts.delete(contact.id);
      else if (hearing < limits.peers && this.hearsDirectly(contact))
        isSame &&= this.card.hears[hearing++] === contact.id;
    }
    if (isSame && hearing === this.card.hears.length) return;
    const heard = [...this.contacts.values()].filter((contact) => this.hearsDirectly(contact));
    this.changeCard({ hears: heard.slice(0, limits.peers).map((contact) => contact.id) });
  }

  receive(from: string, bytes: Uint8Array): void {
    const { self, transport, takeUpdate, localNow, dropped } = this.parts;
    const datagram = this.isWithinRate(from) && this.decode(bytes);
    if (!datagram) return;
    const { origin = from, destination = self } = datagram.relay ?? {};
    if (destination !== self) {
      if (origin === from) transport.send(destination, bytes);
      return;
    }
    const contact = this.contactFor(origin);
    const frame = contact && !contact.hasLeft && this.readFrame(contact, datagram);
    if (!contact || !frame) return;
    if (contact.newestSeq === undefined) contact.firstHeardMs = this.listenedMs;
    contact.heardMs = this.listenedMs;
    if (from === origin) contact.heardDirectlyMs = this.listenedMs;
    contact.meter.rate.add(bytes.length + PACKET_OVERHEAD_BYTES, localNow());
    if (frame.ack !== undefined) contact.outbox.acknowledge(frame.ack);
    contact.outbox.owesAck ||= datagram.wantsAck;
    const isNewest = contact.file(frame, localNow());
    // Records go first, so that the sample beside them is already supported.
    for (const update of datagram.updates) if (!takeUpdate(update)) dropped("malformed update");
    if (isNewest) this.takeNews(contact, datagram, frame);
    if (datagram.bulletin) this.parts.sharedRun()?.read(origin, datagram.bulletin);
  }

  /** Linked to us, or heard by someone whom we hear. */
  isReachable({ id }: Contact): boolean {
    if (this.linked.has(id)) return true;
    return [...this.contacts.values()].some((other) => this.hearsDirectly(other) && other.card?.hears.includes(id));
  }

  hearsDirectly(contact: Contact): boolean {
    return !contact.hasLeft && this.listenedMs - contact.heardDirectlyMs < HEARING_MS;
  }

  private contactFor(peer: string): Contact | undefined {
    const known = this.contacts.get(peer);
    if (known || peer === this.parts.self) return known;
    if (this.contacts.size >= MOST_CONTACTS) {
      this.parts.dropped("too many peers");
      return undefined;
    }
    const contact = new Contact(peer, this.listenedMs, this.parts.tuning, () => this.parts.journal.enactedOf(peer));
    contact.outbox.acknowledged.remarks = this.parts.remarks.latest;
    this.contacts.set(peer, contact);
    return contact;
  }

  private isWithinRate(link: string): boolean {
    const nowMs = this.parts.localNow();
    if (nowMs - this.arrivalsSinceMs >= 1_000) {
      this.arrivals.clear();
      this.arrivalsSinceMs = nowMs;
    }
    const count = (this.arrivals.get(link) ?? 0) + 1;
    this.arrivals.set(link, count);
    if (count > limits.datagramsPerSecond) this.parts.dropped("too many datagrams");
    return count <= limits.datagramsPerSecond;
  }

  private decode(bytes: Uint8Array): Datagram | undefined {
    try {
      return decodeDatagram(bytes);
    } catch (error) {
      if (!(error instanceof DatagramError)) throw error;
      this.parts.dropped(error.message);
      return undefined;
    }
  }

  private readFrame(contact: Contact, { frame }: Datagram): Frame | undefined {
    try {
      return decodeFrame(frame, (shortSeq) => contact.takeBase(shortSeq));
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      this.parts.dropped("malformed datagram");
      return undefined;
    }
  }

  private takeNews(contact: Contact, { report, card, reaches, remark, goodbye }: Datagram, frame: Frame): void {
    const { clock } = contact;
    if (report) {
      contact.report = report;
      contact.outbox.pacer.heed(report);
      clock.theirLeastLag = report.leastLag;
      // Following every estimate's error would make the whole room's clock run fast.
      this.parts.clock.follow(report.roomOffsetMs - clock.offsetMs - 1 - contact.meter.jitterMs / 6);
    }
    if (card) {
      contact.card = card;
      for (const peer of card.hears) this.contactFor(peer);
    }
    if (reaches) contact.reaches = reaches;
    contact.show(frame, this.parts.localNow());
    this.parts.sampled?.(contact.id, frame.sample.atMs);
    contact.hasLeft = goodbye;
    if (!remark || remark.number <= contact.remarks) return;
    contact.remarks = remark.number;
    this.parts.remarks.hear(contact.id, remark);
  }
}
