import type { Remarks } from "../../modules/chat.ts";
import type { SharedRun } from "../../modules/simulation/shared-run.ts";
import { limits } from "../limits.ts";
import type { Journal } from "../log/record-log.ts";
import type { Repeater } from "../log/redundant-sender.ts";
import { clamp } from "../math.ts";
import { decodeFrame, type Frame } from "../pose/frame-coding.ts";
import type { OwnMotion } from "../pose/sampler.ts";
import { PACKET_OVERHEAD_BYTES, type StreamTuning } from "../pose/traffic.ts";
import type { Transport } from "../transport/port.ts";
import {
  type Card,
  type Datagram,
  DatagramError,
  decodeDatagram,
  type Epochs,
  type LinkReport,
} from "../wire/datagram.ts";
import { HEARING_MS, hearsAtAll } from "./relay.ts";
import { Contact, type Route } from "./remote-peer.ts";
import type { RoomClock } from "./room-clock.ts";

/** O5: with no word for this long, a peer is taken to be gone. */
export const SILENCE_MS = 3_000;
/** On a slower link one retransmission on the server's route could outlast that, so the rest of the round trip is added. */
const USUAL_ROUND_TRIP_MS = 500;
const FORGET_MS = 60_000;
/** Those who have gone are remembered for a while, so there are more contacts than peers. */
const MOST_CONTACTS = 4 * limits.peers;
/** A frame longer than this is a stall here, and says nothing about anyone else. */
const LONGEST_LISTENING_MS = 250;

