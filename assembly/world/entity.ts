import type { Epoch } from "../../peer/log/epoch.ts";
import type { Pose } from "../../peer/math.ts";
import type { Kind } from "../scene/kind.ts";
import type { Lodging, Seating } from "./assembly.ts";
import type { Load } from "./carry.ts";
import type { CompoundBody } from "./joins.ts";
import type { EntityRecords } from "./record-index.ts";
import type { Rest, Take } from "./records.ts";

/** What decides where an entity is. */
export type EntityStatus =
  | { type: "fixed"; seating: Seating }
  /** Joined to something fixed, at its `lastPose`. */
  | { type: "anchored"; footing: string }
  | { type: "lodged"; lodging: Lodging }
  | { type: "seated"; seating: Seating }
  | { type: "held" }
  /** A challenge's body, held or not. */
  | { type: "simulated" }
  /** Without a rest, it is a tool that nobody has moved yet. */
  | { type: "resting"; rest?: Rest }
  /** Nobody holds it and no rest is valid: whoever sees this writes one (W5). */
  | { type: "loose" };

/** A part or a tool. */
export interface WorldEntity {
  id: string;
  kind: Kind;
  records: EntityRecords;
  status: EntityStatus;
  /** The takes in force, the earliest first. */
  holds: Take[];
  /** Where the latest record about it put it. */
  lastPose: Pose;
  attachment?: string;
  /** On a part that moves as one with others. */
  joint?: Joint;
}

/** How a part belongs to a compound body. Its status is the body's, with any rest in the body's frame. */
export interface Joint {
  compound: CompoundBody;
  offset: Pose;
  /** The compound body as one thing to carry, with every hold on any of its parts. */
  load: Load;
  /** What a rest of the compound body must name, and the round that it must pass. */
  restKey: string;
  round: Epoch;
}
