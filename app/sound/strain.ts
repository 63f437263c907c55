import { reach } from "../../assembly/world/reach.ts";
import { clamp, distance, toLocal, type Vec3 } from "../../peer/math.ts";
import type { Hand } from "../../peer/types.ts";
import { carriersOf, heldBy, type Situation } from "../guide/situation.ts";

/** Two who walk in step still drift by this much. */
const SLACK = 0.1;

export interface Strain {
  hand: Hand;
  entity: string;
  /** Where the grip was when it was taken, in the hand's frame. A part stays as it was picked up. */
  anchor: Vec3;
  /** 0 alone or in step with a partner, and 1 as the grip slips. */
  share: number;
}

/** How hard each holding hand is being pulled from its grip. `before` is the last frame's answer. */
export function strainsOf(situation: Situation, before: Strain[]): Strain[] {
  return heldBy(situation).flatMap(({ hand, entity, grip }) => {
    const palm = situation.body[hand];
    if (!palm) return [];
    const fromPalm = toLocal(palm, grip);
    const anchor = before.find((last) => last.hand === hand && last.entity === entity.id)?.anchor ?? fromPalm;
    const gap = carriersOf(entity) < 2 ? 0 : distance(anchor, fromPalm);
    return [{ hand, entity: entity.id, anchor, share: clamp((gap - SLACK) / (reach.slip - SLACK), 0, 1) }];
  });
}
