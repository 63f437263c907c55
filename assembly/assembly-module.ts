import { ModelExchange } from "../modules/assets/exchange.ts";
import { ModelShelf } from "../modules/assets/shelf.ts";
import type { Physics } from "../modules/physics/engine.ts";
import { INPUT_INTERVALS, type InputIntervals } from "../modules/simulation/input-exchange.ts";
import { SIMULATION_CHANNEL } from "../modules/simulation/input-packet.ts";
import { limits } from "../peer/limits.ts";
import { RoomFileError } from "../peer/log/room-file.ts";
import { NO_TIME, type SavedTime, splitTime, timeAsUpdate } from "../peer/log/saved-time.ts";
import {
  distance,
  EYE_HEIGHT,
  flat,
  HAND_HEIGHT,
  IDENTITY,
  ORIGIN,
  type Pose,
  toWorld,
  type Vec3,
} from "../peer/math.ts";
import type { ModuleContext } from "../peer/module.ts";
import type { HeldHand, RemotePeer } from "../peer/session/remote-peer.ts";
import { type Body, HANDS } from "../peer/types.ts";
import { Contact } from "./actions/contact.ts";
import type { ActionContext } from "./actions/context.ts";
import { GrabIntents } from "./actions/grab-intents.ts";
import { Handling } from "./actions/handling.ts";
import { Hands } from "./actions/hands.ts";
import { SimulationController } from "./actions/simulation-controller.ts";
import { WorldRepair } from "./actions/world-repair.ts";
import type { Notice } from "./api.ts";
import type { Scene } from "./scene/scene.ts";
import { ELBOW_ROOM, freeStart } from "./scene/starts.ts";
import { Animator } from "./world/animator.ts";
import { AssemblyState } from "./world/assembly-state.ts";
import { RoomObstacles } from "./world/obstacles.ts";
import type { Take, WorldRecord } from "./world/records.ts";

/** The most of the team's time that a crash loses. */
const SAVE_TIME_MS = 3_000;
/** After this long, someone who has not moved is no newcomer, and stays where they are. */
const ARRIVING_MS = 10_000;

export interface AssemblyOptions {
  /** Until a promise resolves, what this peer drops is left for it or another peer to let fall. */
  physics: Physics | Promise<Physics>;
  /** Starts the room. Left out for an invitation. */
  scene?: Scene;
  /** A saved room with no scene is refused. */
  isReopened: boolean;
  inputIntervals?: InputIntervals;
  onApplied?(batch: WorldRecord[]): void;
  onNotice(notice: Notice): void;
  onScene(scene: Scene): void;
}

/** The building task, as a module of the core: its records, its channels, and its work in each frame. */
export class AssemblyModule {
  readonly actionContext: ActionContext;
  readonly hands: Hands;
  readonly intents: GrabIntents;
  readonly obstacles: RoomObstacles;
  readonly contact: Contact;
  /** In a scene with a challenge. */
  simulation: SimulationController | undefined;
  filtersPerception = false;
  hasLeft = false;
  private readonly handling: Handling;
  private readonly repair: WorldRepair;
  private shownScene: Scene | undefined;
  /** A host's decision may have left the records saying that the hands hold what they do not. */
  private areHandsStale = false;
  private simulated = "";
  private physics: Physics | undefined;
  /** As it was opened, and then as storage was last told. */
  private savedTime: SavedTime;
  private savedTimeAtMs = 0;

