import { Chat, handChannel } from "../modules/chat.ts";
import { Listeners } from "../peer/events.ts";
import { FRAME_MS } from "../peer/host.ts";
import { newPose, type Vec3 } from "../peer/math.ts";
import type { ModuleContext } from "../peer/module.ts";
import { checkedBody, requireHand } from "../peer/pose/validation.ts";
import { frozenOnce } from "../peer/read-only.ts";
import { createRoom, HAS_LEFT, type RoomOptions } from "../peer/room.ts";
import { type Access, type Body, HANDS, type Hand, type Room, refuse, type Verdict } from "../peer/types.ts";
import type { PhysicsContext } from "./actions/context.ts";
import { changeAttachment, use, useInReverse } from "./actions/fastening.ts";
import type { Held } from "./actions/hands.ts";
import { putBack } from "./actions/mending.ts";
import { entityOf, nearestGrip } from "./actions/nearest-grip.ts";
import type { AvatarView, Obstacles, Outcome, Peer, PeerEvents, PeerStatus, Recorder, View } from "./api.ts";
import { AssemblyModule, type AssemblyOptions } from "./assembly-module.ts";
import { ColourClaims } from "./colour-claims.ts";
import { Credits } from "./credits.ts";
import { minutesAndSeconds } from "./duration.ts";
import { Namesakes } from "./namesakes.ts";
import { frozenScene } from "./read-only.ts";
import { RecordingModule } from "./recording/recorder.ts";
import type { Scene } from "./scene/scene.ts";
import { progressOf } from "./world/entity-views.ts";
import type { WorldRecord } from "./world/records.ts";
import { worldDigest } from "./world/world.ts";

export interface PeerOptions
  extends Omit<RoomOptions, "takeUpdate" | "onSample" | "label">,
    Pick<AssemblyOptions, "physics" | "scene" | "inputIntervals"> {
  /** For measuring: each batch of records as it is applied, and the time of each new sample on its sender's clock. */
  probe?: { applied(batch: WorldRecord[]): void; sampled(peer: string, atMs: number): void };
}

/** Throws, before it touches the network, if the name is too long or the file is damaged. */
export function createPeer(options: PeerOptions): Peer {
  return new AssemblyPeer(options);
}

