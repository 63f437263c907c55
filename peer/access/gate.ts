import { createNanoEvents } from "nanoevents";
import type * as Y from "yjs";
import type { RecordLog } from "../log/record-log.ts";
import { waitForTurn } from "../ownership/turns.ts";
import type { Guard, PeerTable } from "../session/peer-table.ts";
import type { Gatekeeper } from "../transport/port.ts";
import type { Role } from "../types.ts";
import type { Contacts } from "./contacts.ts";
import type { Standing } from "./history.ts";
import type { Identity } from "./identity.ts";
import { hashOf } from "./keys.ts";
import { isWriter } from "./policy.ts";
import { changesAccess, foundingIn, PolicyStore } from "./policy-store.ts";

/** A knock is repeated twice in this time. */
const KNOCK_MS = 7_000;
/** What a host writes usually comes by itself within this time, and then nobody else need write it. */
const REPAIR_MS = 1_000;

interface GateOptions {
  doc: Y.Doc;
  log: Pick<RecordLog, "setRules">;
  name: string;
  /** The gate of the page that this peer is a helper in. */
  sponsor: Gate | undefined;
  peers(): PeerTable;
  /** Whether the room is under way, with no host. */
  hasWork(): boolean;
  /** The log has new rules, and should be read. */
  onRules(): void;
  dropped(cause: string): void;
}

/** H1 to H3: who each peer is, and whether anything may pass between it and this one. */
export class Gate implements Gatekeeper, Guard {
  /** `review`: who is admitted may have changed. `change`: anything at all has. */
  readonly events = createNanoEvents<{ review(): void; change(): void }>();
  readonly self: string;
  readonly contacts: Contacts;
  store: PolicyStore | undefined;
  policyDigest: string | undefined;
  /** For a host, by peer. */
  readonly knocks = new Map<string, { name: string; atMs: number }>();
  #isOpenForGood = false;
  #repairAtMs: number | undefined;
  #reviewed = "";

  constructor(
    readonly identity: Identity,
    private readonly options: GateOptions,
  ) {
    this.self = identity.self;
    this.contacts = identity.contacts;
    this.store = identity.store;
  }

  get key(): string {
    return this.contacts.person.fingerprint;
  }

  get certificate(): string {
    return this.contacts.certificate;
  }

  get hostKey(): string | undefined {
    return this.store?.founding.hostKey;
  }

  get heads(): string[] {
    return this.store?.policy.history.heads ?? [];
  }

  get knock(): string | undefined {
    return this.roleOf(this.self) ? undefined : this.options.name;
  }

  /** Why this participant can change nothing, if so. */
  get refusal(): string | undefined {
    const standing = this.standingOf(this.self);
    if (isWriter(standing)) return undefined;
    if (standing === "viewer") return "you are a viewer here, and can change nothing";
    return standing ? "a host has removed you from this room" : "you are waiting for a host to let you in";
  }

  /** Once the modules are there, and before the log is first read. */
  open(): void {
    if (this.store) this.#setRules();
    this.#followSponsor();
  }

  /** Undefined for a stranger, and for someone who must wait. */
  standingOf(id: string): Standing | undefined {
    const key = this.contacts.keyOf(id);
    if (!this.store) return key || this.options.peers().isLinked(id) ? "member" : undefined;
    const standing = key === undefined ? undefined : this.store.policy.standingOf(key);
    return standing === "host" && this.contacts.sponsorOf(id) !== id ? "member" : standing;
  }

  roleOf(id: string): Role | undefined {
    const standing = this.standingOf(id);
    return standing === "removed" ? undefined : standing;
  }

  keyOf(id: string): string | undefined {
    return this.contacts.keyOf(id);
  }

  admits(id: string): boolean {
    if (this.contacts.sponsorOf(id) === this.contacts.self) return true;
    return this.roleOf(id) !== undefined && this.roleOf(this.self) !== undefined;
  }

  mayWrite(id: string): boolean {
    return isWriter(this.standingOf(id));
  }

  isHost(id: string): boolean {
    return this.standingOf(id) === "host";
  }

  knows(id: string): boolean {
    return this.contacts.certificateOf(id) !== undefined;
  }

