import { GRIP_REACH } from "../../peer/ownership/arbitration.ts";

/** The distances, in metres, at which things happen. Input devices and bots aim by the same figures. */
export const reach = {
  /** From a hand to a grip that it can take. */
  grip: GRIP_REACH,
  /** From a hand to a grip that it is closing in on, for the others to be told. */
  announce: 0.7,
  /** From each held grip to where it would be in an open place, for the part to snap in. */
  seat: 0.28,
  /** From a hand to its grip, beyond which the grip slips or a seated part is pulled out. */
  slip: 0.5,
  /** From a tracked hand to where contact holds it back, beyond which the part passes through. */
  yield: 0.3,
  /** From a held screw or nail to a fastening point, for it to go in. */
  insert: 0.15,
  /** From a tool's tip to the point that it works on. */
  work: 0.22,
  /** Away from the plan: from a tip to the wood, the hole or the fastener that it works on. */
  wood: 0.12,
  /** Away from the plan: from a screw's tip to a hole, for it to go in by itself. */
  hole: 0.05,
} as const;
