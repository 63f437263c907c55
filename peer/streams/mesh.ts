import { limits } from "../limits.ts";
import type { Journal } from "../ownership/journal.ts";
import type { Repeater } from "../ownership/repeater.ts";
import type { RoomClock } from "../time/room-clock.ts";
import type { Transport } from "../transport/port.ts";
import { Contact } from "./contact.ts";
import { type Card, type Datagram, DatagramError, decodeDatagram, encodeDatagram } from "./datagram.ts";
import type { OwnMotion } from "./own-motion.ts";
import { chooseRelay, HEARING_MS } from "./routes.ts";

/** O5: with no word for this long, a peer is taken to be gone. */
export const SILENCE_MS = 3_000;
const FORGET_MS = 60_000;
/** Those who have gone are remembered for a while, so there are more contacts than peers. */
const MOST_CONTACTS = 4 * limits.peers;
const MOVING_INTERVAL_MS = 30;
const HEARTBEAT_MS = 250;
const TIMING_INTERVAL_MS = 500;
/** A new link talks at the full rate for this long, so that the clocks agree before anyone can race. */
const GREETING_MS = 1_500;
/** Samples go on for this long after motion ends, so that the receiver sees it end even through loss. */
const SETTLING_MS = 200;
/** A frame longer than this is a stall here, and says nothing about anyone else. */
const LONGEST_LISTENING_MS = 250;

export interface MeshParts {
  self: string;
  transport: Transport;
  localNow(): number;
  clock: RoomClock;
  journal: Journal;
  repeater: Repeater;
  motion: OwnMotion;
  dropped(cause: string): void;
}

/** The datagrams between this peer and all the others. Timeouts run on listening time, which stops when we stall. */
export class Mesh {
  readonly contacts = new Map<string, Contact>();
  listenedMs = 0;
  private cardVersion = 1;
  private readonly linked = new Set<string>();
  private readonly arrivals = new Map<string, number>();
  private arrivalsSinceMs = 0;

  constructor(
    private readonly parts: MeshParts,
    private card: Card,
  ) {}

  setPresence(presence: "here" | "away"): void {
    if (this.card.presence !== "invisible") this.changeCard({ presence });
  }

