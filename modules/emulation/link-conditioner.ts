import type { LinkConditioner, LinkConditioners } from "../../peer/transport/port.ts";
import { type Budget, Inbox } from "./inbox.ts";
import { type Network, resolveNetwork } from "./networks.ts";
import { RealTimeline } from "./real-timeline.ts";
import { Wire } from "./wire.ts";

/** What to add to one direction of the link to a peer, if anything. Asked for each message. */
export type Impairment = (peer: string, direction: "out" | "in") => Required<Network> | undefined;

const CLEAR = resolveNetwork({ delayMs: 0 });

/** Sends one direction of a real link round a software wire, while it is to be impaired. */
class WireConditioner implements LinkConditioner {
  readonly #wire: Wire;
  #reliableUnderWay = 0;

  constructor(
    private readonly network: () => Required<Network> | undefined,
    inbox?: Inbox,
  ) {
    this.#wire = new Wire(new RealTimeline(), Math.random, CLEAR, { inbox });
  }

  datagram(bytes: number, deliver: () => void): void {
    const network = this.network();
    this.#wire.conditions = network ?? CLEAR;
    if (network) this.#wire.sendDatagram(bytes, deliver);
    else deliver();
  }

  /** When the impairment ends, a message still waits for those ahead of it. */
  reliable(bytes: number, deliver: () => void): void {
    const network = this.network();
    if (!network && this.#reliableUnderWay === 0) {
      deliver();
      return;
    }
    this.#wire.conditions = network ?? CLEAR;
    this.#reliableUnderWay++;
    this.#wire.sendReliable(bytes, () => {
      this.#reliableUnderWay--;
      deliver();
    });
  }
}

/** For a transport's `conditionersFor`. Voice is not affected. `budget` slows the taking in of what is delivered. */
export function impair(impairment: Impairment, budget?: Budget): (peer: string) => LinkConditioners {
  const inbox = budget && new Inbox(new RealTimeline(), budget);
  return (peer) => ({
    out: new WireConditioner(() => impairment(peer, "out")),
    in: new WireConditioner(() => impairment(peer, "in"), inbox),
  });
}
