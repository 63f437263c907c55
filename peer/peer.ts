import { createNanoEvents } from "nanoevents";
import * as Y from "yjs";
import { changeAttachment, use, useInReverse } from "./actions/fastening.ts";
import { Forcing } from "./actions/forcing.ts";
import { Handling } from "./actions/handling.ts";
import { Hands, type Held } from "./actions/hands.ts";
import { Intentions } from "./actions/intentions.ts";
import { putBack } from "./actions/mending.ts";
import { entityOf, nearestGrip } from "./actions/nearest-grip.ts";
import { refuse, type Site } from "./actions/site.ts";
import { Upkeep } from "./actions/upkeep.ts";
import {
  type Body,
  HANDS,
  type Hand,
  type Outcome,
  type Peer,
  type PeerEvents,
  type PeerStatus,
  type Recorder,
  type Verdict,
  type View,
} from "./api.ts";
import { limits } from "./limits.ts";
import { ModelExchange } from "./models/exchange.ts";
import { ModelShelf } from "./models/shelf.ts";
import { peerIdOf } from "./ownership/repeater.ts";
import type { PeerOptions } from "./peer-options.ts";
import { add, ORIGIN, type Vec3 } from "./pose.ts";
import { RoomRecorder } from "./recording/recorder.ts";
import { RoomFileError, readRoomFile, writeRoomFile } from "./room-file.ts";
import type { Attendance } from "./streams/attendance.ts";
import { checkedBody, requireHand } from "./streams/checked-body.ts";
import { OwnMotion } from "./streams/own-motion.ts";
import type { Remarks } from "./streams/remarks.ts";
import { avatarsOf, latenciesOf, linksOf, recordersOf } from "./streams/roster.ts";
import type { Sender } from "./streams/sender.ts";
import { standingAt } from "./streams/standing.ts";
import { wireStreams } from "./streams/streams.ts";
import { RoomClock } from "./time/room-clock.ts";
import type { Transport } from "./transport/port.ts";
import { Animator, type SupportedHand } from "./world/animator.ts";
import type { Physics } from "./world/physics.ts";
import { progressOf } from "./world/progress.ts";
import type { Take, WorldRecord } from "./world/records.ts";
import { Room } from "./world/room.ts";
import type { Scene } from "./world/scene.ts";
import { worldDigest } from "./world/world-digest.ts";

export type { PeerOptions };

const AWAY_LETS_GO_MS = 10_000;

/** Throws, before it touches the network, if the name is too long or the file is damaged. */
export function createPeer(options: PeerOptions): Peer {
  return new Participant(options);
}

class Participant implements Peer {
  readonly id: string;
  isReversed = false;
  filtersPerception = false;
  private readonly doc = new Y.Doc();
  private readonly events = createNanoEvents<PeerEvents>();
  private readonly localNow: () => number;
  private readonly clock: RoomClock;
  private readonly site: Site;
  private readonly attendance: Attendance;
  private readonly sender: Sender;
  private readonly remarks: Remarks;
  private readonly hands: Hands;
  private readonly intentions: Intentions;
  private readonly handling: Handling;
  private readonly upkeep: Upkeep;
  private readonly models = new ModelShelf();
  private readonly exchange: ModelExchange;
  private readonly transport: Transport;
  private readonly stopLoop: () => void;
  private readonly standing: Vec3;
  private readonly dropped: Record<string, number> = {};
  private awaySinceMs: number | undefined;
  private forcing: Forcing | undefined;
  private shownScene: Scene | undefined;
  private physics: Physics | undefined;
  private focus = 0;
  private lastFrameMs = 0;
  private hasTracked = false;
  private hasLeft = false;

