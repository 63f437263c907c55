import * as Y from "yjs";
import { cubeDynamics } from "../../assembly/challenges/cube.ts";
import { stretcherDynamics } from "../../assembly/challenges/stretcher.ts";
import type { Scene } from "../../assembly/scene/scene.ts";
import { type AssemblyState, readOnlyRoom } from "../../assembly/world/assembly-state.ts";
import { takeIds } from "../../assembly/world/record-index.ts";
import type { Fact } from "../../assembly/world/records.ts";
import type { World } from "../../assembly/world/world.ts";
import { flatten } from "../../modules/simulation/dynamics.ts";
import { limits } from "../../peer/limits.ts";
import type { Epoch } from "../../peer/log/epoch.ts";
import type { PackedPose, PackedVector } from "../../peer/log/record.ts";
import { readRoomFile, roomFileOf } from "../../peer/log/room-file.ts";
import { PEER_ID, peerIdOf } from "../../peer/peer-id.ts";
import type { Chance } from "./chance.ts";

const MALFORMED = [-1, 0.5, 2 ** 48 + 1, 2 ** 53, 1e300, Number.POSITIVE_INFINITY, Number.NaN];
const LATE = [limits.roomMs + 1, 2 ** 47, 2 ** 48 - 1, 2 ** 48];
const HUGE = [2 ** 31, 2 ** 32, limits.roomMs, ...LATE];
const TURNS = [limits.turns - 1, limits.turns, limits.turns + 1, 2 ** 48, String(limits.turns + 1), "9".repeat(40)];
const REALS = [0, -1, 0.5, 25, 1e-300, 9_999, -9_999, 1e11, -1e11, limits.roomMs, 1e12 - 1, 1e300];
/** A record's positions are in ten-thousandths of a metre. */
const METRE = 10_000;

/**
 * The saved room with one more log in it, as from a peer with every bug: `count` records of all types in turn, about the
 * things that the room has, with numbers at and past each limit. Most are well formed. Bring it in with `join({ saved })`.
 *
 * No time in it moves the room clock, unless `latestMs` is given: a room clock follows any time up to `limits.roomMs`.
 */
export function withNonsense(saved: Uint8Array, chance: Chance, { count = 40, latestMs = 0 } = {}): Uint8Array {
  const update = readRoomFile(saved);
  const { doc, clock, log: records, room, read } = readOnlyRoom(() => {});
  Y.applyUpdate(doc, room.models.takeFrom(update));
  read();
  if (!room.world) throw new RangeError("nonsense needs a saved room that has a scene");
  const authors = [...doc.store.clients.keys()].map(peerIdOf).filter((author) => PEER_ID.test(author));
  // Truthful, so that all peers apply it after the records that it names, and can be expected to agree.
  const saw = Object.fromEntries(authors.map((author) => [author, records.appliedOf(author)]));

  const stranger = new Y.Doc();
  do stranger.clientID = Math.floor(chance.between(0, 2 ** 32));
  while (doc.store.clients.has(stranger.clientID));
  const author = peerIdOf(stranger.clientID);
  const draw = new Draw(chance);
  const log = doc.getArray(`log-${author}`);
  const makers = Object.values(factMakers(draw, room));
  const stamps = { scene: room.world.scene.hash, saw };
  const times = [0, ...LATE, ...(latestMs > 0 ? [latestMs] : [])];
  const entries: object[] = [];
  for (let seq = 1; seq <= count; seq++) {
    const fact = makers[(seq - 1) % makers.length]?.();
    const at = draw.integer(Math.min(clock.now(), limits.roomMs), times);
    entries.push({ ...stamps, ...fact, seq, at });
    // The room takes each in, so that the next can be about what it has done.
    log.push(entries.slice(-1));
    read();
  }
  const tails = [
    [{ seq: draw.oneOf(HUGE), saw, kept: entries }],
    [...entries, { ...entries[0], seq: draw.oneOf([...HUGE, ...MALFORMED]) }],
    [
      ...entries,
      { ...entries[0], seq: count + 1, saw: { [draw.oneOf(authors)]: draw.oneOf([...HUGE, ...MALFORMED]) } },
    ],
  ];
  stranger.getArray(`log-${author}`).push(draw.oneOf(tails));
  return roomFileOf([update, Y.encodeStateAsUpdate(stranger)]);
}

/** Values for the fields of a record: ordinary, extreme, or now and then malformed. */
class Draw {
  constructor(private readonly chance: Chance) {}

  oneOf<Value>(values: readonly Value[]): Value {
    const value = this.chance.pick(values);
    if (value === undefined) throw new RangeError("there is nothing to draw from");
    return value;
  }

  name(names: Iterable<string>): string {
    return (this.chance.of(0.9) && this.chance.pick([...names])) || this.oneOf(["__proto__", "moon"]);
  }

  flag(): boolean {
    return this.chance.of(0.5);
  }

  upTo(most: number): number {
    return Math.floor(this.chance.between(0, most + 1));
  }

  integer(ordinary: number, extremes: number[] = HUGE): number {
    if (this.chance.of(0.03)) return this.oneOf(MALFORMED);
    return this.flag() ? this.upTo(Math.floor(ordinary)) : this.oneOf(extremes);
  }

