import type { EntityView, Peer, PlaceView } from "../../assembly/api.ts";
import { bringToPlace, carryTogether, waitForPartner } from "../../assembly/bots/carrying.ts";
import { getFastener, getTool, helpCarry, putInFastener, workTool } from "../../assembly/bots/jobs.ts";
import type { InHand } from "../../assembly/bots/sight.ts";
import { Worker } from "../../assembly/bots/worker.ts";
import { carriersOf } from "../../assembly/world/entity-views.ts";
import { HAND_HEIGHT, type Vec3 } from "../../peer/math.ts";
import { suggestion } from "../../peer/suggestion.ts";
import { type Clock, Waits } from "./waits.ts";

/** Each resolves once its peers show it done. After two minutes it rejects, with what each peer showed. */
export interface Moves {
  /** Walks round what is in the way, until the spot is within reach. */
  walkTo(peer: Peer, position: Vec3): Promise<void>;
  /** Fetches the entity with this id, or one of this kind: one that lies about, or else a new one. Gives its id. */
  pickUp(peer: Peer, kindOrId: string): Promise<string>;
  /** Lets go of what is held at a position, or seats it in the place with this id, and keeps hold if it must. */
  putDown(peer: Peer, where: string | Vec3): Promise<void>;
  /** `to` comes and takes what `from` holds. */
  handOver(from: Peer, to: Peer): Promise<void>;
  /** Two fetch the heavy part for this place, and seat it. `holder` keeps it there, and `helper` lets go. */
  carryTogether(holder: Peer, helper: Peer, place: string): Promise<void>;
  /** Fetches tools and fasteners, and does every point of this place. */
  fasten(peer: Peer, place: string): Promise<void>;
  until(condition: () => unknown, timeoutMs?: number): Promise<void>;
}

const TIMEOUT_MS = 120_000;
const THINK_MS = 40;
const ARRIVED_METRES = 0.03;
const FASTENING = [putInFastener, workTool, getTool, getFastener];

/** Sets a worker's goal, or acts. Returns whether its share of the move is done. */
type Think = (worker: Worker) => boolean;

const heldBy = ({ sight: { mine } }: Worker): InHand | undefined => mine.part ?? mine.fastener ?? mine.tool;

function mustHold(worker: Worker): InHand {
  const held = heldBy(worker);
  if (!held) throw new Error("that peer holds nothing: have it pickUp something first");
  return held;
}

function placeIn({ sight: { places } }: Worker, id: string): PlaceView {
  const place = places.find((each) => each.id === id);
  if (!place)
    throw new RangeError(
      `unknown place "${id}". ${suggestion(
        id,
        places.map((each) => each.id),
      )}`,
    );
  return place;
}

function findIn(worker: Worker, kindOrId: string): EntityView | undefined {
  const { entities, scene } = worker.sight;
  const named = entities.find(({ id }) => id === kindOrId);
  if (!named && !scene.kinds.has(kindOrId))
    throw new RangeError(`unknown kind or entity "${kindOrId}". ${suggestion(kindOrId, [...scene.kinds.keys()])}`);
  return named ?? worker.sourceOf(kindOrId);
}

/** Nobody gives way, as bots do to whoever is nearer. */
const goFor = (worker: Worker, entity: EntityView | undefined, grip = 0): boolean =>
  Boolean(entity && worker.fetch(entity, grip, Number.POSITIVE_INFINITY));

/**
 * A person's moves, made as bots make them, for the peers of `simulate` or of `connect`. Give a simulated room too, and
 * its time runs while a move is awaited.
 */
