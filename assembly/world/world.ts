import { compareEpochs } from "../../peer/log/epoch.ts";
import { compareText, earliestFirst } from "../../peer/log/record.ts";
import type { Pose } from "../../peer/math.ts";
import type { Ending } from "../api.ts";
import { type Challenge, FURTHEST_OFF_PATH_METRES } from "../scene/challenge.ts";
import type { Kind } from "../scene/kind.ts";
import type { Scene } from "../scene/scene.ts";
import { type Assembly, assemble, partKind, type Seating } from "./assembly.ts";
import type { Load } from "./carry.ts";
import type { Thing, ThingStatus } from "./entity.ts";
import { joinThings } from "./joined-entities.ts";
import type { Account, Ledger } from "./record-index.ts";
import { type RecordOf, stalestFirst, type Take } from "./records.ts";

export interface World {
  scene: Scene;
  /** In order of id. */
  things: ReadonlyMap<string, Thing>;
  assembly: Assembly;
  /** Parts held in a place and not yet fastened, by place. */
  seated: ReadonlyMap<string, Seating>;
  /** The earliest that the challenge could have had. */
  ending: RecordOf<"ending"> | undefined;
}

/** What a derivation keeps, so that the next repeats none of it that still holds. */
interface Workings {
  structure: number;
  /** Each thing as its own records leave it, before supports and seats are weighed. */
  drafts: Draft[];
  parts: number;
}

interface Draft {
  id: string;
  kind: Kind;
  made: Pose;
  isSimulated?: boolean;
  built?: ThingStatus;
  thing?: Thing;
}

const workings = new WeakMap<World, Workings>();

/**
 * W2: the world as a pure function of the enacted records. Records that the scene cannot explain are passed over.
 * `previous`, the last world of this ledger, changes nothing but the cost: a thing that is as it was is reused.
 */
export function deriveWorld(scene: Scene, ledger: Ledger, previous?: World): World {
  const before = previous && workings.get(previous);
  const isSameStructure = previous && before?.structure === ledger.structure;
  const assembly = isSameStructure ? previous.assembly : assemble(scene, ledger);
  const drafts = before?.drafts ?? firstDrafts(scene);
  if (!isSameStructure) {
    addNewParts(drafts, scene, [...ledger.parts.values()].slice(before?.parts ?? 0));
    markBuilt(drafts, assembly);
  }

  const things = new Map<string, Thing>();
  for (const draft of drafts) {
    const account = ledger.account(draft.id);
    if (draft.thing?.account !== account) draft.thing = thingOf(draft, account);
    things.set(draft.id, draft.thing);
  }
  joinThings(things, assembly);
  voidUnsupportedRests(things);
  const [ending] = [...ledger.endings.values()]
    .filter((each) => isPossibleEnding(scene.challenge, each))
    .sort(earliestFirst);
  const world = { scene, things, assembly, seated: seatHeldParts(scene, things, assembly), ending };
  workings.set(world, { structure: ledger.structure, drafts, parts: ledger.parts.size });
  return world;
}

const firstDrafts = ({ tools, challenge }: Scene): Draft[] => [
  ...tools.map(({ id, kind, pose }) => ({ id, kind, made: pose })),
  ...(challenge?.bodies ?? []).map(({ id, kind, pose }) => ({ id, kind, made: pose, isSimulated: true })),
];

function addNewParts(drafts: Draft[], scene: Scene, parts: RecordOf<"make">[]): void {
  for (const { id, kind: name, pose } of parts) {
    const kind = partKind(scene, name);
    if (kind) drafts.push({ id, kind, made: pose });
  }
  drafts.sort((a, b) => compareText(a.id, b.id));
}

function markBuilt(drafts: Draft[], { fixed, lodged }: Assembly): void {
  const fixedParts = new Map([...fixed.values()].map((seating) => [seating.part, seating]));
  for (const draft of drafts) {
    const [seating, lodging] = [fixedParts.get(draft.id), lodged.get(draft.id)];
    if (seating || lodging || draft.built) draft.thing = undefined;
    draft.built = seating ? { type: "fixed", seating } : lodging && { type: "lodged", lodging };
  }
}

