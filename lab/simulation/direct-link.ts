import type { Timeline } from "../../modules/emulation/timeline.ts";
import { isDown, type Wire } from "../../modules/emulation/wire.ts";
import type { ConnectionName, DirectLink, DirectLinkOptions, Signal } from "../../peer/transport/sockets.ts";
import type { Device } from "./device.ts";
import type { Paths } from "./paths.ts";

/** After the offer, for ICE, DTLS and SCTP. They repeat what is lost so soon that only delay is counted. */
const HANDSHAKE_TRIPS = 6;

/** Stands in for WebRTC. An offer names a link by its number, by which the other end finds it. */
export class DirectLinks {
  readonly #offered = new Map<unknown, SimulatedLink>();
  #offers = 0;

  constructor(
    readonly timeline: Timeline,
    readonly paths: Paths,
  ) {}

  open(device: Device, options: DirectLinkOptions): DirectLink {
    const link = new SimulatedLink(this, device, options);
    if (!options.offers) return link;
    const number = ++this.#offers;
    this.#offered.set(number, link);
    link.onClose = () => this.#offered.delete(number);
    options.onSignal("datagrams", { type: "offer", number });
    return link;
  }

  offerIn({ number }: Signal): SimulatedLink | undefined {
    return this.#offered.get(number);
  }
}

class SimulatedLink implements DirectLink {
  onClose: (() => void) | undefined;
  readonly #address: number;
  /** The other end may be up first. */
  readonly #early: (() => void)[] = [];
  #far: SimulatedLink | undefined;
  #state: "opening" | "up" | "leaving" | "closed" = "opening";

  constructor(
    private readonly links: DirectLinks,
    private readonly device: Device,
    private readonly options: DirectLinkOptions,
  ) {
    this.#address = device.address;
  }

  signal(_connection: ConnectionName, signal: Signal): void {
    this.#far = this.links.offerIn(signal);
    if (!this.#far) return;
    this.#far.#far = this;
    this.#shakeHands(HANDSHAKE_TRIPS);
  }

  sendDatagram(bytes: Uint8Array): void {
    const far = this.#far;
    if (!far || !this.device.isAwake) return;
    this.device.count("datagrams", bytes.length);
    if (!this.#isAtItsAddress) return;
    this.#wireTo(far).sendDatagram(bytes.length, () => {
      if (far.#state === "up" && far.#isAtItsAddress && far.device.isAwake) far.options.onDatagram(bytes);
    });
  }

  sendMessage(message: Uint8Array): void {
    this.device.count("reliable", message.length);
    this.#send(message.length, (far) => far.#whenUp(() => far.options.onMessage(message)));
  }

  leave(): void {
    this.#send(1, (far) => far.#whenUp(() => far.#close(true)));
    this.#state = "leaving";
    this.onClose?.();
  }

  /** The other end is not told, as on a network that has failed. */
  close(): void {
    this.#close(false);
  }

  get #isAtItsAddress(): boolean {
    return this.device.address === this.#address;
  }

  #wireTo(far: SimulatedLink): Wire {
    return this.links.paths.between(this.device, far.device).direct;
  }

  #send(bytes: number | "handshake", arrive: (far: SimulatedLink) => void): void {
    const far = this.#far;
    this.device.whenAwake(() => {
      if (!far || !this.#isAtItsAddress || this.#state === "closed") return;
      const { timeline } = this.links;
      const wire = this.#wireTo(far);
      const deliver = () => far.device.whenAwake(() => far.#isAtItsAddress && far.#state !== "closed" && arrive(far));
      if (bytes !== "handshake") wire.sendReliable(bytes, deliver);
      else if (wire.conditions === "down" || isDown(wire.conditions)) wire.sendReliable(0, deliver);
      else timeline.at(timeline.now + wire.conditions.delayMs, deliver);
    });
  }

  #shakeHands(tripsLeft: number): void {
    if (tripsLeft > 0) this.#send("handshake", (far) => far.#shakeHands(tripsLeft - 1));
    if (tripsLeft > 1 || this.#state !== "opening") return;
    this.#state = "up";
    this.options.onUp("direct");
    for (const action of this.#early.splice(0)) action();
  }

  #whenUp(action: () => void): void {
    if (this.#state === "opening") this.#early.push(action);
    else action();
  }

  #close(left: boolean): void {
    if (this.#state === "closed") return;
    this.#state = "closed";
    this.onClose?.();
    if (this.#far) this.#wireTo(this.#far).reset();
    this.options.onClosed(left);
  }
}
