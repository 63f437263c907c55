import * as v from "valibot";
import * as Y from "yjs";
import { ModelShelf } from "../../modules/assets/shelf.ts";
import { changesAccess, foundingIn, PolicyStore } from "../../peer/access/policy-store.ts";
import { limits } from "../../peer/limits.ts";
import { compareText, isOnClock } from "../../peer/log/record.ts";
import { RecordLog } from "../../peer/log/record-log.ts";
import type { ModuleContext } from "../../peer/module.ts";
import { RoomClock } from "../../peer/session/room-clock.ts";
import type { PlaceView } from "../api.ts";
import { readScene, type Scene } from "../scene/scene.ts";
import { readStoredText } from "../scene/stored.ts";
import { WorldDerivation } from "./derivation.ts";
import { surveyPlan } from "./plan.ts";
import { RecordIndex } from "./record-index.ts";
import { ASSEMBLY_TYPES, assemblySchema, type Fact, type WorldRecord } from "./records.ts";
import type { World } from "./world.ts";

/** The version of the assembly task's records, stored with each scene. */
const SCENE_FORMAT = 1;

const storedSceneSchema = v.object({ format: v.literal(SCENE_FORMAT), text: v.string() });
const newerSceneSchema = v.object({ format: v.pipe(v.number(), v.gtValue(SCENE_FORMAT)) });

export interface AssemblyStateEvents {
  /** `batch` is empty when only a scene arrived. */
  changed(batch: WorldRecord[]): void;
  dropped(cause: string): void;
}

/** Everything that a room's document says: its scenes (W4), its records, and the world that they make. */
export class AssemblyState {
  /** Undefined until the room has a scene. */
  world: World | undefined;
  places: PlaceView[] = [];
  private readonly storedScenes: Y.Map<unknown>;
  private readonly scenes = new Map<string, Scene | "unreadable">();
  private readonly derivations = new Map<string, WorldDerivation>();
  private readonly recordIndexes = new Map<string, RecordIndex>();

  private readonly log: ModuleContext["log"];
  private readonly clock: ModuleContext["clock"];

  constructor(
    { doc, log, clock }: Pick<ModuleContext, "doc" | "log" | "clock">,
    readonly self: string,
    private readonly events: AssemblyStateEvents,
    readonly models = new ModelShelf(),
  ) {
    this.log = log;
    this.clock = clock;
    this.storedScenes = doc.getMap("scenes");
    log.define({
      names: ASSEMBLY_TYPES,
      schema: assemblySchema,
      apply: (batch) => {
        // With its records, so that a joiner sees things where they are, not gliding there from where they began.
        this.readStoredScenes();
        this.apply(batch);
      },
      replace: (all) => {
        this.restart();
        this.apply(all);
      },
      isLive: (record) => this.recordIndexOf(record.scene).matters(record),
    });
  }

  /** Takes in any scene that has come without records. */
  readScenes(): void {
    if (this.readStoredScenes()) this.apply([]);
  }

  /** Two who start a room with one scene write the same value under one key, so neither write is missed. */
  start(scene: Scene): void {
    this.models.adopt(scene.models.values());
    if (this.scenes.has(scene.hash)) return;
    this.scenes.set(scene.hash, scene);
    this.storedScenes.set(scene.hash, { format: SCENE_FORMAT, text: scene.text });
    this.apply([]);
  }

  write(fact: Fact): WorldRecord {
    if (!this.world) throw new Error("A record was written before the room had a scene");
    const handEvent = fact.type === "take" || fact.type === "release";
    const fields = { scene: this.world.scene.hash, ...fact };
    return this.log.write(fields, { handEvent }) as WorldRecord;
  }

  /** Sends all that `writes` writes as one update, so that nobody sees a state in between. */
  together<Result>(writes: () => Result): Result {
    return this.log.transact(writes);
  }

  /** The ids of the records that keep a screw or nail in its part. */
  recordsLodging(fastener: string): string[] {
    const { insertions, fastenings, joins } = this.recordIndex;
    return [
      ...[...insertions.values(), ...joins.values()].filter((record) => record.fastener === fastener),
      ...[...fastenings.values()].filter(({ by }) => by?.fastener === fastener),
    ].map(({ id }) => id);
  }

