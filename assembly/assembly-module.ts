import { createNanoEvents } from "nanoevents";
import * as Y from "yjs";
import { ModelExchange } from "../modules/assets/exchange.ts";
import { ModelShelf } from "../modules/assets/shelf.ts";
import type { Remarks } from "../modules/chat.ts";
import { RoomFileError, readRoomFile } from "../peer/log/room-file.ts";
import { type KeptTime, NO_TIME, splitTime, timeAsUpdate } from "../peer/log/saved-time.ts";
import { add, ORIGIN, type Vec3 } from "../peer/math.ts";
import { peerIdOf } from "../peer/peer-id.ts";
import { OwnMotion } from "../peer/pose/sampler.ts";
import { latenciesOf } from "../peer/session/link-status.ts";
import type { Attendance } from "../peer/session/peer-table.ts";
import { RoomClock } from "../peer/session/room-clock.ts";
import type { Sender } from "../peer/session/sender.ts";
import { wireStreams } from "../peer/session/session.ts";
import type { Transport } from "../peer/transport/port.ts";
import { Forcing } from "./actions/forcing.ts";
import { Handling } from "./actions/handling.ts";
import { Hands } from "./actions/hands.ts";
import { Intentions } from "./actions/intentions.ts";
import type { Site } from "./actions/site.ts";
import { Upkeep } from "./actions/upkeep.ts";
import { type Body, HANDS, type PeerEvents } from "./api.ts";
import { type PeerOptions, requireIdentity } from "./peer-options.ts";
import { frozenScene } from "./read-only.ts";
import { standingAt } from "./standing.ts";
import { Animator, type SupportedHand } from "./world/animator.ts";
import type { Physics } from "./world/physics.ts";
import type { Take, WorldRecord } from "./world/records.ts";
import { Room } from "./world/room.ts";
import type { Scene } from "./world/scene.ts";

const AWAY_LETS_GO_MS = 10_000;
/** The most of the team's time that a crash loses. */
const KEEP_TIME_MS = 3_000;

/** One peer's parts, wired to each other and to the network, and run once a frame. `peer.ts` has the calls on them. */
export class PeerCore {
  readonly id: string;
  readonly doc = new Y.Doc();
  readonly models = new ModelShelf();
  readonly events = createNanoEvents<PeerEvents>();
  readonly dropped: Record<string, number> = {};
  readonly localNow: () => number;
  readonly site: Site;
  readonly attendance: Attendance;
  readonly sender: Sender;
  readonly remarks: Remarks;
  readonly hands: Hands;
  readonly intentions: Intentions;
  /** In a scene with a challenge. */
  forcing: Forcing | undefined;
  awaySinceMs: number | undefined;
  filtersPerception = false;
  hasTracked = false;
  hasLeft = false;
  private readonly clock: RoomClock;
  private readonly handling: Handling;
  private readonly upkeep: Upkeep;
  private readonly modelExchange: ModelExchange;
  private readonly transport: Transport;
  private readonly stopLoop: () => void;
  private readonly offsetFromStart: Vec3;
  private shownScene: Scene | undefined;
  private physics: Physics | undefined;
  private lastFrameMs = 0;
  private readonly onUpdate: PeerOptions["onUpdate"];
  /** As it was opened, and then as storage was last told. */
  private keptTime: KeptTime;
  private keptTimeAtMs = 0;

  constructor(options: PeerOptions) {
    const { host, transport, physics, scene, saved, onUpdate, probe } = options;
    requireIdentity(options);
    const opened = saved && splitTime(readRoomFile(saved));
    if (opened) Y.applyUpdate(this.doc, this.models.takeFrom(opened.rest));
    this.keptTime = opened?.time ?? NO_TIME;
    this.onUpdate = onUpdate;
    do this.doc.clientID = Math.floor(host.random() * 2 ** 32);
    while (this.doc.store.clients.has(this.doc.clientID));
    this.id = peerIdOf(this.doc.clientID);
    this.transport = transport;
    this.offsetFromStart = [3 * host.random() - 1.5, 0, host.random()];
    const adopt = (loaded: Physics): void => {
      this.physics = loaded;
    };
    if (physics instanceof Promise) void physics.then(adopt);
    else adopt(physics);

    const startMs = host.now();
    const localNow = (): number => host.now() - startMs;
    const dropped = (cause: string): void => this.drop(cause);
    this.localNow = localNow;
    this.clock = new RoomClock(localNow);
    this.clock.raiseTo(this.keptTime.roomMs);
    const room = new Room(
      this.doc,
      this.id,
      this.clock,
      {
        changed: (batch) => {
          probe?.enacted(batch);
          this.show(batch);
        },
        dropped,
      },
      this.models,
    );
    this.modelExchange = new ModelExchange(transport, this.models, localNow, dropped);
    const motion = new OwnMotion(standingAt(this.offsetFromStart));
    const animator = new Animator({
      self: this.id,
      localNow,
      roomNow: () => this.clock.now(),
      handOf: (take) => this.handOf(take),
      physics: () => this.physics,
      simulated: (id, agoMs) => this.forcing?.poseOf(id, agoMs),
      viewpoints: () =>
        this.filtersPerception
          ? [
              { position: this.body.head.position, latencyMs: 0 },
              ...latenciesOf(this.attendance).filter(({ isVisible }) => isVisible),
            ]
          : [],
    });
    this.site = {
      room,
      animator,
      motion,
      localNow,
      physics: () => this.physics,
      notify: (notice) => this.events.emit("notice", notice),
    };
    const streams = wireStreams(
      { ...options, transport: this.modelExchange.transport },
      {
        self: this.id,
        doc: this.doc,
        localNow,
        clock: this.clock,
        journal: room.journal,
        motion,
        dropped,
        sharedRun: () => this.forcing?.run,
        onChat: (line) => this.events.emit("chat", line),
        onUngated: (update) => {
          this.events.emit("ungated", update.slice());
          this.hands.reconcile();
        },
      },
    );
    ({ attendance: this.attendance, sender: this.sender, remarks: this.remarks } = streams);
    this.hands = new Hands(this.site);
    this.intentions = new Intentions(this.site, this.hands, this.attendance, this.sender);
    this.handling = new Handling(this.site, this.hands, this.attendance);
    this.upkeep = new Upkeep(this.site, this.attendance);

    room.read();
    if (saved && !room.world) throw new RoomFileError("the room file holds no scene that this Joinery can read");
    const keep = (update: Uint8Array): void => {
      // Copies, since the peer goes on sending these very bytes.
      onUpdate?.(update.slice());
      this.events.emit("change", update.slice());
    };
    this.models.onNew = keep;
    this.doc.on("update", (update: Uint8Array, _origin: unknown, _doc: Y.Doc, transaction: Y.Transaction) => {
      streams.repeater.note(update, transaction.local, localNow());
      if (transaction.local) this.sender.send("anything");
      else {
        room.read(transaction);
        this.hands.reconcile();
      }
      keep(update);
    });
    if (scene) room.start(scene);
    streams.open();
    this.stopLoop = host.loop(() => this.frame());
  }