  private changeCard(changes: Partial<Card>): void {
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

  listen(elapsedMs: number): void {
    this.listenedMs += Math.min(elapsedMs, LONGEST_LISTENING_MS);
    let hearing = 0;
    let isSame = true;
    for (const contact of this.contacts.values()) {
      const silentMs = this.listenedMs - Math.max(contact.heardMs, contact.knownSinceMs);
      if (silentMs > FORGET_MS && !this.isReachable(contact)) this.contacts.delete(contact.id);
      else if (this.hearsDirectly(contact)) isSame &&= this.card.hears[hearing++] === contact.id;
    }
    if (isSame && hearing === this.card.hears.length) return;
    const heard = [...this.contacts.values()].filter((contact) => this.hearsDirectly(contact));
    this.changeCard({ hears: heard.map((contact) => contact.id) });
  }

  receive(from: string, bytes: Uint8Array): void {
    const datagram = this.isWithinRate(from) && this.decode(bytes);
    if (!datagram || datagram.origin === this.parts.self) return;
    if (datagram.destination && datagram.destination !== this.parts.self) {
      if (datagram.origin === from) this.parts.transport.send(datagram.destination, bytes);
      return;
    }
    const contact = this.contactFor(datagram.origin);
    if (!contact || contact.hasLeft) return;
    if (contact.newestSeq === undefined) contact.firstHeardMs = this.listenedMs;
    contact.heardMs = this.listenedMs;
    if (from === contact.id) contact.heardDirectlyMs = this.listenedMs;
    contact.clock.note(datagram.sentMs, this.parts.localNow());
    if (datagram.ack !== undefined) contact.acknowledge(datagram.ack);
    const isNewest = datagram.seq > (contact.newestSeq ?? -1);
    if (isNewest) contact.newestSeq = datagram.seq;
    contact.owesAck ||= datagram.updates.length > 0 || datagram.card !== undefined;
    // Records go first, so that the sample beside them is already supported.
    for (const update of datagram.updates) this.applyUpdate(update);
    if (isNewest) this.takeNews(contact, datagram);
  }

  /** Sends whatever is due. New records make a datagram due at once. */
  send(goodbye = false): void {
    const nowMs = this.parts.localNow();
    for (const contact of this.contacts.values()) {
      if (contact.hasLeft || !this.isReachable(contact)) continue;
      const owed = this.parts.repeater.owedTo(contact.id, contact.acknowledged.updatesThrough, nowMs);
      const isUrgent = goodbye || (owed.updates.length > 0 && this.isPresent(contact));
      if (isUrgent || nowMs - contact.sentMs >= this.intervalFor(contact, nowMs)) {
        this.route(contact, this.compose(contact, owed, goodbye), nowMs);
      }
    }
  }

  /** Linked to us, or heard by someone whom we hear. */
  isReachable({ id }: Contact): boolean {
    if (this.linked.has(id)) return true;
    return [...this.contacts.values()].some((other) => this.hearsDirectly(other) && other.card?.hears.includes(id));
  }

  private hearsDirectly(contact: Contact): boolean {
    return !contact.hasLeft && this.listenedMs - contact.heardDirectlyMs < HEARING_MS;
  }

  private contactFor(peer: string): Contact | undefined {
    const known = this.contacts.get(peer);
    if (known || peer === this.parts.self) return known;
    if (this.contacts.size >= MOST_CONTACTS) {
      this.parts.dropped("too many peers");
      return undefined;
    }
    const contact = new Contact(peer, this.listenedMs, () => this.parts.journal.enactedOf(peer));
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

  private applyUpdate(update: Uint8Array): void {
    if (!this.parts.repeater.apply(update)) this.parts.dropped("malformed update");
  }

  private takeNews(contact: Contact, { timing, card, sample, goodbye }: Datagram): void {
    const { clock } = contact;
    if (timing) {
      clock.theirLeastLag = timing.leastLag;
      // Following every estimate's error would make the whole room's clock run fast.
      this.parts.clock.follow(timing.roomOffsetMs - clock.offsetMs - 1 - clock.jitterMs / 8);
    }
    if (card) {
      contact.card = card;
      for (const peer of card.hears) this.contactFor(peer);
    }
    if (sample) contact.accept(sample, this.parts.localNow());
    contact.hasLeft = goodbye;
  }

  private intervalFor(contact: Contact, nowMs: number): number {
    const isGreeting = this.listenedMs - Math.max(contact.firstHeardMs, contact.knownSinceMs) < GREETING_MS;
    const isMoving = nowMs - this.parts.motion.movedAtMs < SETTLING_MS;
    const hasNews = contact.owesAck || contact.acknowledged.cardVersion < this.cardVersion;
    return isGreeting || ((isMoving || hasNews) && this.isPresent(contact)) ? MOVING_INTERVAL_MS : HEARTBEAT_MS;
  }

  private compose(contact: Contact, owed: { updates: Uint8Array[]; through: number }, goodbye: boolean): Datagram {
    const { self, motion, journal, clock } = this.parts;
    const nowMs = this.parts.localNow();
    // A card and a full load of records do not fit together. Records go first, as they are soon acknowledged.
    const hasCard = contact.acknowledged.cardVersion < this.cardVersion && owed.updates.length === 0;
    const { leastLag } = contact.clock;
    const isGreeting = this.listenedMs - contact.firstHeardMs < GREETING_MS;
    const hasTiming = leastLag !== undefined && (isGreeting || nowMs - contact.timedMs >= TIMING_INTERVAL_MS);
    if (hasTiming) contact.timedMs = nowMs;
    contact.sentMs = nowMs;
    contact.owesAck = false;
    return {
      origin: self,
      seq: contact.numberDatagram({ updatesThrough: owed.through, cardVersion: hasCard ? this.cardVersion : 0 }),
      sentMs: Math.round(nowMs),
      ack: contact.newestSeq,
      sample: {
        body: motion.body,
        atMs: Math.round(motion.sampleTime(nowMs)),
        cuts: motion.cuts,
        event: journal.latestEvent,
      },
      timing: hasTiming ? { leastLag, roomOffsetMs: clock.offsetMs } : undefined,
      card: hasCard ? { ...this.card, hears: this.card.hears.slice(0, limits.peers) } : undefined,
      updates: owed.updates,
      goodbye,
    };
  }

  private route(contact: Contact, datagram: Datagram, nowMs: number): void {
    const { self, transport } = this.parts;
    const relay = chooseRelay(self, contact, this.contacts, this.listenedMs);
    contact.isRelayed = relay !== undefined || !this.hearsDirectly(contact);
    if (relay) transport.send(relay.id, encodeDatagram({ ...datagram, destination: contact.id }));
    // The direct way is still tried now and then, or nobody would learn that it had come back.
    if (!relay || nowMs - contact.probedMs >= HEARTBEAT_MS) {
      contact.probedMs = nowMs;
      transport.send(contact.id, encodeDatagram(datagram));
    }
  }
}
