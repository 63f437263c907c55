import { bytesToHex } from "@noble/hashes/utils.js";
import type * as Y from "yjs";
import { limits } from "../limits.ts";
import type { RecordLog } from "../log/record-log.ts";
import { RoomFileError, readRoomFile, splitAttachments, writeRoomFile } from "../log/room-file.ts";
import type { Vec3 } from "../math.ts";
import { checkedPosition } from "../pose/validation.ts";
import type { Session } from "../session/session.ts";
import { type Access, OK, ROLES, type Role, refuse, type Snapshot, type Verdict } from "../types.ts";
import type { Link } from "../wire/channel.ts";
import { AccessChannel } from "./access-channel.ts";
import { type Action, type Cut, signDecision } from "./decision.ts";
import type { Gate } from "./gate.ts";
import { HASH } from "./keys.ts";
import { type Base, baseOf, type PolicyStore } from "./policy-store.ts";
import { type SnapshotStorage, Snapshots } from "./snapshots.ts";
import { copyModuleData, countedRecords, documentOf } from "./stored-state.ts";

/** A call to gather that is older than this was for those who were there then. */
const GATHERING_MS = 10_000;

interface AccessOptions {
  doc: Y.Doc;
  log: Pick<RecordLog, "live" | "authors" | "appliedOf" | "version">;
  session: Pick<Session, "peers" | "channels">;
  storage: SnapshotStorage | undefined;
  localNow(): number;
  roomNow(): number;
  date(): number;
  label(): string;
  /** Refuses if this participant has left. Otherwise it stores what is being streamed, and holds events until the end. */
  act(action: () => Verdict): Verdict;
  onGather(position: Vec3, host: string): void;
}

// For Joinery's own page.
export const isHelper = (access: Access, id: string): boolean =>
  (RoomAccess.gateOf(access).contacts.sponsorOf(id) ?? id) !== id;
export const secretKeyOf = (access: Access): string => bytesToHex(RoomAccess.gateOf(access).contacts.person.secret);
export const generationOf = (access: Access): string => RoomAccess.gateOf(access).store?.generation ?? "";

/** The calls of `Access`, which `types.ts` describes. */
export class RoomAccess implements Access {
  readonly #gate: Gate;
  readonly #options: AccessOptions;
  readonly #snapshots: Snapshots;
  readonly #channel = new AccessChannel((link) => this.#hear(link));
  #gatheredMs = -1;

