import { limits } from "../peer/limits.ts";
import { writeRoomFile } from "../peer/log/room-file.ts";
import { ORIGIN, type Vec3 } from "../peer/math.ts";
import { checkedBody, checkedPosition, requireHand } from "../peer/pose/validation.ts";
import { avatarsOf, linksOf, recordersOf } from "../peer/session/link-status.ts";
import { changeAttachment, use, useInReverse } from "./actions/fastening.ts";
import type { Held } from "./actions/hands.ts";
import { putBack } from "./actions/mending.ts";
import { entityOf, nearestGrip } from "./actions/nearest-grip.ts";
import { refuse, type Site } from "./actions/site.ts";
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
import { PeerCore } from "./assembly-module.ts";
import type { PeerOptions } from "./peer-options.ts";
import { copyOfAvatar, frozenOnce, frozenScene } from "./read-only.ts";
import { RoomRecorder } from "./recording/recorder.ts";
import { progressOf } from "./world/progress.ts";
import type { Scene } from "./world/scene.ts";
import { worldDigest } from "./world/world-digest.ts";

export type { PeerOptions };

const HAS_LEFT = "this peer has left the room";

/** Throws, before it touches the network, if the name is too long or the file is damaged. */
export function createPeer(options: PeerOptions): Peer {
  return new Participant(new PeerCore(options));
}

/** The calls of `Peer`, which `api.ts` describes. */
class Participant implements Peer {
  readonly id: string;
  isReversed = false;
  private focus = 0;

  constructor(private readonly core: PeerCore) {
    this.id = core.id;
  }

  get scene(): Scene | undefined {
    return this.core.scene && frozenScene(this.core.scene);
  }

  get body(): Body {
    return frozenOnce(this.core.body);
  }

  get filtersPerception(): boolean {
    return this.core.filtersPerception;
  }

  set filtersPerception(isOn: boolean) {
    this.core.filtersPerception = isOn;
  }

  get pointing(): Hand | undefined {
    return this.core.attendance.card.pointing;
  }

  track(body: Body): void {
    const { core } = this;
    const copy = checkedBody(body);
    // A hand that loses tracking stays where it was, with what it holds.
    for (const hand of HANDS) if (!copy[hand] && core.hands.held(hand)) copy[hand] = core.body[hand];
    core.site.motion.track(copy, core.localNow());
    if (!core.hasTracked) core.attendance.changeCard({ focus: this.focus });
    core.hasTracked = true;
    core.feel();
    // Now, and not at the next frame, which would make every sample half a frame older.
    if (!core.hasLeft) core.sender.send(core.forcing ? "anything" : "poses");
  }

  grab(hand: Hand): Outcome {
    return this.act(hand, () => this.core.hands.grab(hand));
  }

  release(hand: Hand): Outcome {
    return this.act(hand, () => this.core.hands.release(hand));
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
    return this.change(() => putBack(this.core.site, entity));
  }

  recallTool(hand: Hand): Outcome {
    return this.act(hand, () => this.core.hands.recallTool(hand));
  }

  say(text: string): Verdict {
    if (this.core.hasLeft) return refuse(HAS_LEFT);
    return typeof text === "string" ? this.core.remarks.say(text) : refuse("a line of chat is a string");
  }

  mark(position: Vec3): Verdict {
    if (this.core.hasLeft) return refuse(HAS_LEFT);
    const spot = checkedPosition(position);
    if (!spot) return refuse(`a mark is three numbers, within ${limits.coordinateMetres} m of the origin`);
    return this.core.remarks.mark(spot);
  }

  point(hand: Hand | undefined): void {
    if (hand !== undefined) requireHand(hand);
    if (hand !== this.core.attendance.card.pointing) this.core.attendance.changeCard({ pointing: hand });
  }

  withinReach(hand: Hand): { entity: string; grip: number } | undefined {
    requireHand(hand);
    const pose = this.core.body[hand];
    const target = pose && nearestGrip(this.core.site, pose.position);
    return target && { entity: entityOf(target), grip: target.grip };
  }

  setAway(isAway: boolean): void {
    if (Boolean(isAway) === (this.core.awaySinceMs !== undefined)) return;
    this.core.awaySinceMs = isAway ? this.core.localNow() : undefined;
    this.core.attendance.setPresence(isAway ? "away" : "here");
  }

  setAura({ focus = this.focus, nimbus = this.core.sender.nimbus }: { focus?: number; nimbus?: number }): void {
    if (![focus, nimbus].every((metres) => typeof metres === "number" && metres >= 0))
      throw new RangeError("focus and nimbus are distances, from 0 up");
    this.focus = Math.min(focus, limits.coordinateMetres);
    if (this.core.hasTracked) this.core.attendance.changeCard({ focus: this.focus });
    this.core.sender.nimbus = nimbus;
  }

  status(): PeerStatus {
    const { attendance, sender, localNow, dropped, forcing } = this.core;
    return {
      links: linksOf(attendance, sender, localNow()),
      recorders: recordersOf(attendance, this.id),
      dropped: { ...dropped },
      run: forcing?.run.status,
    };
  }

  view(): View {
    const { site, forcing, attendance, intentions, remarks, localNow } = this.core;
    const { room, animator } = site;
    const challenge = forcing?.view();
    const progress = progressOf(room.places, challenge);
    const isDone = progress.done === progress.total;
    const { entities, holes, fasteners } = animator.view();
    return {
      avatars: avatarsOf(attendance, localNow()).map(copyOfAvatar),
      entities,
      places: frozenOnce(room.places),
      holes,
      fasteners,
      reaches: intentions.view(),
      progress,
      marks: remarks.view().map((mark) => ({ ...mark, position: frozenOnce(mark.position) })),
      challenge,
      elapsedMs: challenge?.ending?.durationMs ?? forcing?.run.state.elapsedMs ?? room.elapsedMs(isDone),
    };
  }

  digest(): string {
    return worldDigest(this.core.site.room.world, this.core.site.room.ledger);
  }

  save(): Uint8Array {
    return writeRoomFile(this.core.doc, this.core.time, this.core.models.asUpdates());
  }

  record(write: (bytes: Uint8Array) => void): Recorder {
    if (this.core.hasLeft) throw new Error(HAS_LEFT);
    if (typeof write !== "function") throw new TypeError("record: `write` must be a function");
    return new RoomRecorder(this, this.core.attendance, this.core.localNow, write);
  }

  on<Name extends keyof PeerEvents>(name: Name, listener: PeerEvents[Name]): () => void {
    if (typeof listener !== "function") throw new TypeError("on: the listener must be a function");
    return this.core.events.on(name, listener);
  }

  leave(): void {
    if (this.core.hasLeft) return;
    for (const hand of HANDS) this.act(hand, () => this.core.hands.release(hand, ORIGIN));
    this.core.close();
  }

  private act(hand: Hand, action: () => Outcome): Outcome {
    requireHand(hand);
    return this.change(action);
  }

  private change(action: () => Outcome): Outcome {
    if (this.core.hasLeft) return refuse(HAS_LEFT);
    this.core.site.animator.commit();
    const outcome = action();
    this.core.hands.reconcile();
    this.core.feel();
    return outcome;
  }

  private actOnHeld(hand: Hand, action: (site: Site, held: Held) => Outcome): Outcome {
    return this.act(hand, () => {
      const held = this.core.hands.held(hand);
      return held ? action(this.core.site, held) : refuse("that hand is empty");
    });
  }
}
