import { createNanoEvents } from "nanoevents";
import * as Y from "yjs";
import { RoomAccess } from "./access/access.ts";
import { Gate } from "./access/gate.ts";
import { type Identity, type IdentityOptions, identityIn } from "./access/identity.ts";
import { Introductions } from "./access/introductions.ts";
import { newSecret } from "./access/keys.ts";
import type { SnapshotStorage } from "./access/snapshots.ts";
import { moduleDataIn, openDocument } from "./access/stored-state.ts";
import { EventQueue, Listeners } from "./events.ts";
import { isDeclaration } from "./graph/records.ts";
import { SceneGraph } from "./graph/scene-graph.ts";
import type { Host } from "./host.ts";
import { limits } from "./limits.ts";
import { AntiEntropy } from "./log/anti-entropy.ts";
import { RecordLog } from "./log/record-log.ts";
import { RedundantSender } from "./log/redundant-sender.ts";
import { readRoomFile, splitAttachments, writeRoomFile } from "./log/room-file.ts";
import type { ModuleContext, ModuleEvents, RoomModule } from "./module.ts";
import { waitForTurn } from "./ownership/turns.ts";
import { DEFAULT_TUNING, type StreamTuning } from "./pose/traffic.ts";
import { Messages } from "./session/messages.ts";
import { Participants } from "./session/participants.ts";
import { HEARING_MS } from "./session/relay.ts";
import { RoomClock } from "./session/room-clock.ts";
import { Session } from "./session/session.ts";
import type { Transport } from "./transport/port.ts";
import {
  type Access,
  type Body,
  type Entity,
  type EntityInit,
  type Json,
  type Participant,
  type Room,
  type RoomEvents,
  type RoomStatus,
  refuse,
  type Verdict,
} from "./types.ts";
import { encodeBare } from "./wire/datagram.ts";

export const HAS_LEFT = "this peer has left the room";
/** This many writes in a frame get a datagram each, at once. More would only flood the link. */
const PROMPT_WRITES = 16;
const COMPACT_OWN_MS = 1_000;
const COMPACT_ABSENT_MS = 10_000;
const EVENTS = ["join", "leave", "spawn", "despawn", "message", "access", "gather", "frame", "close"] as const;
const NO_CHANGES = { changed: new Map() };

export interface RoomOptions extends IdentityOptions {
  host: Host;
  transport: Transport;
  name: string;
  /** Stays the same across reloads, so that the new peer replaces the old avatar. */
  person?: string;
  /** A file from `save()`. */
  saved?: Uint8Array;
  modules?: RoomModule[];
  /** For a helper: that of the peer in whose page it runs, and whose key and role it shares. */
  sponsor?: Access;
  snapshots?: SnapshotStorage;
  /** How far the task has got, for a snapshot. */
  label?(): string;
  /** Has no avatar, as a keeper. */
  invisible?: boolean;
  tuning?: Partial<StreamTuning>;
  /** For storage that appends: each change to the document, and each attachment. `roomFileOf` makes a file of them. */
  onUpdate?(update: Uint8Array): void;
  /** Messages wait until the frame after this resolves. Others may greet a newcomer before its page can listen. */
  listening?: Promise<void>;
  /** For experiments: takes the updates that datagrams repeat, in place of the document. False if one is malformed. */
  takeUpdate?(update: Uint8Array): boolean;
  /** For measuring: the time of each new sample, on its sender's clock. */
  onSample?(peer: string, atMs: number): void;
}

function requireText(what: string, text: unknown, longest: number): void {
  if (typeof text !== "string") throw new TypeError(`the ${what} must be a string`);
  if ([...text].length > longest) throw new RangeError(`the ${what} is too long: the limit is ${longest} characters`);
}

/** Throws, before it touches the network, if the name is too long, a key is malformed or the file is damaged. */
export function createRoom(options: RoomOptions): Room {
  requireText("name", options.name, limits.nameLength);
  if (options.person !== undefined) requireText("person id", options.person, limits.idLength);
  if (options.modules?.some((module) => typeof module !== "function"))
    throw new TypeError("each module must be a function");
  return new LocalRoom(options);
}

/** Whether anyone has done more in the room than declare what is part of the page. */
export const hasWork = (room: Room): boolean => LocalRoom.hasWork(room as LocalRoom);