  constructor(
    private readonly context: ModuleContext,
    private readonly options: AssemblyOptions,
  ) {
    const { session, attachments, clock, localNow, dropped } = context;
    const models = new ModelShelf();
    const attached = attachments.take();
    if (attached) models.takeFrom(attached);
    this.savedTime = attached ? splitTime(attached).time : NO_TIME;
    clock.raiseTo(this.savedTime.roomMs);
    session.own.track(standingAt(IDENTITY), localNow());
    const adopt = (loaded: Physics): void => {
      this.physics = loaded;
    };
    if (options.physics instanceof Promise) void options.physics.then(adopt);
    else adopt(options.physics);

    const physics = (): Physics | undefined => this.physics;
    const room = new AssemblyState(context, context.room.id, { changed: (batch) => this.show(batch), dropped }, models);
    const animator = new Animator({
      ...{ self: room.self, localNow, physics },
      roomNow: () => clock.now(),
      handOf: (take) => this.handOf(take),
      simulated: (id, agoMs) => this.simulation?.poseOf(id, agoMs),
      viewpoints: () => (this.filtersPerception ? this.viewpoints() : []),
    });
    this.actionContext = { room, animator, motion: session.own, localNow, physics, notify: options.onNotice };
    this.hands = new Hands(this.actionContext, (hand) => session.isHolding(hand));
    this.obstacles = new RoomObstacles(() => room.world, physics);
    this.contact = new Contact(this.actionContext, this.hands, this.obstacles);
    this.intents = new GrabIntents(this.actionContext, this.hands, context);
    this.handling = new Handling(this.actionContext, this.hands, session.peers);
    this.repair = new WorldRepair(this.actionContext, session.peers);
    session.addHoldCheck((hand) => this.hands.held(hand) !== undefined);
    new ModelExchange(context, models, () => this.scene?.models.values() ?? []);
    attachments.onSave(() => [...models.asUpdates(), timeAsUpdate(this.time)]);
    this.addSimulationChannel();

    context.on("open", () => {
      room.readScenes();
      if (options.isReopened && !room.world)
        throw new RoomFileError("the room file holds no scene that this Joinery can read");
      models.onNew = (update) => attachments.add(update);
      if (options.scene) room.start(options.scene);
    });
    context.on("sync", () => {
      room.readScenes();
      const isRefused = context.refusal() !== undefined;
      if (isRefused) this.hands.open();
      else if (this.areHandsStale) this.hands.restart();
      this.areHandsStale = isRefused;
      this.hands.reconcile();
    });
    context.on("track", () => {
      this.feel();
      if (this.simulation) session.sender.send("anything");
    });
    context.on("tick", (elapsedMs) => this.tick(elapsedMs));
    context.on("leave", () => this.leave());
  }

  get scene(): Scene | undefined {
    return this.actionContext.room.world?.scene;
  }

  /** Runs one of this participant's actions on the world as it is shown now. */
  act<Result>(action: () => Result): Result {
    this.actionContext.animator.commit();
    const result = action();
    this.hands.reconcile();
    this.feel();
    return result;
  }

  /** While the team's time runs. Before and after, the records say all there is to say of it. */
  private get time(): SavedTime {
    const { world, recordIndex, places } = this.actionContext.room;
    if (this.simulation) return world?.ending ? NO_TIME : { roomMs: 0, taskMs: this.simulation.run.state.elapsedMs };
    const isRunning = recordIndex.parts.size > 0 && places.some(({ state }) => state !== "done");
    return isRunning ? { roomMs: this.context.clock.now(), taskMs: 0 } : NO_TIME;
  }

  /** Hands act on a simulation only once they have been tracked, and while their owner is there. */
  private feel(): void {
    const { session, refusal } = this.context;
    this.simulation?.feel(this.hasLeft || !session.hasTracked || session.isAway || refusal() !== undefined);
  }

  /** The channel stays, while the simulation behind it comes and goes with the scene. */
  private addSimulationChannel(): void {
    const { inputIntervals = INPUT_INTERVALS } = this.options;
    this.context.addChannel(SIMULATION_CHANNEL, {
      intervalMs: ({ id }) => this.simulation?.run.intervalFor(id, inputIntervals) ?? Number.POSITIVE_INFINITY,
      write: ({ id }, mostBytes) => {
        const bytes = this.simulation?.run.write(id, mostBytes);
        return bytes && { bytes };
      },
      read: ({ id, mayWrite }, bytes) => this.simulation?.run.read(id, bytes, mayWrite) ?? true,
    });
  }

  private presentPeers(): RemotePeer[] {
    const { peers } = this.context.session;
    return [...peers.known.values()].filter((peer) => peers.isPresent(peer));
  }

  private viewpoints(): { position: Vec3; latencyMs: number }[] {
    const visible = this.presentPeers().filter(({ presence }) => presence?.state !== "invisible");
    return [{ position: this.actionContext.motion.body.head.position, latencyMs: 0 }, ...visible];
  }

  private saveTime(): void {
    this.savedTimeAtMs = this.context.localNow();
    const { time, savedTime } = this;
    const update = (time.roomMs > savedTime.roomMs || time.taskMs > savedTime.taskMs) && timeAsUpdate(time);
    if (!update) return;
    this.savedTime = time;
    this.context.attachments.add(update, { quiet: true });
  }