  /** The team's time. Once it is finished, every peer gives the same. */
  elapsedMs(isFinished: boolean): number {
    const { beganAt, fastenings } = this.recordIndex;
    if (!isFinished) return Math.max(0, this.clock.now() - beganAt);
    // Times past the limit count only where all the work was stamped past it.
    const latestMs = limits.roomMs + (beganAt > limits.roomMs ? beganAt : 0);
    let endMs = 0;
    for (const { at } of fastenings.values()) if (at <= latestMs) endMs = Math.max(endMs, at);
    return Math.max(0, endMs - beganAt);
  }

  get recordIndex(): RecordIndex {
    return this.recordIndexOf(this.world?.scene.hash ?? "");
  }

  /** Each scene becomes a new object, which tells all that shows it to start afresh. */
  private restart(): void {
    this.readStoredScenes();
    this.recordIndexes.clear();
    this.derivations.clear();
    const hasAny = [...this.storedScenes.keys()].some((hash) => this.scenes.get(hash) !== "unreadable");
    for (const [hash, scene] of this.scenes) {
      if (hasAny && !this.storedScenes.has(hash)) this.scenes.delete(hash);
      else if (scene !== "unreadable") this.scenes.set(hash, { ...scene });
    }
  }

  private recordIndexOf(hash: string): RecordIndex {
    const recordIndex = this.recordIndexes.get(hash) ?? new RecordIndex();
    this.recordIndexes.set(hash, recordIndex);
    return recordIndex;
  }

  private readStoredScenes(): boolean {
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

  private apply(batch: WorldRecord[]): void {
    for (const hash of new Set(batch.map((record) => record.scene))) {
      this.recordIndexOf(hash).apply(batch.filter((record) => record.scene === hash));
    }
    // A room opens with everything at rest, not replaying the last fall before it was saved.
    for (const record of this.log.isOpening ? batch.filter(isOnClock) : [])
      if (record.type === "rest") this.clock.raiseTo(record.at + record.durationMs);
    for (const [hash, scene] of this.scenes) {
      if (scene !== "unreadable" && !this.derivations.has(hash))
        this.derivations.set(hash, new WorldDerivation(scene, this.recordIndexOf(hash)));
    }
    const before = this.world;
    const [world] = Array.from(this.derivations.values(), (each) => each.next()).sort(mostBuiltFirst);
    this.world = world;
    const isSamePlan = world?.assembly === before?.assembly && !world?.seated.size && !before?.seated.size;
    if (world && !isSamePlan) this.places = surveyPlan(world);
    this.events.changed(batch);
  }
}

const mostBuiltFirst = (a: World, b: World): number =>
  b.assembly.fixed.size - a.assembly.fixed.size ||
  b.entities.size - b.scene.tools.length - (a.entities.size - a.scene.tools.length) ||
  compareText(a.scene.hash, b.scene.hash);

/** A room that is only read, from whatever is put into `doc`. `read` takes that in. */
export function readOnlyRoom(dropped: (cause: string) => void, models?: ModelShelf) {
  const [doc, clock] = [new Y.Doc(), new RoomClock(() => 0)];
  const log = new RecordLog(doc, "", clock, dropped);
  const room = new AssemblyState({ doc, log, clock }, "", { changed: () => {}, dropped }, models);
  let hasNewRules = true;
  doc.on("afterTransaction", (transaction) => {
    hasNewRules ||= changesAccess(transaction);
  });
  let hosts: PolicyStore | undefined;
  const read = (): void => {
    const founding = !hosts && foundingIn(doc);
    if (founding) hosts = new PolicyStore(doc, founding);
    if (hosts && hasNewRules) {
      hosts.read();
      log.setRules(hosts.rulesFor());
    }
    hasNewRules = false;
    log.read();
    room.readScenes();
  };
  return { doc, clock, log, room, read };
}