/** One participant's parts, wired to each other and to the network, and run once a frame. */
class LocalRoom implements Room {
  readonly id: string;
  readonly access: RoomAccess;
  readonly #options: RoomOptions;
  readonly #doc: Y.Doc;
  readonly #listeners = new Listeners<RoomEvents>(EVENTS);
  readonly #modules = createNanoEvents<ModuleEvents>();
  readonly #queue = new EventQueue();
  readonly #dropped: Record<string, number> = {};
  readonly #localNow: () => number;
  readonly #clock: RoomClock;
  readonly #log: RecordLog;
  readonly #gate: Gate;
  readonly #introductions: Introductions | undefined;
  readonly #redundancy: RedundantSender;
  readonly #antiEntropy: AntiEntropy;
  readonly #session: Session;
  readonly #participants: Participants;
  readonly #messages: Messages;
  readonly #graph: SceneGraph;
  readonly #stopLoop: () => void;
  readonly #savers: (() => (Uint8Array | undefined)[])[] = [];
  #untakenAttachments: Uint8Array | undefined;
  #lastFrameMs = 0;
  #writesThisFrame = 0;
  #compactedMs = { own: 0, absent: 0 };
  #hasLeft = false;
  #isOpen = false;
  #hasLinked = false;
  #earlyMessages: (() => void)[] | undefined;