  private handOf(take: Take): HeldHand {
    const { session, localNow } = this.context;
    if (take.author === this.actionContext.room.self) return { pose: session.own.body[take.hand], phase: "live" };
    return session.peers.known.get(take.author)?.handFor(take, localNow()) ?? { pose: undefined, phase: "unseen" };
  }

  private show(batch: WorldRecord[]): void {
    const { room, animator } = this.actionContext;
    this.options.onApplied?.(batch);
    this.hands.noteTakes(batch);
    if (!room.world) return;
    const { scene } = room.world;
    const isNew = scene !== this.shownScene;
    const simulated = `${scene.hash} ${this.context.log.generation}`;
    if (simulated !== this.simulated) this.simulation = this.simulationOf(scene);
    this.simulated = simulated;
    animator.show(room.world);
    this.repair.note(room.world, batch);
    if (!isNew) return;
    this.areHandsStale ||= scene.hash === this.shownScene?.hash;
    this.shownScene = scene;
    this.takeStart(scene, []);
    this.options.onScene(scene);
  }

  /** Whoever has not been tracked yet stands at the first start that is free. */
  private takeStart(scene: Scene, others: Vec3[]): void {
    const { session, localNow } = this.context;
    if (session.hasTracked) return;
    session.own.track(standingAt(freeStart(scene, others, (feet) => this.obstacles.canStand(feet))), localNow());
  }

  /** Of two at one start, one who has not been tracked moves, and of two such, the one with the later id. */
  private giveWayAtStart(): void {
    const { session, localNow } = this.context;
    if (session.hasTracked || !this.scene) return;
    const feet = flat(session.own.body.head.position);
    const others = [...session.peers.known.values()].flatMap((peer) => {
      const head = session.peers.isShown(peer) && peer.bodyAt(localNow())?.head;
      return head ? [{ peer, position: flat(head.position) }] : [];
    });
    const crowding = others.filter(({ position }) => distance(position, feet) < ELBOW_ROOM);
    const isSenior = (peer: RemotePeer): boolean => hasTracked(peer) || peer.id < session.peers.self;
    if (localNow() < ARRIVING_MS && crowding.some(({ peer }) => isSenior(peer)))
      this.takeStart(
        this.scene,
        others.map(({ position }) => position),
      );
  }

  private simulationOf(scene: Scene): SimulationController | undefined {
    const { clock, localNow } = this.context;
    const present = () =>
      this.presentPeers().flatMap(({ id, latencyMs, mayWrite }) => (mayWrite ? [{ peer: id, latencyMs }] : []));
    const mayLead = (): boolean => !this.context.refusal();
    const around = { self: this.actionContext.room.self, localNow, roomNow: () => clock.now(), present, mayLead };
    const savedMs = this.shownScene ? 0 : this.savedTime.taskMs;
    return (
      scene.challenge &&
      new SimulationController(this.actionContext, this.hands, scene.challenge, scene, around, savedMs)
    );
  }

  private tick(elapsedMs: number): void {
    const { session, localNow } = this.context;
    this.actionContext.animator.commit();
    for (const hand of session.isLongAway ? HANDS : []) {
      const text = `you let go of the ${this.hands.held(hand)?.entity.kind.name} while you were away`;
      if (this.hands.release(hand, ORIGIN).ok) this.actionContext.notify({ hand, type: "away", text });
    }
    this.giveWayAtStart();
    if (!this.context.refusal()) {
      this.handling.frame(elapsedMs);
      this.repair.frame();
    }
    this.intents.frame();
    this.feel();
    this.simulation?.frame((peer) => session.peers.known.has(peer));
    if (localNow() - this.savedTimeAtMs >= SAVE_TIME_MS) this.saveTime();
  }

  private leave(): void {
    for (const hand of HANDS) this.act(() => this.hands.release(hand, ORIGIN));
    this.hasLeft = true;
    this.feel();
    this.saveTime();
    this.obstacles.free();
  }
}

/** Until they know where they are, a peer asks for everyone at the full rate. */
const hasTracked = ({ presence }: RemotePeer): boolean => presence?.focus !== limits.coordinateMetres;

/** A body that has not been tracked yet. */
function standingAt(feet: Pose): Body {
  const at = (offset: Vec3) => ({ position: toWorld(feet, offset), orientation: feet.orientation });
  return { head: at([0, EYE_HEIGHT, 0]), left: at([-0.22, HAND_HEIGHT, -0.25]), right: at([0.22, HAND_HEIGHT, -0.25]) };
}