/** The calls of `Peer`, which `api.ts` describes: a room of the core, with the modules that building needs. */
class AssemblyPeer implements Peer {
  readonly id: string;
  readonly access: Access;
  isReversed = false;
  readonly #events = new Listeners<PeerEvents>([
    "frame",
    "notice",
    "access",
    "gather",
    "scene",
    "change",
    "ungated",
    "leave",
    "chat",
  ]);
  readonly #room: Room;
  #context!: ModuleContext;
  #assembly!: AssemblyModule;
  #chat!: Chat;
  #recording!: RecordingModule;
  #colours!: ColourClaims;
  #credits!: Credits;
  #namesakes!: Namesakes;
  readonly #blocked = handChannel();
  /** Set while contact shows a hand somewhere else. */
  #tracked: { body: Body; atMs: number } | undefined;

  constructor(options: PeerOptions) {
    const { probe, tuning, modules = [] } = options;
    // Records that are sent only once may be missing for good, so they go past the document and the gate.
    const isUngated = tuning?.traffic?.records.reliability === "newest";
    this.#room = createRoom({
      ...options,
      modules: [(context) => this.#install(context, options), ...modules],
      takeUpdate: isUngated ? (update) => this.#takeUngated(update) : undefined,
      onSample: probe?.sampled,
      label: () => this.#label,
    });
    this.id = this.#room.id;
    this.access = this.#room.access;
    this.#room.on("access", () => this.#events.emit("access"));
    this.#room.on("gather", (position, host) => this.#events.emit("gather", position, host));
    this.#room.on("frame", (elapsedMs) => this.#events.emit("frame", elapsedMs));
    this.#room.on("close", () => this.#events.emit("leave"));
  }

  get scene(): Scene | undefined {
    return this.#assembly.scene && frozenScene(this.#assembly.scene);
  }

  get body(): Body {
    return frozenOnce(this.#tracked?.body ?? this.#context.session.own.body);
  }

  get colour(): number {
    return this.#colours.own;
  }

  get builders(): string[] {
    return this.#credits.names;
  }

  get obstacles(): Obstacles {
    return this.#assembly.obstacles;
  }

  get filtersPerception(): boolean {
    return this.#assembly.filtersPerception;
  }

  set filtersPerception(isOn: boolean) {
    this.#assembly.filtersPerception = isOn;
  }

  get pointing(): Hand | undefined {
    return this.#chat.pointing.own;
  }

  track(body: Body, ageMs = 0): void {
    const { contact, hands } = this.#assembly;
    if (!contact.isActive) {
      this.#room.track(body, ageMs);
      this.#tracked = undefined;
      return;
    }
    const tracked = checkedBody(body);
    // A full hand that loses tracking stays where it was.
    for (const hand of HANDS) if (!tracked[hand] && hands.held(hand)) tracked[hand] = this.body[hand];
    const shown = contact.resolve(tracked);
    this.#room.track(shown, ageMs);
    this.#tracked = shown === tracked ? undefined : { body: tracked, atMs: this.#context.localNow() };
  }

  grab(hand: Hand): Outcome {
    return this.#act(hand, () => this.#assembly.hands.grab(hand));
  }

  release(hand: Hand): Outcome {
    return this.#act(hand, () => this.#assembly.hands.release(hand));
  }

  use(hand: Hand): Outcome {
    const outcome = this.#actOnHeld(hand, this.isReversed ? useInReverse : use);
    if (!outcome.ok) return outcome;
    this.isReversed = false;
    this.#credits.giveOwn();
    return outcome;
  }

  changeAttachment(hand: Hand): Outcome {
    return this.#actOnHeld(hand, changeAttachment);
  }

  putBack(entity: string): Outcome {
    return this.#change(() => putBack(this.#assembly.actionContext, entity));
  }

  recallTool(hand: Hand): Outcome {
    return this.#act(hand, () => this.#assembly.hands.recallTool(hand));
  }

  say(text: string): Verdict {
    return this.#assembly.hasLeft ? refuse(HAS_LEFT) : this.#chat.say(text);
  }

  mark(position: Vec3): Verdict {
    return this.#assembly.hasLeft ? refuse(HAS_LEFT) : this.#chat.mark(position);
  }

  point(hand: Hand | undefined): void {
    this.#chat.point(hand);
  }

  withinReach(hand: Hand): { entity: string; grip: number } | undefined {
    requireHand(hand);
    const pose = this.#context.session.own.body[hand];
    const target = pose && nearestGrip(this.#assembly.actionContext, pose.position);
    return target && { entity: entityOf(target), grip: target.grip };
  }

  setAway(isAway: boolean): void {
    this.#room.setAway(isAway);
  }

  setAura(aura: { focus?: number; nimbus?: number }): void {
    this.#context.session.setAura(aura);
  }

  status(): PeerStatus {
    const { links, dropped } = this.#room.status();
    return { links, recorders: this.#recording.recorders(), dropped, run: this.#assembly.simulation?.run.status };
  }

  view(): View {
    const { actionContext, simulation, intents, contact } = this.#assembly;
    const { room, animator } = actionContext;
    const challenge = simulation?.view();
    const progress = progressOf(room.places, challenge);
    const isDone = progress.done === progress.total;
    const { entities, holes, fasteners } = animator.view();
    return {
      avatars: this.#avatars(),
      entities,
      places: frozenOnce(room.places),
      holes,
      fasteners,
      reaches: intents.view(),
      contacts: contact.view(),
      progress,
      marks: this.#chat.viewMarks().map((mark) => ({ ...mark, position: frozenOnce(mark.position) })),
      challenge,
      elapsedMs: challenge?.ending?.durationMs ?? simulation?.run.state.elapsedMs ?? room.elapsedMs(isDone),
    };
  }

  digest(): string {
    const { world, recordIndex } = this.#assembly.actionContext.room;
    return worldDigest(world, recordIndex);
  }

  save(): Uint8Array {
    return this.#room.save();
  }

  record(write: (bytes: Uint8Array) => void): Recorder {
    if (this.#assembly.hasLeft) throw new Error(HAS_LEFT);
    if (typeof write !== "function") throw new TypeError("record: `write` must be a function");
    return this.#recording.start(this, write);
  }

  on<Name extends keyof PeerEvents>(name: Name, listener: PeerEvents[Name]): () => void {
    return this.#events.on(name, listener);
  }

  leave(): void {
    this.#room.leave();
  }

  #install(context: ModuleContext, { physics, scene, saved, inputIntervals, probe }: PeerOptions): void {
    this.#context = context;
    this.#chat = new Chat(context, (line) => this.#events.emit("chat", line));
    this.#colours = new ColourClaims(context);
    this.#credits = new Credits(context);
    this.#namesakes = new Namesakes(context);
    context.addChannel("contact", this.#blocked);
    this.#recording = new RecordingModule(context);
    this.#assembly = new AssemblyModule(context, {
      ...{ physics, scene, inputIntervals },
      isReopened: saved !== undefined,
      onApplied: probe?.applied,
      onNotice: (notice) => this.#events.emit("notice", notice),
      onScene: (shown) => {
        this.#credits.isOwnGiven = false;
        this.#events.emit("scene", frozenScene(shown));
      },
    });
    context.on("update", (update) => this.#events.emit("change", update));
    context.on("tick", () => {
      const tracked = this.#tracked;
      if (tracked && context.localNow() - tracked.atMs > 1.5 * FRAME_MS && this.#assembly.contact.isUnsettled)
        this.track(tracked.body);
      const { blockedHand } = this.#assembly.contact;
      if (blockedHand !== this.#blocked.own) this.#blocked.set(blockedHand);
      if (!this.#credits.isOwnGiven && this.#isWorking) this.#credits.giveOwn();
    });
  }

  get #label(): string {
    const { places, recordIndex } = this.#assembly.actionContext.room;
    const done = places.filter(({ state }) => state === "done").length;
    const taken = `${recordIndex.parts.size} ${recordIndex.parts.size === 1 ? "part" : "parts"} taken`;
    if (this.#assembly.simulation) return `${minutesAndSeconds(this.#assembly.simulation.run.state.elapsedMs)} played`;
    return places.length > 0 ? `${done} of ${places.length} built, ${taken}` : taken;
  }

  get #isWorking(): boolean {
    const { hands, simulation } = this.#assembly;
    if (simulation) return simulation.view().forces.some(({ peer }) => peer === this.id);
    return HANDS.some((hand) => hands.held(hand) && !hands.held(hand)?.entity.kind.tool);
  }

  #takeUngated(update: Uint8Array): boolean {
    if (!this.#context.log.readUngated(update)) return false;
    this.#events.emit("ungated", update.slice());
    this.#assembly.hands.reconcile();
    return true;
  }

  #avatars(): AvatarView[] {
    const { session, localNow } = this.#context;
    const [avatars, nowMs]: [AvatarView[], number] = [[], localNow()];
    for (const peer of session.peers.known.values()) {
      const { id, presence } = peer;
      const { parts, fingers } = peer.body;
      const theirMs = nowMs - peer.clockOffsetMs;
      const head = session.peers.isShown(peer) && parts.head.read(theirMs, newPose());
      if (!head || !presence) continue;
      const avatar: AvatarView = {
        id,
        name: presence.name,
        colour: this.#colours.of(peer),
        away: presence.state === "away",
        pointing: this.#chat.pointing.of(peer),
        blocked: this.#blocked.of(peer),
        head,
      };
      const tag = this.#namesakes.tagOf(id);
      if (tag) avatar.tag = tag;
      if (parts.left.newest) avatar.left = parts.left.read(theirMs, newPose());
      if (parts.right.newest) avatar.right = parts.right.read(theirMs, newPose());
      if (fingers) avatar.fingers = frozenOnce(fingers);
      avatars.push(avatar);
    }
    return avatars;
  }

  #act(hand: Hand, action: () => Outcome): Outcome {
    requireHand(hand);
    return this.#change(action);
  }

  #change(action: () => Outcome): Outcome {
    const refusal = this.#assembly.hasLeft ? HAS_LEFT : this.#context.refusal();
    return refusal ? refuse(refusal) : this.#assembly.act(action);
  }

  #actOnHeld(hand: Hand, action: (context: PhysicsContext, held: Held) => Outcome): Outcome {
    return this.#act(hand, () => {
      const held = this.#assembly.hands.held(hand);
      return held ? action(this.#assembly.actionContext, held) : refuse("that hand is empty");
    });
  }
}
