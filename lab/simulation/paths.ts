import type { Network } from "../../modules/emulation/networks.ts";
import type { Timeline } from "../../modules/emulation/timeline.ts";
import { type Conditions, isDown, Wire } from "../../modules/emulation/wire.ts";
import type { Device } from "./device.ts";

/** One direction between two devices. Its conditions apply on every route. */
export class Path {
  readonly direct: Wire;
  /** What the server passes on crosses this as well, beside the addressee's socket. */
  readonly throughServer: Wire;
  /** The latest signal that could not cross. It does when the path is back, which spares a wait for the next. */
  heldUp: (() => void) | undefined;
  #isDirectBlocked = false;

  constructor(timeline: Timeline, random: () => number, conditions: Conditions, from: Device) {
    this.direct = new Wire(timeline, random, conditions, { uplink: from.options.uplink });
    this.throughServer = new Wire(timeline, random, conditions);
  }

  get conditions(): Conditions {
    return this.throughServer.conditions;
  }

  set(conditions: Conditions, isDirectBlocked = this.#isDirectBlocked): void {
    this.#isDirectBlocked = isDirectBlocked;
    this.throughServer.conditions = conditions;
    this.direct.conditions = isDirectBlocked ? "down" : conditions;
    if (isDown(conditions)) return;
    const { heldUp } = this;
    this.heldUp = undefined;
    heldUp?.();
  }
}

/** The path from each device to each other, made when it is first asked for. */
export class Paths {
  readonly #from = new WeakMap<Device, WeakMap<Device, Path>>();

  constructor(
    private readonly timeline: Timeline,
    private readonly random: () => number,
    private readonly network: Required<Network>,
  ) {}

  between(from: Device, to: Device): Path {
    const paths = this.#from.get(from) ?? new WeakMap<Device, Path>();
    const path = paths.get(to) ?? new Path(this.timeline, this.random, this.network, from);
    this.#from.set(from, paths.set(to, path));
    return path;
  }
}
