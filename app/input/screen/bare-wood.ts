import { frameOf } from "../../../assembly/world/joins.ts";
import { spotNear, type Wood, woodenProps } from "../../../assembly/world/wood.ts";
import {
  aboutAxis,
  addScaled,
  compose,
  cross,
  distance,
  dot,
  FORWARD,
  fromAxes,
  invert,
  multiply,
  ORIGIN,
  type Pose,
  relativeTo,
  rotate,
  scale,
  subtract,
  toLocal,
  type Vec3,
  withAxis,
} from "../../../peer/math.ts";
import { woodenParts } from "../../guide/free-spots.ts";
import { carriersOf, type Holding, type Situation } from "../../guide/situation.ts";
import { rangeTo, spotUnder } from "./sight-line.ts";
import type { Target, WoodSpot } from "./targets.ts";

/** How near to a grip an aim must be to be at it. */
const ON_THE_RING = 0.15;
const TURN = Math.PI / 4;
/** A part is held this clear of the wood, so that it settles when it is let go. */
const CLEARANCE = 0.003;

const isNail = ({ kind }: Holding): boolean => kind.fastener?.needsHole === false;
const isDrill = ({ entity }: Holding): boolean => entity.attachment === "drill";
const isLooseWood = ({ kind, entity }: Holding): boolean => kind.isWooden && !entity.place;
const worksOnWood = (holding: Holding): boolean => isLooseWood(holding) || isNail(holding) || isDrill(holding);

const axisOf = (size: Vec3, extent: number): Vec3 => withAxis(ORIGIN, size.indexOf(extent), 1);

/** Bare wood as something to aim at: to hold a part against, to drill, or to put a nail in. */
export class BareWood {
  #chosen: WoodSpot | undefined;
  #turns = 0;

  /** What a click along `aim` means, given the `rival` that it would mean if wood were not a target. */
  aimedAt(situation: Situation, held: Holding[], aim: Pose, rival: Target | undefined): Target | undefined {
    if (!held.some(worksOnWood) || (rival && rival.action !== "take")) return rival;
    const direction = rotate(FORWARD, aim.orientation);

    const woods = woodsIn(situation).filter((wood) => Number.isFinite(rangeTo(aim.position, direction, wood)));
    const hit = woods.length > 0 ? spotUnder(situation, aim) : undefined;
    const spot = hit && spotNear(woods, hit, direction, 0.001);
    if (!spot || (rival && meansGrip(situation, rival, spot.wood, aim.position, direction))) return rival;
    return this.#targetAt(situation, held, { wood: spot.wood.id, pose: spot.pose }) ?? rival;
  }

  choose(target: Target | undefined): void {
    this.#chosen = target?.woodSpot;
  }

  /** The spot that was last chosen, while there is something to do at it. */
  targets(situation: Situation, held: Holding[]): Target[] {
    const target = this.#chosen && this.#targetAt(situation, held, this.#chosen);
    return target ? [target] : [];
  }

  turn(): void {
    this.#turns++;
  }

  #targetAt(situation: Situation, held: Holding[], woodSpot: WoodSpot): Target | undefined {
    const wood = woodsIn(situation).find(({ id }) => id === woodSpot.wood);
    if (!wood || situation.isReversed) return undefined;
    const { position, orientation } = compose(wood.pose, woodSpot.pose);
    const inward = rotate(FORWARD, orientation);
    const at = ({ hand, entity }: Holding) => ({
      key: `surface ${entity.id}`,
      hand,
      woodSpot,
      position,
      solids: [],
      slack: 0,
    });
    const part = held.find(isLooseWood);
    if (part?.isHeavy) {
      const end = addScaled(position, inward, -Math.min(...part.kind.size) / 2 - CLEARANCE);
      return carriersOf(part.entity) > 1
        ? { ...at(part), action: "hold", position: end, label: "Bring your end here" }
        : undefined;
    }
    const hand = part && situation.body[part.hand];
    if (part && hand) {
      const handPose = frameOf(this.#laid(part, wood, position, inward), relativeTo(hand, part.entity.pose));
      return { ...at(part), action: "hold", handPose, label: "Hold it here" };
    }
    if (!situation.view.entities.some(({ id }) => id === wood.id)) return undefined;
    const nail = held.find(isNail);
    if (nail) return { ...at(nail), action: "work", inward, label: `Put the ${nail.kind.name} in here` };
    const drill = held.find(isDrill);
    return drill && { ...at(drill), action: "work", inward, label: "Drill here" };
  }

  /** Flat on the wood, with the held grip over `spot`. Until it is turned, it lies across the wood's length. */
  #laid({ kind: { size }, entity, grip }: Holding, wood: Wood, spot: Vec3, inward: Vec3): Pose {
    const outward = scale(inward, -1);
    const inFace = wood.size.map((extent, axis) => {
      const way = rotate(withAxis(ORIGIN, axis, 1), wood.pose.orientation);
      return { way, extent: Math.abs(dot(way, outward)) < 0.5 ? extent : 0 };
    });
    const grain = inFace.reduce((a, b) => (b.extent > a.extent ? b : a)).way;
    const along = rotate(cross(outward, grain), aboutAxis(outward, this.#turns * TURN));
    const thickness = Math.min(...size);
    const thin = axisOf(size, thickness);
    const others = withAxis(size, size.indexOf(thickness), 0);
    const orientation = multiply(fromAxes(along, outward), invert(fromAxes(axisOf(others, Math.max(...others)), thin)));
    const held = toLocal(entity.pose, grip);
    const middle = subtract(spot, rotate(addScaled(held, thin, -dot(held, thin)), orientation));
    return { position: addScaled(middle, outward, thickness / 2 + CLEARANCE), orientation };
  }
}

const woodsIn = (situation: Situation): Wood[] => [...woodenParts(situation), ...woodenProps(situation.scene)];

/**
 * With no plan, what is in hand is meant for the wood, grips and all. Under one, parts are there to be carried: an aim at
 * a grip means the grip, and so does one anywhere on a part that someone holds. A tool on a stump is always the tool.
 */
function meansGrip({ view }: Situation, { position }: Target, wood: Wood, from: Vec3, direction: Vec3): boolean {
  const miss = distance(position, addScaled(from, direction, dot(subtract(position, from), direction)));
  const entity = view.entities.find(({ id }) => id === wood.id);
  return !entity || (view.places.length > 0 && (miss < ON_THE_RING || entity.holders.length > 0));
}
