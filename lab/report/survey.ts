import type { View } from "../../assembly/api.ts";
import type { Recording } from "../../assembly/recording/recording.ts";
import { distance, flat, type Vec3 } from "../../peer/math.ts";
import { SharingMeter } from "../measures/sharing.ts";
import { StepSurvey } from "./step-survey.ts";

const LOOK_MS = 50;
const LOOKS_PER_WAYPOINT = 10;
/** Faster than anyone walks: it is a teleport. */
const JUMP_METRES = (4 * LOOK_MS * LOOKS_PER_WAYPOINT) / 1000;

export interface Waypoint {
  atMs: number;
  /** Of the head. */
  position: Vec3;
  /** They arrived, or teleported, since the one before. */
  isJump: boolean;
}

/** What one person did in a recording. */
export interface Participant {
  /** Unlike anyone else's. */
  name: string;
  presentMs: number;
  awayMs: number;
  walkedMetres: number;
  grabs: number;
  /** Holding anything but the tool, and of that, holding it with someone else. */
  holdingMs: number;
  togetherMs: number;
  toolMs: number;
  holes: number;
  fasteners: number;
  path: Waypoint[];
}

/** What a recording shows, from playing it once. */
export class Survey {
  /** By peer id. */
  readonly people = new Map<string, Participant>();
  /** At the start, at each change, and at the end. */
  readonly progress: { atMs: number; done: number }[] = [];
  readonly sharing = new SharingMeter();
  last: View;
  readonly steps: StepSurvey;
  private held = new Set<string>();
  private readonly work = new Set<string>();
  /** By the tool's id. */
  private readonly toolUsers = new Map<string, Participant | undefined>();

  constructor(private readonly recording: Recording) {
    for (const { id, name } of recording.people) this.people.set(id, this.newcomer(name));
    this.last = recording.viewAt(0);
    this.steps = new StepSurvey(recording);
    for (let look = 0; (look - 1) * LOOK_MS < recording.durationMs; look++) {
      const atMs = Math.min(look * LOOK_MS, recording.durationMs);
      const view = recording.viewAt(atMs);
      const sinceMs = look === 0 ? 0 : atMs - (look - 1) * LOOK_MS;
      this.followPeople(view, atMs, sinceMs, look % LOOKS_PER_WAYPOINT === 0);
      this.followHands(view, atMs, sinceMs);
      this.sharing.look(view, sinceMs);
      this.creditWork(view, look === 0);
      this.steps.look(view, atMs);
      const { done } = view.progress;
      if (done !== this.progress.at(-1)?.done || atMs === recording.durationMs) this.progress.push({ atMs, done });
      this.last = view;
    }
  }

  private newcomer(given: string): Participant {
    const taken = new Set([...this.people.values()].map(({ name }) => name));
    let name = given;
    for (let count = 2; taken.has(name); count++) name = `${given} (${count})`;
    const times = { presentMs: 0, awayMs: 0, holdingMs: 0, togetherMs: 0, toolMs: 0 };
    return { name, ...times, walkedMetres: 0, grabs: 0, holes: 0, fasteners: 0, path: [] };
  }

  private followPeople({ avatars }: View, atMs: number, sinceMs: number, isWaypoint: boolean): void {
    for (const { id, away, head } of avatars) {
      const person = this.people.get(id);
      if (!person) continue;
      person.presentMs += sinceMs;
      if (away) person.awayMs += sinceMs;
      if (!isWaypoint) continue;
      const before = person.path.at(-1);
      const metres = before ? distance(flat(before.position), flat(head.position)) : 0;
      const isJump = !before || metres > JUMP_METRES || atMs - before.atMs > LOOK_MS * LOOKS_PER_WAYPOINT;
      if (!isJump) person.walkedMetres += metres;
      person.path.push({ atMs, position: [...head.position], isJump });
    }
  }

  private followHands({ entities }: View, atMs: number, sinceMs: number): void {
    const { kinds } = this.recording.sceneAt(atMs);
    const held = new Set<string>();
    const inHands = entities.filter(({ holders }) => holders.length > 0);
    for (const [id, person] of this.people) {
      const own = inHands.filter(({ holders }) => holders.some(({ peer }) => peer === id));
      const parts = own.filter(({ kind }) => !kinds.get(kind)?.tool);
      for (const hold of own.map((entity) => `${id} ${entity.id}`)) {
        if (sinceMs > 0 && !this.held.has(hold)) person.grabs++;
        held.add(hold);
      }
      if (parts.length > 0) person.holdingMs += sinceMs;
      if (parts.some(({ holders }) => holders.some(({ peer }) => peer !== id))) person.togetherMs += sinceMs;
      if (parts.length < own.length) person.toolMs += sinceMs;
    }
    this.held = held;
    for (const { id, kind, holders } of inHands) {
      if (kinds.get(kind)?.tool) this.toolUsers.set(id, this.people.get(holders[0]?.peer ?? ""));
    }
  }

  /** A view does not say who did the work, so it goes to whoever last held the tool that is nearest. */
  private creditWork({ entities, holes, fasteners }: View, isFirst: boolean): void {
    const credit = (work: "holes" | "fasteners", key: string, position: Vec3 | undefined): void => {
      if (this.work.has(key)) return;
      this.work.add(key);
      if (isFirst || !position) return;
      const [nearest] = entities
        .filter(({ id }) => this.toolUsers.has(id))
        .sort((a, b) => distance(a.pose.position, position) - distance(b.pose.position, position));
      const person = nearest && this.toolUsers.get(nearest.id);
      if (person) person[work]++;
    };
    const holesIn = new Map<string, number>();
    for (const { part, pose } of holes) {
      holesIn.set(part, (holesIn.get(part) ?? 0) + 1);
      credit("holes", `${part} ${holesIn.get(part)}`, pose.position);
    }
    for (const { id, driven } of fasteners) {
      if (!driven) this.work.delete(id);
      else if (!this.work.has(id)) credit("fasteners", id, entities.find((entity) => entity.id === id)?.pose.position);
    }
  }
}
