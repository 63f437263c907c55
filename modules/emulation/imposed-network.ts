import type { RoomModule } from "../../peer/module.ts";
import type { LinkView, Room } from "../../peer/types.ts";
import type { Budget } from "./inbox.ts";
import { impair } from "./link-conditioner.ts";
import type { Network } from "./networks.ts";

const MESSAGE = "imposed delay";
const SAMPLE_MS = 250;
/** A link's round trip shows a fall within the first of these, and a rise only when its quickest has been forgotten. */
const SETTLING_MS = { afterFall: 3_000, afterRise: 17_000 };
const CLOSE_ENOUGH_MS = 2;
const SAMPLES_AVERAGED = 4;

interface TopUp {
  /** The real link's own delay, one way, as far as it is known. */
  realMs: number;
  route: LinkView["route"];
  settledAtMs: number;
  roundTripsMs: number[];
  isMeasured: boolean;
}

/**
 * Brings real links up to stated conditions. Each peer adds to what reaches it the stated delay, less the link's own. Of
 * two, the one with the lower id measures that, and tells the other.
 */
export class ImposedNetwork {
  readonly conditionersFor: ReturnType<typeof impair>;
  readonly #topUps = new Map<string, TopUp>();
  readonly #names = new Map<string, string>();

  /** `ways` gives the conditions from and to each of the others, by name. */
  constructor(
    private readonly ways: Record<string, { from: Required<Network>; to: Required<Network> }>,
    private readonly budget?: Budget,
  ) {
    const impairment = (peer: string, direction: "in" | "out") => {
      const from = direction === "in" ? this.#waysOf(peer)?.from : undefined;
      return from && { ...from, delayMs: this.addedMs(peer) };
    };
    this.conditionersFor = impair(impairment, budget);
  }

  /** What is added to all that comes from that peer. Its voice is to wait as long. */
  addedMs(peer: string): number {
    return Math.max(0, (this.#waysOf(peer)?.from.delayMs ?? 0) - (this.#topUps.get(peer)?.realMs ?? 0));
  }

  readonly module: RoomModule = ({ room, on, localNow }) => {
    let sampledMs = 0;
    room.on("message", ({ from, type, data }) => {
      if (type === MESSAGE && from < room.id && typeof data === "number" && data >= 0)
        this.#topUpOf(from).realMs = data;
    });
    on("tick", () => {
      if (localNow() - sampledMs < SAMPLE_MS) return;
      sampledMs = localNow();
      for (const link of room.status().links) {
        if (link.name !== undefined) this.#names.set(link.peer, link.name);
        if (link.peer > room.id) this.#measure(room, link, sampledMs);
      }
    });
  };

  /** Until a peer's name has come it is taken for the first, so that nothing of it arrives early. */
  #waysOf(peer: string) {
    const name = this.#names.get(peer);
    return name === undefined
      ? Object.values(this.ways)[0]
      : Object.hasOwn(this.ways, name)
        ? this.ways[name]
        : undefined;
  }

  #topUpOf(peer: string): TopUp {
    const topUp = this.#topUps.get(peer) ?? {
      realMs: 0,
      route: "silent",
      settledAtMs: 0,
      roundTripsMs: [],
      isMeasured: false,
    };
    this.#topUps.set(peer, topUp);
    return topUp;
  }

  #measure(room: Room, { peer, route, roundTripMs }: LinkView, nowMs: number): void {
    const [topUp, ways] = [this.#topUpOf(peer), this.#waysOf(peer)];
    if (route !== topUp.route)
      Object.assign(topUp, { route, settledAtMs: nowMs + SETTLING_MS.afterFall, isMeasured: false });
    topUp.roundTripsMs = [...topUp.roundTripsMs, roundTripMs].slice(-SAMPLES_AVERAGED);
    // A queue that the conditions themselves cause is no part of the real link.
    const mayQueue = this.budget !== undefined || Boolean(ways?.from.kbps || ways?.to.kbps);
    if (!ways || route === "silent" || nowMs < topUp.settledAtMs || (mayQueue && topUp.isMeasured)) return;
    const addedMs = this.addedMs(peer) + Math.max(0, ways.to.delayMs - topUp.realMs);
    const meanMs = topUp.roundTripsMs.reduce((sum, each) => sum + each, 0) / topUp.roundTripsMs.length;
    const realMs = Math.max(0, (meanMs - addedMs) / 2);
    topUp.isMeasured = true;
    if (Math.abs(realMs - topUp.realMs) < CLOSE_ENOUGH_MS || !room.send(MESSAGE, realMs, { to: peer }).ok) return;
    topUp.settledAtMs = nowMs + SETTLING_MS[realMs > topUp.realMs ? "afterFall" : "afterRise"];
    topUp.realMs = realMs;
  }
}
