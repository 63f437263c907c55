import * as v from "valibot";
import type * as Y from "yjs";
import { ModelShelf } from "../../modules/assets/shelf.ts";
import { limits } from "../../peer/limits.ts";
import { Journal } from "../../peer/log/record-log.ts";
import type { RoomClock } from "../../peer/session/room-clock.ts";
import type { PlaceView } from "../api.ts";
import { readStoredText } from "../scene-files/stored.ts";
import { Ledger } from "./ledger.ts";
import { surveyPlan } from "./plan.ts";
import { compareText, type Fact, isOnClock, type WorldRecord } from "./records.ts";
import { readScene, type Scene } from "./scene.ts";
import { deriveWorld, type World } from "./world.ts";

/** The version of the document's layout and records, stored with each scene and in each room file. */
export const ROOM_FORMAT = 1;

const storedSceneSchema = v.object({ format: v.literal(ROOM_FORMAT), text: v.string() });
const newerSceneSchema = v.object({ format: v.pipe(v.number(), v.gtValue(ROOM_FORMAT)) });

export interface RoomEvents {
  /** `batch` is empty when only a scene arrived. */
  changed(batch: WorldRecord[]): void;
  dropped(cause: string): void;
}

/** Everything that a room's document says: its scenes (W4), its records, and the world that they make. */
export class Room {
  readonly journal: Journal;
  /** Undefined until the room has a scene. */
  world: World | undefined;
  places: PlaceView[] = [];
  private isOpening = false;
  private readonly storedScenes: Y.Map<unknown>;
  private readonly scenes = new Map<string, Scene | "unreadable">();
  private readonly worlds = new Map<string, World>();
  private mayHaveSuperseded = false;
  private readonly ledgers = new Map<string, Ledger>();

  constructor(
    private readonly doc: Y.Doc,
    readonly self: string,
    private readonly clock: RoomClock,
    private readonly events: RoomEvents,
    readonly models = new ModelShelf(),
  ) {
    this.storedScenes = doc.getMap("scenes");
    this.journal = new Journal(doc, self, { enacted: (batch) => this.enact(batch), dropped: events.dropped });
  }

  /** Takes in what a transaction from elsewhere changed, or with none, the whole document. */
  read(transaction?: Y.Transaction): void {
    const changed: ReadonlyMap<object, unknown> | undefined = transaction?.changed;
    // Records first, so that a joiner sees things where they are, not gliding there from where they began.
    const hasNewScene = this.readScenes();
    this.isOpening = !transaction;
    this.journal.read((log) => changed?.has(log) ?? true);
    this.isOpening = false;
    if (hasNewScene) this.enact([]);
  }

  /** Two who start a room with one scene write the same value under one key, so neither write is missed. */
  start(scene: Scene): void {
    this.models.adopt(scene.models.values());
    if (this.scenes.has(scene.hash)) return;
    this.scenes.set(scene.hash, scene);
    this.storedScenes.set(scene.hash, { format: ROOM_FORMAT, text: scene.text });
    this.enact([]);
  }

  write(fact: Fact): WorldRecord {
    if (!this.world) throw new Error("A record was written before the room had a scene");
    return this.journal.write(fact, this.clock.stamp(), this.world.scene.hash);
  }

  /** Sends all that `writes` writes as one update, so that nobody sees a state in between. */
  together<Result>(writes: () => Result): Result {
    return this.doc.transact(writes);
  }

  /** The ids of the records that keep a screw or nail in its part. */
  recordsLodging(fastener: string): string[] {
    const { insertions, fastenings, joins } = this.ledger;
    return [
      ...[...insertions.values(), ...joins.values()].filter((record) => record.fastener === fastener),
      ...[...fastenings.values()].filter(({ by }) => by?.fastener === fastener),
    ].map(({ id }) => id);
  }

  /** The team's time. Once it is finished, every peer gives the same. */
  elapsedMs(isFinished: boolean): number {
    const { beganAt, fastenings } = this.ledger;
    if (!isFinished) return Math.max(0, this.clock.now() - beganAt);
    // Times past the limit count only where all the work was stamped past it.
    const latestMs = limits.roomMs + (beganAt > limits.roomMs ? beganAt : 0);
    let endMs = 0;
    for (const { at } of fastenings.values()) if (at <= latestMs) endMs = Math.max(endMs, at);
    return Math.max(0, endMs - beganAt);
  }

  trim(): void {
    if (!this.mayHaveSuperseded) return;
    this.mayHaveSuperseded = false;
    this.journal.trimIfWorthwhile((record) => this.ledgerOf(record.scene).matters(record));
  }

  get ledger(): Ledger {
    return this.ledgerOf(this.world?.scene.hash ?? "");
  }

  private ledgerOf(hash: string): Ledger {
    const ledger = this.ledgers.get(hash) ?? new Ledger();
    this.ledgers.set(hash, ledger);
    return ledger;
  }

  private readScenes(): boolean {
    const unread = [...this.storedScenes].filter(([hash]) => !this.scenes.has(hash));
    for (const [hash, stored] of unread) this.scenes.set(hash, this.readStoredScene(hash, stored) ?? "unreadable");
    return unread.length > 0;
  }

  private readStoredScene(hash: string, stored: unknown): Scene | undefined {
    if (v.is(newerSceneSchema, stored)) {
      this.events.dropped("newer version");
      return undefined;
    }
    try {
      const { file, models } = readStoredText(v.parse(storedSceneSchema, stored).text);
      const scene = readScene(file, models);
      if (scene.hash === hash) {
        this.models.adopt(models.values());
        return scene;
      }
    } catch {
      // Counted below, like a scene under the wrong hash.
    }
    this.events.dropped("malformed scene");
    return undefined;
  }

  private enact(batch: WorldRecord[]): void {
    for (const hash of new Set(batch.map((record) => record.scene))) {
      this.ledgerOf(hash).enact(batch.filter((record) => record.scene === hash));
    }
    for (const record of batch.filter(isOnClock)) {
      // A room opens with everything at rest, not replaying the last fall before it was saved.
      if (this.isOpening) this.clock.raiseTo(record.at + (record.type === "rest" ? record.durationMs : 0));
      else this.clock.observe(record.at);
    }
    for (const [hash, scene] of this.scenes) {
      if (scene !== "unreadable") this.worlds.set(hash, deriveWorld(scene, this.ledgerOf(hash), this.worlds.get(hash)));
    }
    const before = this.world;
    const [world] = [...this.worlds.values()].sort(mostBuiltFirst);
    this.world = world;
    const isSamePlan = world?.assembly === before?.assembly && !world?.seated.size && !before?.seated.size;
    if (world && !isSamePlan) this.places = surveyPlan(world);
    this.mayHaveSuperseded ||= batch.length > 0;
    this.events.changed(batch);
  }
}

const mostBuiltFirst = (a: World, b: World): number =>
  b.assembly.fixed.size - a.assembly.fixed.size ||
  b.things.size - b.scene.tools.length - (a.things.size - a.scene.tools.length) ||
  compareText(a.scene.hash, b.scene.hash);