  identify(id: string, certificate: string): boolean {
    const peers = this.options.peers();
    const isNew = !this.knows(id);
    const isProved = this.contacts.add(id, certificate, (other) => peers.known.has(other));
    if (!isProved) this.options.dropped("false identity");
    else if (isNew) peers.meetIfHeardOf(id);
    return isProved;
  }

  secretWith(id: string): Uint8Array | undefined {
    return this.contacts.secretsWith(id)?.server;
  }

  tag(destination: string, datagram: Uint8Array): void {
    if (!this.options.sponsor) this.contacts.tag(destination, datagram);
  }

  isFrom(origin: string, relay: string, datagram: Uint8Array): boolean {
    // A helper's page has checked what it passes on.
    return this.options.sponsor !== undefined || this.contacts.isFrom(origin, relay, datagram);
  }

  /** H2: the first host that is heard of is trusted, unless the room is already under way without one. */
  hearHost(hostKey: string): void {
    if (this.store) return;
    this.#isOpenForGood ||= this.options.hasWork();
    if (!this.#isOpenForGood) this.found(hostKey);
  }

  found(hostKey: string): void {
    const { room, curve } = this.identity;
    this.store = new PolicyStore(this.options.doc, { hostKey, room }, curve);
    this.update();
    this.register();
  }

  hearKnock(id: string, name: string | undefined): void {
    const before = this.knocks.get(id)?.name;
    if (name === undefined || this.roleOf(id) || !this.isHost(this.self)) this.knocks.delete(id);
    else this.knocks.set(id, { name, atMs: this.options.peers().listenedMs });
    if (this.knocks.get(id)?.name !== before) this.events.emit("change");
  }

  decisionsAfter(heads: string[]): string[] {
    return this.store?.policy.history.after(heads).map(({ text }) => text) ?? [];
  }

  hearDecisions(texts: string[]): void {
    const before = this.store?.policy;
    if (this.store?.add(texts)) this.options.dropped("forged decision");
    if (this.store?.policy === before) return;
    this.store?.read();
    this.#repairSoon();
    this.update();
  }

  onReview(listener: () => void): void {
    this.events.on("review", listener);
  }

  /** Before the log reads a transaction from elsewhere. Returns whether `review` should follow. */
  read(transaction: Y.Transaction): boolean {
    if (!changesAccess(transaction)) return false;
    this.#followSponsor();
    this.#repairSoon();
    if (!this.store) return false;
    this.store.read();
    this.#setRules();
    return true;
  }

  /** After the policy has changed by any other way. */
  update(): void {
    this.#setRules();
    this.review();
    this.options.onRules();
  }

  review(): void {
    const { hostKey, heads } = this;
    const reviewed = [hostKey, this.store?.generation, ...heads].join();
    if (reviewed === this.#reviewed) return;
    this.#reviewed = reviewed;
    this.policyDigest = heads.length > 0 ? hashOf(heads.join()).slice(0, 16) : undefined;
    for (const id of this.knocks.keys()) if (this.roleOf(id) || !this.isHost(this.self)) this.knocks.delete(id);
    this.options.peers().review();
    this.events.emit("review");
    this.events.emit("change");
  }

  register(): void {
    this.store?.register(this.self, this.key);
  }

  frame(): void {
    const peers = this.options.peers();
    this.#followSponsor();
    for (const [id, { atMs }] of this.knocks) if (peers.listenedMs - atMs > KNOCK_MS) this.hearKnock(id, undefined);
    if (this.#repairAtMs !== undefined && peers.listenedMs >= this.#repairAtMs) this.repair();
  }

  /** Puts back what a writer has taken out of the document, and takes out a host whom a writer has put in. */
  repair(): void {
    const { doc } = this.options;
    if (this.#repairAtMs === undefined) return;
    this.#repairAtMs = undefined;
    this.register();
    this.store?.repair();
    if (!this.store && foundingIn(doc)) doc.getMap("access").delete("founding");
  }

  #repairSoon(): void {
    const peers = this.options.peers();
    this.#repairAtMs ??= peers.listenedMs + REPAIR_MS + waitForTurn(peers);
  }

  #setRules(): void {
    if (this.store) this.options.log.setRules(this.store.rulesFor(this.key));
  }

  #followSponsor(): void {
    const hostKey = this.options.sponsor?.hostKey;
    if (hostKey && !this.store) this.found(hostKey);
  }
}