  get scene(): Scene | undefined {
    return this.site.room.world?.scene;
  }

  get body(): Body {
    return this.site.motion.body;
  }

  /** While the team's time runs. Before and after, the records say all there is to say of it. */
  get time(): KeptTime {
    const { world, ledger, places } = this.site.room;
    if (this.forcing) return world?.ending ? NO_TIME : { roomMs: 0, challengeMs: this.forcing.run.state.elapsedMs };
    const isRunning = ledger.parts.size > 0 && places.some(({ state }) => state !== "done");
    return isRunning ? { roomMs: this.clock.now(), challengeMs: 0 } : NO_TIME;
  }

  /** Hands act on a simulation only once they have been tracked, and while their owner is there. */
  feel(): void {
    this.forcing?.feel(this.hasLeft || !this.hasTracked || this.awaySinceMs !== undefined);
  }

  close(): void {
    this.hasLeft = true;
    this.feel();
    this.keepTime();
    this.events.emit("leave");
    this.sender.send("goodbye");
    this.stopLoop();
    this.transport.close();
  }

  private keepTime(): void {
    this.keptTimeAtMs = this.localNow();
    if (!this.onUpdate) return;
    const { time, keptTime } = this;
    const update = (time.roomMs > keptTime.roomMs || time.challengeMs > keptTime.challengeMs) && timeAsUpdate(time);
    if (!update) return;
    this.keptTime = time;
    this.onUpdate(update);
  }

  private drop(cause: string): void {
    this.dropped[cause] = (this.dropped[cause] ?? 0) + 1;
  }

  private handOf(take: Take): SupportedHand {
    if (take.author === this.id) return { pose: this.body[take.hand], phase: "live" };
    return (
      this.attendance.contacts.get(take.author)?.handFor(take, this.localNow()) ?? { pose: undefined, phase: "unseen" }
    );
  }

  private show(batch: WorldRecord[]): void {
    const { room, animator, motion } = this.site;
    this.hands.noteTakes(batch);
    if (!room.world) return;
    const { scene } = room.world;
    const isNew = scene !== this.shownScene;
    if (isNew)
      this.forcing =
        scene.challenge &&
        new Forcing(
          this.site,
          this.hands,
          scene.challenge,
          scene,
          {
            self: this.id,
            localNow: this.localNow,
            roomNow: () => this.clock.now(),
            present: () => latenciesOf(this.attendance),
            dropped: (cause) => this.drop(cause),
          },
          this.shownScene ? 0 : this.keptTime.challengeMs,
        );
    animator.show(room.world);
    if (!isNew) return;
    this.shownScene = scene;
    if (!this.hasTracked) motion.track(standingAt(add(scene.start, this.offsetFromStart)), this.localNow());
    this.events.emit("scene", frozenScene(scene));
  }

  private letGoWhileAway(): void {
    for (const hand of HANDS) {
      if (this.hands.release(hand, ORIGIN).ok) this.site.notify({ hand, type: "away", text: "you let go while away" });
    }
  }

  private frame(): void {
    const elapsedMs = this.localNow() - this.lastFrameMs;
    this.lastFrameMs += elapsedMs;
    this.attendance.listen(elapsedMs);
    this.events.emit("frame", elapsedMs);
    if (this.hasLeft) return;
    this.site.animator.commit();
    if (this.localNow() - (this.awaySinceMs ?? Number.POSITIVE_INFINITY) >= AWAY_LETS_GO_MS) this.letGoWhileAway();
    this.handling.frame(elapsedMs);
    this.upkeep.frame(elapsedMs);
    this.intentions.frame();
    this.feel();
    this.forcing?.frame((peer) => this.attendance.contacts.has(peer));
    if (this.localNow() - this.keptTimeAtMs >= KEEP_TIME_MS) this.keepTime();
    this.sender.send("anything");
    this.modelExchange.frame(this.scene?.models.values() ?? []);
  }
}