  constructor(gate: Gate, options: AccessOptions) {
    const { doc, log, session, label } = options;
    this.#gate = gate;
    this.#options = options;
    this.#snapshots = new Snapshots({
      ...options,
      version: () => log.version,
      take: () => ({ file: writeRoomFile(doc, []), label: label() }),
    });
    session.channels.add("access", this.#channel);
    gate.onReview(() => {
      const generation = gate.store?.generation ?? "";
      if (generation !== this.#channel.own.generation) this.#channel.set({ generation });
      for (const peer of session.peers.known.values()) this.#hear(peer);
    });
  }

  static gateOf(access: Access): Gate {
    return (access as RoomAccess).#gate;
  }

  static frame(access: RoomAccess): void {
    const before = access.#snapshots.all;
    if (access.#gate.store && access.role === "host") access.#snapshots.frame();
    if (access.#snapshots.all !== before) access.#gate.events.emit("change");
  }

  get role(): Role | undefined {
    return this.#gate.roleOf(this.#gate.self);
  }

  get isRemoved(): boolean {
    return this.#gate.standingOf(this.#gate.self) === "removed";
  }

  get hostKey(): string | undefined {
    return this.#gate.hostKey;
  }

  get isLocked(): boolean {
    return this.#gate.store?.policy.isLocked ?? false;
  }

  get mutesEveryone(): boolean {
    return this.#gate.store?.policy.mutesEveryone ?? false;
  }

  get waiting(): Access["waiting"] {
    return this.#knocking(undefined);
  }

  get removed(): Access["removed"] {
    return this.#knocking("removed");
  }

  get snapshots(): readonly Snapshot[] {
    return this.role === "host" ? this.#snapshots.all : [];
  }

  keyOf(id: string): string | undefined {
    return this.#gate.keyOf(id);
  }

  roleOf(id: string): Role | undefined {
    return this.#gate.roleOf(id);
  }

  isMuted(id: string): boolean {
    const key = this.keyOf(id);
    return key !== undefined && (this.#gate.store?.policy.isMuted(key) ?? false);
  }

  lock(isLocked: boolean): Verdict {
    return this.#asHost((store) => {
      if (Boolean(isLocked) === store.policy.isLocked) return OK;
      return this.#decide(store, isLocked ? { type: "lock", members: this.#members(store) } : { type: "unlock" });
    });
  }

  admit(id: string): Verdict {
    return this.#about(id, (store, key) => {
      const standing = store.policy.standingOf(key);
      return standing && standing !== "removed" ? OK : this.#decide(store, { type: "role", key, role: "member" });
    });
  }

  setRole(id: string, role: Role): Verdict {
    return this.#about(id, (store, key) => {
      if (!ROLES.includes(role)) return refuse(`there is no role ${JSON.stringify(role)}: choose ${ROLES.join(", ")}`);
      if (store.policy.standingOf(key) === role) return OK;
      if (role !== "viewer") return this.#decide(store, { type: "role", key, role });
      const { cut, base } = this.#cutOf(store, key);
      return this.#decide(store, { type: "role", key, role, cut }, base);
    });
  }

  remove(id: string): Verdict {
    return this.#about(id, (store, key) => {
      if (store.policy.standingOf(key) === "removed") return OK;
      const { cut, base } = this.#cutOf(store, key);
      return this.#decide(store, { type: "remove", key, cut, members: this.#members(store) }, base);
    });
  }

  mute(isMuted: boolean, id?: string): Verdict {
    const decide = (store: PolicyStore, key?: string): Verdict =>
      this.#decide(store, { type: "mute", key, isMuted: Boolean(isMuted) });
    return id === undefined ? this.#asHost(decide) : this.#about(id, decide);
  }

  gather(position: Vec3): Verdict {
    return this.#asHost(({ generation }) => {
      const spot = checkedPosition(position);
      if (!spot) return refuse(`a spot is three numbers, within ${limits.coordinateMetres} m of the origin`);
      this.#channel.set({ generation, gathering: { position: spot, atMs: this.#options.roomNow() } });
      return OK;
    });
  }

  takeSnapshot(): Verdict {
    return this.#asHost(() => {
      this.#snapshots.take("asked");
      this.#gate.events.emit("change");
      return OK;
    });
  }

  goBack(to: Snapshot | Uint8Array): Verdict {
    return this.#asHost((store) => {
      let earlier: Y.Doc;
      try {
        earlier = documentOf(splitAttachments(readRoomFile(ArrayBuffer.isView(to) ? to : to?.file)).document);
      } catch (error) {
        if (error instanceof RoomFileError) return refuse(error.message);
        throw error;
      }
      const base = baseOf(countedRecords(earlier, store));
      this.#snapshots.take("going back");
      return this.#decide(store, { type: "back", base: base.hash }, base, earlier);
    });
  }

  #knocking(standing: "removed" | undefined): Access["waiting"] {
    const knocks = Array.from(this.#gate.knocks, ([id, { name }]) => ({ id, name }));
    return knocks.filter(({ id }) => this.#gate.standingOf(id) === standing);
  }

  #hear(link: Link): void {
    const { session, roomNow, onGather } = this.#options;
    const peer = session.peers.known.get(link.id);
    if (!peer || !this.#gate.store) return;
    const { generation, gathering } = this.#channel.of(peer);
    peer.isViewer = !this.#gate.mayWrite(peer.id);
    peer.mayWrite = !peer.isViewer && generation === this.#gate.store.generation;
    if (!gathering || gathering.atMs <= this.#gatheredMs || !this.#gate.isHost(peer.id)) return;
    if (Math.abs(roomNow() - gathering.atMs) > GATHERING_MS) return;
    this.#gatheredMs = gathering.atMs;
    onGather(gathering.position, peer.id);
  }

  #asHost(action: (store: PolicyStore) => Verdict): Verdict {
    const { store } = this.#gate;
    if (!store) return refuse("this room has no host");
    return this.role === "host" ? this.#options.act(() => action(store)) : refuse("only a host can do that");
  }

  #about(id: string, action: (store: PolicyStore, key: string) => Verdict): Verdict {
    const { contacts } = this.#gate;
    return this.#asHost((store) => {
      const key = HASH.test(id) ? id : contacts.keyOf(id);
      if (!key) return refuse(`nobody here has the id ${id}`);
      if (key !== id && contacts.sponsorOf(id) !== id) return refuse("a helper has the role of whoever added it");
      return key === this.#gate.key ? refuse("that is you: only another host can do that") : action(store, key);
    });
  }

  /** Those who came in while the room was open. */
  #members(store: PolicyStore): string[] {
    if (store.policy.isLocked) return [];
    const { session, log } = this.#options;
    const present = [...session.peers.known.keys()].flatMap((id) => this.keyOf(id) ?? []);
    const all = new Set([...present, ...store.visitors, ...log.authors.map((author) => store.ownerOf(author))]);
    return [...all].filter((key) => !store.policy.isNamed(key)).slice(0, limits.membersPerLock);
  }

  /** What a link has proved goes before what the document says of whose a log is. */
  #cutOf(store: PolicyStore, key: string): { cut: Cut; base: Base } {
    const { log } = this.#options;
    const theirs = log.authors.filter((author) => (this.keyOf(author) ?? store.ownerOf(author)) === key);
    const logs = [...new Set([...theirs, ...this.#gate.contacts.idsOf(key)])].slice(-limits.logsPerCut);
    const base = baseOf(log.live());
    const lastRecords = Object.fromEntries(logs.map((author) => [author, log.appliedOf(author)]));
    return { cut: { logs: lastRecords, generation: store.generation, base: base.hash }, base };
  }

  #decide(store: PolicyStore, action: Action, base?: Base, earlier?: Y.Doc): Verdict {
    const [gate, { doc }] = [this.#gate, this.#options];
    const { history } = store.policy;
    // Removing someone must always be possible, so the last tenth is kept for that.
    if (history.kept.length >= limits.decisions * (action.type === "remove" ? 1 : 0.9))
      return refuse(
        `the room is at its limit of ${limits.decisions} decisions: save it, and open the file as a new room`,
      );
    const body = { appointment: store.policy.appointmentOf(gate.key), after: history.heads, action };
    const text = signDecision(store.scope, gate.contacts.person, body);
    store.add([text]);
    // In this order, someone who is removed gets the decision that says so, and nothing after it.
    store.writeDecision(text);
    gate.review();
    doc.transact(() => {
      if (earlier) copyModuleData(earlier, doc);
      if (base) store.writeBase(base);
    });
    gate.update();
    return OK;
  }
}