export function moves(peers: Peer[], simulation?: Clock): Moves {
  const waits = new Waits(peers, simulation);
  const until: Moves["until"] = (condition, timeoutMs = TIMEOUT_MS) =>
    waits.until(String(condition), () => Boolean(condition()), timeoutMs);

  async function act(what: string, ...shares: [Peer, Think][]): Promise<void> {
    const actors = shares.map(([peer, think]) => ({ peer, think, worker: undefined as Worker | undefined }));
    let sinceMs = THINK_MS;
    const step = (elapsedMs: number): boolean => {
      sinceMs += elapsedMs;
      const isThinking = sinceMs >= THINK_MS;
      const done = actors.map((actor) => {
        actor.worker ??= actor.peer.scene && new Worker(actor.peer, actor.peer.scene);
        if (!actor.worker) return false;
        if (isThinking) actor.worker.look(sinceMs, false);
        const isDone = isThinking && actor.think(actor.worker);
        if (actor.worker.figure.goal) actor.worker.figure.step(elapsedMs);
        return isDone;
      });
      if (isThinking) sinceMs = 0;
      return done.every(Boolean);
    };
    return waits.until(what, step, TIMEOUT_MS);
  }

  return {
    until,
    walkTo: (peer, [x, , z]) =>
      act(`a walk to ${x}, ${z}`, [
        peer,
        (worker) => worker.moveHand(heldBy(worker)?.hand ?? "right", [x, HAND_HEIGHT, z]) < ARRIVED_METRES,
      ]),

    async pickUp(peer, kindOrId) {
      let taken: string | undefined;
      await act(`"${kindOrId}" to be picked up`, [
        peer,
        (worker) => {
          const { part, ...others } = worker.sight.mine;
          taken = [part, ...Object.values(others)].find(
            (held) => held && [held.entity.id, held.kind.name].includes(kindOrId),
          )?.entity.id;
          if (!taken && part) throw new Error(`that peer holds a ${part.kind.name}: have it putDown that first`);
          if (!taken) goFor(worker, findIn(worker, kindOrId));
          return taken !== undefined;
        },
      ]);
      return taken ?? "";
    },

    putDown(peer, where) {
      let id: string | undefined;
      const think: Think = (worker) => {
        id ??= mustHold(worker).entity.id;
        if (typeof where !== "string") {
          const { hand } = mustHold(worker);
          return worker.moveHand(hand, where) < ARRIVED_METRES && peer.release(hand).ok;
        }
        const place = placeIn(worker, where);
        if (place.part === id) return true;
        const held = mustHold(worker);
        if (held.kind.name !== place.kind) throw new Error(`"${where}" takes a ${place.kind}, not a ${held.kind.name}`);
        if (held.kind.heavy) throw new Error(`a ${held.kind.name} takes two: use carryTogether`);
        if (held.entity.place) throw new Error(`the ${held.kind.name} went into "${held.entity.place}" on the way`);
        bringToPlace(worker, held, place);
        return false;
      };
      return act(`something to be put down at ${where}`, [peer, think]);
    },

    handOver(from, to) {
      let given: InHand | undefined;
      const isTakenIn = ({ sight }: Worker): boolean =>
        sight.entities.find(({ id }) => id === given?.entity.id)?.holders.some(({ peer }) => peer === to.id) ?? false;
      const give: Think = (worker) => {
        given ??= mustHold(worker);
        return isTakenIn(worker);
      };
      const take: Think = (worker) => {
        if (!isTakenIn(worker))
          goFor(
            worker,
            worker.sight.entities.find(({ id }) => id === given?.entity.id),
            given?.grip,
          );
        return isTakenIn(worker);
      };
      return act("a hand-over", [from, give], [to, take]);
    },

    carryTogether(holder, helper, id) {
      const bear =
        (peer: Peer): Think =>
        (worker) => {
          const [place, held] = [placeIn(worker, id), worker.sight.mine.part];
          const part = worker.sight.entities.find((entity) => entity.id === place.part);
          if (!worker.sight.scene.kinds.get(place.kind)?.heavy)
            throw new Error(`a ${place.kind} takes only one: use putDown`);
          // The holder must have seen it seated, or the helper's letting go would seem to drop it.
          if (part && held && peer === helper && holder.view().places.some((each) => each.part === part.id))
            peer.release(held.hand);
          if (part) return carriersOf(part) < 2;
          if (held && carriersOf(held.entity) > 1) carryTogether(worker, held, place);
          else if (held) waitForPartner(worker, held);
          else if (peer === holder) goFor(worker, worker.sourceOf(place.kind));
          else helpCarry(worker);
          return false;
        };
      return act(`"${id}" to be carried to its place`, [holder, bear(holder)], [helper, bear(helper)]);
    },

    fasten(peer, id) {
      const think: Think = (worker) => {
        const { sight } = worker;
        const { state, points } = placeIn(worker, id);
        if (sight.mine.part) throw new Error(`that peer holds a ${sight.mine.part.kind.name}, so another must fasten`);
        sight.heldParts = [];
        sight.chores = state === "seated" || state === "fixed" ? points.filter(({ next }) => next !== "done") : [];
        FASTENING.some((job) => job(worker));
        return state === "done";
      };
      return act(`"${id}" to be fastened`, [peer, think]);
    },
  };
}