function thingOf({ id, kind, made, isSimulated, built }: Draft, account: Account): Thing {
  const holds = built ? [] : takesInForce(account, kind);
  const isResting = (account.rest && !account.rest.whole) || (kind.tool && account.takes.length === 0);
  const free: ThingStatus = isResting ? { type: "resting", rest: account.rest } : { type: "loose" };
  const status: ThingStatus = isSimulated
    ? { type: "simulated" }
    : (built ?? (holds.length > 0 ? { type: "held" } : free));
  const attachments = kind.tool?.attachments;
  const attachment = attachments?.find((each) => each === account.attach?.attachment) ?? attachments?.[0];
  return { id, kind, account, status, holds, lastPose: lastPoseOf(account) ?? made, attachment };
}

/** What a rest names of a thing that it lies on. Undefined if nothing can lie on the thing. */
export function footingOf({ status }: Thing): string | undefined {
  if (status.type === "fixed") return status.seating.place.id;
  if (status.type === "anchored") return status.footing;
  return status.type === "resting" ? (status.rest?.id ?? "start") : undefined;
}

export const isFixed = ({ status }: Thing): boolean => status.type === "fixed" || status.type === "anchored";

/** What a hand on the thing has to carry: the thing, or the whole that it is part of. */
export const loadOf = (thing: Thing): Load => thing.joint?.load ?? thing;

export const isHeldBy = (thing: Thing, peer: string): boolean =>
  loadOf(thing).holds.some((take) => take.author === peer);

function takesInForce({ takes, releases }: Account, kind: Kind): Take[] {
  if (takes.length === 0) return [];
  return takes
    .filter((take, grip): take is Take => take !== undefined && !releases[grip] && grip < kind.grips.length)
    .sort(earliestFirst);
}

function lastPoseOf({ takes, releases, rest }: Account): Pose | undefined {
  if (rest) return rest.to;
  return [...takes, ...releases]
    .filter((record) => record !== undefined)
    .sort(stalestFirst)
    .at(-1)?.pose;
}

function voidUnsupportedRests(things: Map<string, Thing>): void {
  const holdsUp = ([id, footing]: [string, string]): boolean => {
    const support = things.get(id);
    return support !== undefined && footingOf(support) === footing;
  };
  for (let changed = true; changed; ) {
    changed = false;
    for (const thing of things.values()) {
      if (thing.status.type !== "resting" || (thing.status.rest?.on.every(holdsUp) ?? true)) continue;
      things.set(thing.id, { ...thing, status: { type: "loose" } });
      changed = true;
    }
  }
}

/** The seating that a held part's records claim, whether or not it wins the place. */
export function claimedSeat({ account: { seat, takes }, status, joint }: Thing): Account["seat"] {
  if (!seat?.place || joint || (status.type !== "held" && status.type !== "seated")) return undefined;
  return takes.every((take) => !take || compareEpochs(take.endsSeating, seat.turn) < 0) ? seat : undefined;
}

function seatHeldParts(scene: Scene, things: Map<string, Thing>, { fixed }: Assembly): Map<string, Seating> {
  const seated = new Map<string, Seating>();
  const seats = [...things.values()].map(claimedSeat).filter((seat) => seat !== undefined);
  for (const seat of seats.sort(earliestFirst)) {
    const thing = things.get(seat.entity);
    const place = scene.places.get(seat.place ?? "");
    if (!thing || place?.kind !== thing.kind || fixed.has(place.id) || seated.has(place.id)) continue;
    if (!place.needs.every((need) => fixed.has(need))) continue;
    const seating = { part: thing.id, place, flipped: seat.flipped };
    seated.set(place.id, seating);
    things.set(thing.id, { ...thing, status: { type: "seated", seating } });
  }
  return seated;
}

/** A challenge ends on the first step past its time, and no step is this long. */
const OVERRUN_MS = 100;

function isPossibleEnding(challenge: Challenge | undefined, { durationMs, aloftMs, offPathMetres }: Ending): boolean {
  if (!challenge) return false;
  const holdMs = challenge.type === "lift" ? challenge.holdMs : 0;
  return (
    durationMs <= challenge.limitMs + OVERRUN_MS &&
    aloftMs <= holdMs + OVERRUN_MS &&
    offPathMetres <= FURTHEST_OFF_PATH_METRES
  );
}