  constructor(options: PeerOptions) {
    const { host, transport, physics, name, scene, saved, onUpdate, probe } = options;
    if ([...name].length > limits.nameLength) {
      throw new RangeError(`the name is too long: the limit is ${limits.nameLength} characters`);
    }
    if (saved) Y.applyUpdate(this.doc, this.models.takeFrom(readRoomFile(saved)));
    do this.doc.clientID = Math.floor(host.random() * 2 ** 32);
    while (this.doc.store.clients.has(this.doc.clientID));
    this.id = peerIdOf(this.doc.clientID);
    this.transport = transport;
    this.standing = [3 * host.random() - 1.5, 0, host.random()];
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
    this.exchange = new ModelExchange(transport, this.models, localNow, dropped);
    const motion = new OwnMotion(standingAt(this.standing));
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
      { ...options, transport: this.exchange.transport },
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
          this.events.emit("ungated", update);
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
      onUpdate?.(update);
      this.events.emit("change", update);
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

  get pointing(): Hand | undefined {
    return this.attendance.card.pointing;
  }

  track(body: Body): void {
    const copy = checkedBody(body);
    // A hand that loses tracking stays where it was, with what it holds.
    for (const hand of HANDS) if (!copy[hand] && this.hands.held(hand)) copy[hand] = this.body[hand];
    this.site.motion.track(copy, this.localNow());
    if (!this.hasTracked) this.attendance.changeCard({ focus: this.focus });
    this.hasTracked = true;
    this.feel();
    // Now, and not at the next frame, which would make every sample half a frame older.
    if (!this.hasLeft) this.sender.send(this.forcing ? "anything" : "poses");
  }

  grab(hand: Hand): Outcome {
    return this.act(hand, () => this.hands.grab(hand));
  }

  release(hand: Hand): Outcome {
    return this.act(hand, () => this.hands.release(hand));
  }

  use(hand: Hand): Outcome {
    const outcome = this.actOnHeld(hand, this.isReversed ? useInReverse : use);
    if (outcome.ok) this.isReversed = false;
    return outcome;
  }

  changeAttachment(hand: Hand): Outcome {
    return this.actOnHeld(hand, changeAttachment);
  }

  putBack(entity: string): Outcome {
    return this.change(() => putBack(this.site, entity));
  }

  recallTool(hand: Hand): Outcome {
    return this.act(hand, () => this.hands.recallTool(hand));
  }

  say(text: string): Verdict {
    return this.remarks.say(text);
  }

  mark(position: Vec3): Verdict {
    return this.remarks.mark(position);
  }

  point(hand: Hand | undefined): void {
    if (hand !== undefined) requireHand(hand);
    if (hand !== this.attendance.card.pointing) this.attendance.changeCard({ pointing: hand });
  }

  withinReach(hand: Hand): { entity: string; grip: number } | undefined {
    const pose = this.body[hand];
    const target = pose && nearestGrip(this.site, pose.position);
    return target && { entity: entityOf(target), grip: target.grip };
  }

  setAway(isAway: boolean): void {
    if (isAway === (this.awaySinceMs !== undefined)) return;
    this.awaySinceMs = isAway ? this.localNow() : undefined;
    this.attendance.setPresence(isAway ? "away" : "here");
  }

  setAura({ focus = this.focus, nimbus = this.sender.nimbus }: { focus?: number; nimbus?: number }): void {
    if (!(focus >= 0 && nimbus >= 0)) throw new RangeError("focus and nimbus are distances, from 0 up");
    this.focus = Math.min(focus, limits.coordinateMetres);
    if (this.hasTracked) this.attendance.changeCard({ focus: this.focus });
    this.sender.nimbus = nimbus;
  }

  status(): PeerStatus {
    return {
      links: linksOf(this.attendance, this.sender, this.localNow()),
      recorders: recordersOf(this.attendance, this.id),
      dropped: { ...this.dropped },
      run: this.forcing?.run.status,
    };
  }

  view(): View {
    const { room } = this.site;
    const { places } = room;
    const challenge = this.forcing?.view();
    const progress = progressOf(places, challenge);
    const isDone = progress.done === progress.total;
    const { entities, holes, fasteners } = this.site.animator.view();
    return {
      avatars: avatarsOf(this.attendance, this.localNow()),
      entities,
      places,
      holes,
      fasteners,
      reaches: this.intentions.view(),
      progress,
      marks: this.remarks.view(),
      challenge,
      elapsedMs: challenge?.ending?.durationMs ?? this.forcing?.run.state.elapsedMs ?? room.elapsedMs(isDone),
    };
  }

  digest(): string {
    return worldDigest(this.site.room.world, this.site.room.ledger);
  }

  save(): Uint8Array {
    return writeRoomFile(this.doc, this.models.asUpdates());
  }

  record(write: (bytes: Uint8Array) => void): Recorder {
    if (this.hasLeft) throw new Error("this peer has left the room");
    return new RoomRecorder(this, this.attendance, this.localNow, write);
  }

  on<Name extends keyof PeerEvents>(name: Name, listener: PeerEvents[Name]): () => void {
    return this.events.on(name, listener);
  }

  leave(): void {
    if (this.hasLeft) return;
    for (const hand of HANDS) this.act(hand, () => this.hands.release(hand, ORIGIN));
    this.hasLeft = true;
    this.feel();
    this.events.emit("leave");
    this.sender.send("goodbye");
    this.stopLoop();
    this.transport.close();
  }

  private act(hand: Hand, action: () => Outcome): Outcome {
    requireHand(hand);
    return this.change(action);
  }

  private change(action: () => Outcome): Outcome {
    if (this.hasLeft) return refuse("this peer has left the room");
    this.site.animator.commit();
    const outcome = action();
    this.hands.reconcile();
    this.feel();
    return outcome;
  }

  /** Hands act on a simulation only once they have been tracked, and while their owner is there. */
  private feel(): void {
    this.forcing?.feel(this.hasLeft || !this.hasTracked || this.awaySinceMs !== undefined);
  }

  private drop(cause: string): void {
    this.dropped[cause] = (this.dropped[cause] ?? 0) + 1;
  }

  private actOnHeld(hand: Hand, action: (site: Site, held: Held) => Outcome): Outcome {
    return this.act(hand, () => {
      const held = this.hands.held(hand);
      return held ? action(this.site, held) : refuse("that hand is empty");
    });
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
        new Forcing(this.site, this.hands, scene.challenge, scene, {
          self: this.id,
          localNow: this.localNow,
          roomNow: () => this.clock.now(),
          present: () => latenciesOf(this.attendance),
          dropped: (cause) => this.drop(cause),
        });
    animator.show(room.world);
    if (!isNew) return;
    this.shownScene = scene;
    if (!this.hasTracked) motion.track(standingAt(add(scene.start, this.standing)), this.localNow());
    this.events.emit("scene", scene);
  }

  private letGoWhileAway(): void {
    for (const hand of HANDS) {
      if (this.hands.release(hand, ORIGIN).ok) this.site.notify({ hand, type: "away", text: "you let go while away" });
    }
  }

  private frame(): void {
    const elapsedMs = this.localNow() - this.lastFrameMs;
    this.lastFrameMs += elapsedMs;
    this.clock.advance(elapsedMs);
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
    this.sender.send("anything");
    this.exchange.frame(this.scene?.models.values() ?? []);
  }
}
