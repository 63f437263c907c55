import type { Transport } from "../../peer/transport/port.ts";
import { type Network, resolveNetwork } from "./networks.ts";
import type { Schedule } from "./timeline.ts";
import { Wire } from "./wire.ts";
import { WiredTransport } from "./wired-transport.ts";

/**
 * Links peers in one process to the first, and to each other, with no network. Only the first reaches the rest of the
 * room, so it passes on their document and relays their datagrams.
 */
export class Neighbours {
  private readonly first = new WiredTransport();
  private readonly others = new Map<WiredTransport, Wire[]>();
  private conditions = resolveNetwork("lan");

  constructor(
    private readonly schedule: Schedule,
    private readonly random: () => number,
  ) {}

  /** The first peer's transport: `outside`, and these links too. */
  beside(outside: Transport): Transport {
    const both = [outside, this.first];
    return {
      open: (id, doc, events) => {
        for (const transport of both) transport.open(id, doc, events);
      },
      send: (to, bytes) => {
        for (const transport of both) transport.send(to, bytes);
      },
      sendInOrder: (to, bytes) => {
        for (const transport of both) transport.sendInOrder(to, bytes);
      },
      pull: (from) => {
        for (const transport of both) transport.pull(from);
      },
      fanOut: outside.fanOut,
      close: () => {
        for (const transport of both) transport.close();
      },
    };
  }

  /** `create` makes a peer on the transport that it is given. */
  admit<Made>(create: (transport: Transport) => Made): Made {
    const newcomer: WiredTransport = new WiredTransport(() => {
      this.others.delete(newcomer);
      for (const other of [this.first, ...this.others.keys()]) other.unlink(newcomer);
    });
    const made = create(newcomer);
    for (const other of this.others.keys()) this.link(newcomer, other, resolveNetwork("lan"));
    this.others.set(newcomer, this.link(newcomer, this.first, this.conditions));
    return made;
  }

  /** Sets the first peer's links, both ways. */
  worsen(network: Network | undefined): void {
    this.conditions = resolveNetwork(network ?? "lan");
    for (const wire of [...this.others.values()].flat()) wire.conditions = this.conditions;
  }

  private link(a: WiredTransport, b: WiredTransport, conditions: Required<Network>): Wire[] {
    const out = new Wire(this.schedule, this.random, conditions);
    const back = new Wire(this.schedule, this.random, conditions);
    a.link(b, out);
    b.link(a, back);
    return [out, back];
  }
}