  turn(): Epoch {
    return this.flag() ? this.integer(9, [2 ** 32]) : this.oneOf(TURNS);
  }

  real(ordinary: number, oddsOfExtreme = 0.5): number {
    return this.chance.of(oddsOfExtreme) ? this.oneOf(REALS) : ordinary;
  }

  vector(metres: number): PackedVector {
    const most = limits.coordinateMetres * METRE;
    const steps = (): number => {
      if (this.chance.of(0.005)) return this.oneOf([most + 1, ...MALFORMED]);
      return this.chance.of(0.1) ? this.oneOf([most, -most]) : Math.round(this.chance.between(-metres, metres) * METRE);
    };
    return [steps(), steps(), steps()];
  }

  pose(metres: number): PackedPose {
    return [...this.vector(metres), ...this.vector(1), this.upTo(METRE)];
  }
}

/** A type of record that is left out here is a type error. */
function factMakers(draw: Draw, room: AssemblyState): { [Type in Fact["type"]]: () => Extract<Fact, { type: Type }> } {
  const world = (): World => {
    if (!room.world) throw new Error("the room has lost its scene");
    return room.world;
  };
  const { scene } = world();
  const things = () => [...world().entities.values()];
  const thing = () => draw.name(world().entities.keys());
  const part = () => draw.name(things().flatMap(({ id, kind }) => (kind.tool || kind.fastener ? [] : id)));
  const fastener = () => draw.name(things().flatMap(({ id, kind }) => (kind.fastener ? id : [])));
  const takesOf = (entity: string) => takeIds(room.recordIndex.recordsOf(entity));
  const place = () => draw.name(scene.places.keys());
  const afterJoin = () => (draw.flag() ? { afterJoin: draw.integer(60_000) } : {});
  return {
    make: () => ({ type: "make", kind: draw.name(scene.kinds.keys()), pose: draw.pose(5) }),
    take: () => ({
      type: "take",
      entity: thing(),
      grip: draw.integer(1, [0, 0, limits.grips - 1]),
      turn: draw.turn(),
      hand: draw.oneOf(["left", "right"] as const),
      offset: draw.pose(1),
      pose: draw.pose(5),
      endsSeating: draw.turn(),
      ...afterJoin(),
    }),
    release: (entity = thing()) => ({
      type: "release",
      entity,
      take: draw.name(takesOf(entity)),
      lapse: draw.flag(),
      pose: draw.pose(5),
    }),
    rest: (entity = thing(), joint = world().entities.get(entity)?.joint) => ({
      type: "rest",
      entity,
      ends: takesOf(entity),
      round: draw.turn(),
      on: draw.flag() ? [] : [[thing(), draw.name(["start", ...scene.places.keys()])]],
      from: draw.pose(5),
      velocity: draw.vector(5),
      to: draw.pose(5),
      durationMs: draw.integer(2_000, [0, 60_000, 60_000, 2 ** 48]),
      ...(joint && { whole: joint.restKey }),
      ...afterJoin(),
    }),
    seat: () => ({
      type: "seat",
      entity: part(),
      turn: draw.turn(),
      place: draw.flag() ? place() : null,
      flipped: draw.flag(),
    }),
    attach: () => ({
      type: "attach",
      entity: draw.name(scene.tools.map(({ id }) => id)),
      turn: draw.turn(),
      attachment: draw.name(scene.tools.flatMap(({ kind }) => kind.tool?.attachments ?? [])),
    }),
    hole: () => ({ type: "hole", part: part(), pose: draw.pose(0.2), isFree: draw.flag() }),
    insert: () => ({ type: "insert", fastener: fastener(), part: part(), pose: draw.pose(0.2), isFree: draw.flag() }),
    join: () => ({
      type: "join",
      fastener: fastener(),
      part: part(),
      onto: draw.oneOf([part(), part(), "prop-1"]),
      spot: draw.pose(0.2),
      offset: draw.pose(0.2),
      pose: draw.pose(5),
    }),
    fasten: () => ({
      type: "fasten",
      part: part(),
      place: place(),
      flipped: draw.flag(),
      by: draw.flag() ? { fastener: fastener(), point: draw.integer(1) } : null,
    }),
    undo: () => ({
      type: "undo",
      of: [draw.name([...room.recordIndex.insertions.keys(), ...room.recordIndex.joins.keys()])],
    }),
    state: (numbers = workedState(scene)) => ({
      type: "state",
      turn: draw.turn(),
      // One or two at a time, or the first check would refuse them all.
      numbers: numbers.map((number) => draw.real(number, 1.5 / numbers.length)),
    }),
    ending: () => ({
      type: "ending",
      succeeded: draw.flag(),
      durationMs: draw.integer(60_000),
      aloftMs: draw.integer(1_000),
      offPathMetres: draw.real(0.2),
      dropped: draw.flag() ? [thing()] : [],
    }),
  };
}

/** Worked on for longer than the room's own, so that peers take it up. */
function workedState({ challenge, props }: Scene): number[] {
  if (!challenge) return [0];
  const { start } = challenge.type === "lift" ? cubeDynamics(challenge, props) : stretcherDynamics(challenge, props);
  return flatten({ ...start, workedMs: 600_000, elapsedMs: 1_000 });
}
