import type { Pose } from "../pose.ts";
import { type Assembly, assemble, type Lodging, type Seating } from "./assembly.ts";
import type { Account, Ledger } from "./ledger.ts";
import { compareText, earliestFirst, type Rest, type Take } from "./records.ts";
import type { Attachment, Kind, Scene } from "./scene.ts";

/** What decides where a thing is. */
export type Stance =
  | { type: "fixed"; seating: Seating }
  | { type: "lodged"; lodging: Lodging }
  | { type: "seated"; seating: Seating }
  | { type: "held" }
  /** Without a rest, it is a tool that nobody has moved yet. */
  | { type: "resting"; rest?: Rest }
  /** Nobody holds it and no rest is valid: whoever sees this writes one (W5). */
  | { type: "loose" };

/** A part or a tool. */
export interface Thing {
  id: string;
  kind: Kind;
  account: Account;
  stance: Stance;
  /** The takes in force, the earliest first. */
  holds: Take[];
  /** Where the latest record about it put it. */
  lastPose: Pose;
  attachment?: Attachment;
}

export interface World {
  scene: Scene;
  /** In order of id. */
  things: ReadonlyMap<string, Thing>;
  assembly: Assembly;
  /** Parts held in a place and not yet fastened, by place. */
  seated: ReadonlyMap<string, Seating>;
}

/** W2: the world as a pure function of the enacted records. Records that the scene cannot explain are passed over. */
export function deriveWorld(scene: Scene, ledger: Ledger): World {
  const assembly = assemble(scene, ledger);
  const fixedParts = new Map([...assembly.fixed.values()].map((seating) => [seating.part, seating]));
  const parts = [...ledger.parts.values()].flatMap(({ id, kind: name, pose }) => {
    const kind = scene.kinds.get(name);
    return kind && !kind.tool ? [{ id, kind, pose }] : [];
  });

  const things = new Map<string, Thing>();
  for (const { id, kind, pose } of [...scene.tools, ...parts].sort((a, b) => compareText(a.id, b.id))) {
    const account = ledger.account(id);
    const seating = fixedParts.get(id);
    const lodging = assembly.lodged.get(id);
    const holds = seating || lodging ? [] : takesInForce(account, kind);
    let stance: Stance = { type: "loose" };
    if (seating) stance = { type: "fixed", seating };
    else if (lodging) stance = { type: "lodged", lodging };
    else if (holds.length > 0) stance = { type: "held" };
    else if (account.rest || (kind.tool && account.takes.length === 0))
      stance = { type: "resting", rest: account.rest };
    const attachments = kind.tool?.attachments;
    const attachment = attachments?.find((each) => each === account.attach?.attachment) ?? attachments?.[0];
    things.set(id, { id, kind, account, stance, holds, lastPose: lastPoseOf(account) ?? pose, attachment });
  }
  voidUnsupportedRests(things);
  return { scene, things, assembly, seated: seatHeldParts(scene, things, assembly) };
}

/** What a rest names of a thing that it lies on. Undefined if nothing can lie on the thing. */
export function footingOf({ stance }: Thing): string | undefined {
  if (stance.type === "fixed") return stance.seating.place.id;
  return stance.type === "resting" ? (stance.rest?.id ?? "start") : undefined;
}

export const isHeldBy = (thing: Thing, peer: string): boolean => thing.holds.some((take) => take.author === peer);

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
    .sort(earliestFirst)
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
      if (thing.stance.type !== "resting" || (thing.stance.rest?.on.every(holdsUp) ?? true)) continue;
      thing.stance = { type: "loose" };
      changed = true;
    }
  }
}

/** The seating that a held part's records claim, whether or not it wins the place. */
export function claimedSeat({ account: { seat, takes }, stance }: Thing): Account["seat"] {
  if (!seat?.place || (stance.type !== "held" && stance.type !== "seated")) return undefined;
  return takes.every((take) => !take || take.endsSeating < seat.turn) ? seat : undefined;
}

function seatHeldParts(scene: Scene, things: Map<string, Thing>, { fixed }: Assembly): Map<string, Seating> {
  const seated = new Map<string, Seating>();
  const seats = [...things.values()].flatMap((thing) => claimedSeat(thing) ?? []);
  for (const seat of seats.sort(earliestFirst)) {
    const thing = things.get(seat.entity);
    const place = scene.places.get(seat.place ?? "");
    if (!thing || place?.kind !== thing.kind || fixed.has(place.id) || seated.has(place.id)) continue;
    if (!place.needs.every((need) => fixed.has(need))) continue;
    const seating = { part: thing.id, place, flipped: seat.flipped };
    seated.set(place.id, seating);
    thing.stance = { type: "seated", seating };
  }
  return seated;
}