const lastWordOf = ({ heardMs, knownSinceMs }: Contact): number => Math.max(heardMs, knownSinceMs);
const isSameList = (a: string[], b: string[]): boolean => a.length === b.length && a.every((id, at) => id === b[at]);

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
  /** How far chat had got each way with those who were forgotten, so that a return repeats no line and loses none. */
  private readonly chatPositions = new Map<string, { heard: number; delivered: number }>();
  private epochs = 0;
  private readonly arrivals = new Map<string, number>();
  private arrivalsSinceMs = 0;

  constructor(
    private readonly parts: StreamParts,
    public card: Card,
  ) {}

  get self(): string {
    return this.parts.self;
  }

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
    return !contact.hasLeft && this.silenceFrom(contact) < SILENCE_MS;
  }

  silenceOf(peer: string): number {
    if (peer === this.parts.self) return 0;
    const contact = this.contacts.get(peer);
    return contact ? this.silenceFrom(contact) : Number.POSITIVE_INFINITY;
  }

  listen(elapsedMs: number): void {
    this.listenedMs += Math.min(elapsedMs, LONGEST_LISTENING_MS);
    const hears: string[] = [];
    const hearsForwarded: string[] = [];
    for (const contact of this.contacts.values()) {
      contact.clock.advance(elapsedMs);
      if (this.listenedMs - lastWordOf(contact) > FORGET_MS && !this.isReachable(contact)) this.forget(contact);
      else if (hears.length + hearsForwarded.length >= limits.peers) continue;
      else if (this.hears(contact, "direct")) hears.push(contact.id);
      else if (this.hears(contact, "forwarded")) hearsForwarded.push(contact.id);
    }
    if (isSameList(hears, this.card.hears) && isSameList(hearsForwarded, this.card.hearsForwarded)) return;
    this.changeCard({ hears, hearsForwarded });
  }

  receive(from: string, bytes: Uint8Array, isForwarded: boolean): void {
    const { self, transport, takeUpdate, localNow, dropped } = this.parts;
    const datagram = this.isWithinRate(from) && this.decode(bytes);
    if (!datagram) return;
    const { origin = from, destination = self } = datagram.relay ?? {};
    if (destination !== self) {
      if (origin === from) transport.send(destination, bytes);
      return;
    }
    const contact = this.contactIn(origin, datagram.epochs);
    const frame = contact && !contact.hasLeft && this.readFrame(contact, datagram);
    if (!contact || !frame) return;
    if (contact.newestSeq === undefined) contact.firstHeardMs = this.listenedMs;
    contact.heardMs = this.listenedMs;
    const route = from !== origin ? "relayed" : isForwarded ? "forwarded" : "direct";
    const wasDirect = this.hears(contact, "direct");
    if (route === "direct" && !wasDirect) contact.measureAfresh();
    contact.heardByMs[route] = this.listenedMs;
    contact.meter.rate.add(bytes.length + PACKET_OVERHEAD_BYTES, localNow());
    if (frame.ack !== undefined) contact.outbox.acknowledge(frame.ack);
    contact.outbox.owesAck ||= datagram.wantsAck;
    const isNewest = contact.file(frame, localNow(), route === "direct" || !wasDirect);
    // Records go first, so that the sample beside them is already supported.
    for (const update of datagram.updates) if (!takeUpdate(update)) dropped("malformed update");
    if (isNewest) this.takeNews(contact, datagram, frame);
    if (datagram.bulletin) this.parts.sharedRun()?.read(origin, datagram.bulletin);
  }

  /** Linked to us, or heard by someone whom we hear. */
  isReachable({ id }: Contact): boolean {
    if (this.linked.has(id)) return true;
    return [...this.contacts.values()].some(
      (other) =>
        (this.hears(other, "direct") || this.hears(other, "forwarded")) && other.card && hearsAtAll(other.card, id),
    );
  }

  private hears(contact: Contact, route: Route): boolean {
    return !contact.hasLeft && this.listenedMs - contact.heardByMs[route] < HEARING_MS;
  }

  /** A burst that was held up looks like a slow link too, so the allowance is bounded, and ends with the link. */
  private silenceFrom({ id, heardMs, clock }: Contact): number {
    const allowanceMs = this.linked.has(id) ? clamp(clock.quickestRoundTripMs - USUAL_ROUND_TRIP_MS, 0, SILENCE_MS) : 0;
    return this.listenedMs - heardMs - allowanceMs;
  }

  /** R4: starts afresh if the other end has. Undefined for a datagram from before either end last did. */
  private contactIn(peer: string, epochs: Epochs | undefined): Contact | undefined {
    let contact = this.contactFor(peer);
    if (!contact || !epochs || contact.hasLeft) return contact;
    if (epochs.own < contact.theirEpoch) return undefined;
    if (contact.theirEpoch !== 0 && epochs.own > contact.theirEpoch) {
      const { epoch, outbox } = contact;
      this.forget(contact);
      contact = this.add(peer, epoch);
      // Our epoch goes on, and so do its numbers.
      contact.outbox.nextSeq = outbox.nextSeq;
    }
    contact.theirEpoch = epochs.own;
    return epochs.theirs === 0 || epochs.theirs === contact.epoch ? contact : undefined;
  }

  private contactFor(peer: string): Contact | undefined {
    const known = this.contacts.get(peer);
    if (known || peer === this.parts.self) return known;
    if (this.contacts.size >= MOST_CONTACTS) {
      const absent = [...this.contacts.values()].filter((contact) => !this.isPresent(contact));
      const [longestGone] = absent.sort((a, b) => lastWordOf(a) - lastWordOf(b));
      if (!longestGone) {
        this.parts.dropped("too many peers");
        return undefined;
      }
      this.forget(longestGone);
    }
    return this.add(peer, ++this.epochs);
  }

  private add(peer: string, epoch: number): Contact {
    const { tuning, journal, remarks } = this.parts;
    const contact = new Contact(peer, epoch, this.listenedMs, tuning, () => journal.enactedOf(peer));
    const { heard = 0, delivered = remarks.latest } = this.chatPositions.get(peer) ?? {};
    this.chatPositions.delete(peer);
    contact.remarks = heard;
    contact.outbox.acknowledged.remarks = delivered;
    this.contacts.set(peer, contact);
    return contact;
  }

  private forget({ id, remarks, outbox }: Contact): void {
    this.contacts.delete(id);
    this.chatPositions.set(id, { heard: remarks, delivered: outbox.acknowledged.remarks });
    const [oldest = id] = this.chatPositions.keys();
    if (this.chatPositions.size > MOST_CONTACTS) this.chatPositions.delete(oldest);
  }

  /** S5: the timekeeper is whoever has the lowest id. */
  private setClockBy(contact: Contact, { roomOffsetMs }: LinkReport): void {
    let timekeeper = this.self;
    let slowestMs = 0;
    for (const other of this.contacts.values()) {
      if (!other.report || !this.isPresent(other)) continue;
      if (other.id < timekeeper) timekeeper = other.id;
      slowestMs = Math.max(slowestMs, other.clock.quickestRoundTripMs);
    }
    const { lag, quickestRoundTripMs, offsetMs } = contact.clock;
    const isTimekeeper = contact.id === timekeeper;
    // A jump cannot be undone, so it rests on this datagram alone: older ones may be from before a sleep.
    this.parts.clock.catchUp(roomOffsetMs - lag + quickestRoundTripMs / 2, isTimekeeper ? 0 : slowestMs / 2);
    if (isTimekeeper) this.parts.clock.follow(roomOffsetMs - offsetMs);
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
    if (report) {
      contact.hearReport(report);
      this.setClockBy(contact, report);
    }
    if (card) {
      contact.card = card;
      for (const peer of [...card.hears, ...card.hearsForwarded]) this.contactFor(peer);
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