  constructor(options: RoomOptions) {
    const { host, transport, saved, modules = [] } = options;
    const { document, attachments } = saved ? splitAttachments(readRoomFile(saved)) : {};
    const doc = document ? openDocument(document, options.code ?? "") : new Y.Doc();
    const sponsor = options.sponsor && RoomAccess.gateOf(options.sponsor);
    const identity: Identity = sponsor
      ? { ...sponsor.identity, self: sponsor.contacts.nextHelperId(), store: undefined }
      : identityIn(doc, host.secret ?? newSecret, options);
    doc.clientID = Number.parseInt(identity.self, 16);
    this.id = identity.self;
    this.#options = options;
    this.#doc = doc;
    this.#untakenAttachments = attachments;

    const startMs = host.now();
    const localNow = (): number => host.now() - startMs;
    const dropped = (cause: string): void => this.#drop(cause);
    const [self, queue, tuning] = [this.id, this.#queue, { ...DEFAULT_TUNING, ...options.tuning }];
    const clock = new RoomClock(localNow);
    const log = new RecordLog(doc, self, clock, dropped);
    const gate = new Gate(identity, {
      ...{ doc, log, sponsor, dropped },
      name: options.name,
      peers: () => this.#session.peers,
      // Someone who comes with a scene of their own is not yet under way, until they have met someone.
      hasWork: () => LocalRoom.hasWork(this) || ((Boolean(saved) || this.#hasLinked) && moduleDataIn(doc).length > 0),
      onRules: () => this.#isOpen && queue.after(() => this.#read(NO_CHANGES)),
    });
    const redundancy = new RedundantSender(doc, self);
    const antiEntropy: AntiEntropy = new AntiEntropy({
      doc,
      now: localNow,
      isPresent: (peer) => session.peers.silenceOf(peer) < HEARING_MS,
      isLinked: (peer) => session.peers.isLinked(peer),
      pull: (from) => transport.pull(from),
    });
    const session = new Session({
      ...{ self, tuning, localNow, clock, log, redundancy, antiEntropy, dropped },
      guard: gate,
      name: options.name,
      person: options.person ?? self,
      isInvisible: Boolean(options.invisible),
      transport: {
        send: (to, bytes) => {
          transport.send(to, bytes);
          this.#modules.emit("sent", to, bytes);
        },
        sendInOrder: (to, bytes) => transport.sendInOrder(to, bytes),
        fanOut: transport.fanOut,
      },
      takeUpdate: options.takeUpdate ?? ((update) => redundancy.apply(update)),
      onHeard: (peer) => {
        options.onSample?.(peer.id, peer.newestSampleMs);
        this.#participants.heard(peer);
        this.#graph.grips.follow();
      },
    });
    this.#localNow = localNow;
    this.#clock = clock;
    this.#log = log;
    this.#gate = gate;
    this.#redundancy = redundancy;
    this.#antiEntropy = antiEntropy;
    this.#session = session;
    this.#participants = new Participants(session.peers, localNow, (event, participant) => {
      if (event === "leave") this.#graph.creatorCameOrWent(participant.id);
      queue.add(() => this.#listeners.emit(event, participant));
      if (event === "join") this.#graph.creatorCameOrWent(participant.id);
    });
    this.access = new RoomAccess(gate, {
      ...{ doc, log, session, localNow },
      storage: options.snapshots,
      roomNow: () => clock.now(),
      date: host.date ?? localNow,
      label: () => options.label?.() ?? "",
      act: (action) => {
        if (this.#hasLeft) return refuse(HAS_LEFT);
        return queue.after(() => {
          this.#graph.settle({ all: true });
          return action();
        });
      },
      onGather: (position, by) => queue.add(() => this.#listeners.emit("gather", position, by)),
    });
    gate.events.on("change", () => queue.add(() => this.#listeners.emit("access")));
    this.#introductions = sponsor ? undefined : this.#addIntroductions();
    this.#messages = new Messages({
      ...{ channels: session.channels, localNow, dropped },
      present: () => [...session.peers.known.values()].filter(({ id }) => this.#participants.shown.has(id)),
      onMessage: (message) => {
        const emit = (): void => this.#listeners.emit("message", message);
        if (this.#earlyMessages) this.#earlyMessages.push(emit);
        else queue.add(emit);
      },
    });
    this.#graph = new SceneGraph({
      ...{ self, log, session, clock, tuning, queue, localNow, dropped },
      isPresent: (peer) => this.#participants.shown.has(peer),
      closed: () => (this.#hasLeft ? HAS_LEFT : undefined),
      refusal: () => gate.refusal,
      onEntity: (event, entity) => this.#listeners.emit(event, entity),
      onRelease: (entity, velocity) => this.#modules.emit("release", entity, velocity),
    });

    const context = this.#moduleContext();
    if (!options.takeUpdate) session.channels.add("anti-entropy", antiEntropy);
    for (const install of modules) install(context);
    if (options.listening) this.#holdMessages(options.listening);
    this.#open();
    this.#stopLoop = host.loop(() => this.#frame());
  }

  static hasWork(room: LocalRoom): boolean {
    return room.#log.counted.some(({ record }) => !isDeclaration(record));
  }

  spawn(init: EntityInit = {}): Entity {
    return this.#graph.spawn(init);
  }

  declare(id: string, init: EntityInit = {}): Entity {
    return this.#graph.declare(id, init);
  }

  entity(id: string): Entity | undefined {
    return this.#graph.entity(id);
  }

  entities(): Entity[] {
    return this.#graph.entities();
  }

  track(body: Body, ageMs = 0): void {
    this.#session.track(body, ageMs);
    this.#modules.emit("track");
    // Now, and not at the next frame, which would make every sample half a frame older.
    this.#session.sender.send("poses");
  }

  setAway(isAway: boolean): void {
    this.#session.setAway(isAway);
  }

  participants(): Participant[] {
    return [...this.#participants.shown.values()];
  }

  send(type: string, data: Json, options: { to?: string; reliable?: boolean } = {}): Verdict {
    const verdict = this.#hasLeft ? refuse(HAS_LEFT) : this.#messages.send(type, data, options);
    if (verdict.ok) this.#session.sender.send("anything");
    return verdict;
  }

  on<Name extends keyof RoomEvents>(event: Name, listener: RoomEvents[Name]): () => void {
    return this.#listeners.on(event, listener);
  }

  now(): number {
    return this.#clock.now();
  }

  status(): RoomStatus {
    return { links: this.#session.links(), dropped: { ...this.#dropped } };
  }

  digest(): string {
    return this.#graph.digest();
  }

  save(): Uint8Array {
    if (!this.#hasLeft) this.#queue.after(() => this.#settle());
    return writeRoomFile(this.#doc, [this.#untakenAttachments, ...this.#savers.flatMap((give) => give())]);
  }

  leave(): void {
    if (this.#hasLeft) return;
    this.#hasLeft = true;
    try {
      this.#queue.after(() => {
        this.#graph.grips.releaseAll();
        this.#settle();
        this.#modules.emit("leave");
      });
      this.#listeners.emit("close");
    } finally {
      this.#session.sender.send("goodbye");
      this.#stopLoop();
      this.#options.transport.close();
    }
  }

  #open(): void {
    const [doc, log, queue] = [this.#doc, this.#log, this.#queue];
    const { peers, sender, receiver, stream } = this.#session;
    const { transport, takeUpdate } = this.#options;
    const gate = this.#gate;
    gate.open();
    log.read();
    this.#isOpen = true;
    doc.on("update", (update: Uint8Array, _origin: unknown, _doc: Y.Doc, transaction: Y.Transaction) => {
      this.#redundancy.note(update, transaction.local, this.#localNow());
      if (!transaction.local) {
        // First, so that nothing which this leads to is sent to someone who has just been removed.
        if (gate.read(transaction)) gate.review();
        this.#read(transaction);
      } else if (this.#writesThisFrame++ < PROMPT_WRITES) sender.send("anything");
      this.#keep(update);
    });
    doc.on("afterAllTransactions", () => {
      // H4: Yjs would keep a writer's deletion of what has yet to be written, and carry it out after they were removed.
      if (gate.store) doc.store.pendingDs = null;
      queue.flush();
    });
    gate.review();
    gate.register();
    this.#modules.emit("open");
    log.compactAbsent(() => true);
    queue.flush();
    transport.open(this.id, takeUpdate ? new Y.Doc() : doc, {
      gatekeeper: gate,
      linked: (peer) => {
        this.#hasLinked = true;
        peers.link(peer);
        this.#modules.emit("link", peer);
      },
      unlinked: (peer) => {
        peers.unlink(peer);
        this.#modules.emit("unlink", peer);
      },
      datagram: (from, bytes, isForwarded = false) => queue.after(() => receiver.receive(from, bytes, isForwarded)),
      broadcast: (from, bytes) => queue.after(() => stream?.receive(from, bytes)),
      isSentInDatagrams: (peer, update) =>
        (peers.known.get(peer)?.leastGapMs ?? 0) > 0 && !this.#hasLeft && this.#redundancy.isRepeating(update),
      dropped: (cause) => this.#drop(cause),
    });
  }

  #read(changes: { changed: ReadonlyMap<object, unknown> }): void {
    this.#log.read(changes);
    this.#graph.reconcile();
    this.#modules.emit("sync");
  }

  /** Stores what is so far only in memory. */
  #settle(): void {
    this.#graph.settle({ all: true });
    this.#gate.repair();
  }

  #addIntroductions(): Introductions {
    const { channels, peers } = this.#session;
    const introductions = new Introductions({
      peers,
      contacts: this.#gate.contacts,
      send: (to, bytes) => this.#options.transport.send(to, encodeBare({ channel, bytes })),
      identify: (peer, certificate) => this.#gate.identify(peer, certificate),
    });
    const channel = channels.addBare("certificates", introductions);
    return introductions;
  }

  #holdMessages(listening: Promise<void>): void {
    const early: (() => void)[] = [];
    this.#earlyMessages = early;
    void listening.then(() => {
      const stop = this.#modules.on("tick", () => {
        stop();
        this.#earlyMessages = undefined;
        for (const emit of early) this.#queue.add(emit);
      });
    });
  }

  #frame(): void {
    const elapsedMs = this.#localNow() - this.#lastFrameMs;
    this.#lastFrameMs += elapsedMs;
    this.#writesThisFrame = 0;
    this.#session.listen(elapsedMs);
    this.#participants.frame();
    this.#queue.flush();
    try {
      this.#listeners.emit("frame", elapsedMs);
    } finally {
      // A listener that throws on every frame must not silence this participant.
      if (!this.#hasLeft) this.#queue.after(() => this.#tick(elapsedMs));
    }
  }

  #tick(elapsedMs: number): void {
    this.#gate.frame();
    this.#introductions?.frame();
    RoomAccess.frame(this.access);
    this.#modules.emit("tick", elapsedMs);
    this.#graph.frame();
    this.#compact();
    this.#antiEntropy.frame();
    this.#session.stream?.frame();
    this.#session.sender.send("anything");
    this.#modules.emit("flush");
  }

  #compact(): void {
    const { peers } = this.#session;
    const { own, absent } = this.#compactedMs;
    if (this.#lastFrameMs - own >= COMPACT_OWN_MS) {
      this.#compactedMs.own = this.#lastFrameMs;
      this.#log.compactOwn();
    }
    const overdueMs = this.#lastFrameMs - absent - COMPACT_ABSENT_MS;
    // In turn, so that the first peer's deletions leave the others nothing to send.
    if (overdueMs < 0 || overdueMs < waitForTurn(peers)) return;
    this.#compactedMs.absent = this.#lastFrameMs - (overdueMs % COMPACT_ABSENT_MS);
    this.#log.compactAbsent((author) => {
      const peer = peers.known.get(author);
      return !peer || !peers.isInRoom(peer);
    });
  }

  /** Copies, since the peer goes on sending these very bytes. */
  #keep(update: Uint8Array, { quiet = false } = {}): void {
    this.#options.onUpdate?.(update.slice());
    if (!quiet) this.#modules.emit("update", update.slice());
  }

  #drop(cause: string): void {
    this.#dropped[cause] = (this.#dropped[cause] ?? 0) + 1;
  }

  #moduleContext(): ModuleContext {
    const { host, transport } = this.#options;
    const { channels } = this.#session;
    return {
      room: this,
      log: this.#log,
      doc: this.#doc,
      session: this.#session,
      clock: this.#clock,
      localNow: this.#localNow,
      random: () => host.random(),
      refusal: () => this.#gate.refusal,
      attachments: {
        take: () => {
          const taken = this.#untakenAttachments;
          this.#untakenAttachments = undefined;
          return taken;
        },
        add: (update, options) => this.#keep(update, options),
        onSave: (give) => void this.#savers.push(give),
      },
      addChannel: (name, channel) => channels.add(name, channel),
      addBareChannel: (name, reader) => {
        const channel = channels.addBare(name, reader);
        return (to, bytes) => transport.send(to, encodeBare({ channel, bytes }));
      },
      addPoseDriver: (driver) => void this.#graph.drivers.push(driver),
      place: (entity, pose) => this.#graph.place(entity, pose),
      dropped: (cause) => this.#drop(cause),
      on: (event, listener) => this.#modules.on(event, listener),
    };
  }
}
