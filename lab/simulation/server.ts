import { equalFlat } from "lib0/object";
import type { Timeline } from "../../modules/emulation/timeline.ts";
import { type Conditions, isDown, Wire } from "../../modules/emulation/wire.ts";
import { limits } from "../../peer/limits.ts";
import { batchOf, framesIn, isBatch, isDroppable, peerIn } from "../../peer/transport/forwarded-frame.ts";
import type { Socket } from "../../peer/transport/sockets.ts";
import { Rooms } from "../../server/rooms.ts";
import { type ServerSocket, type Session, Signalling, TICK_MS } from "../../server/signalling.ts";
import type { Device } from "./device.ts";
import type { Paths } from "./paths.ts";

type Data = string | Uint8Array;
type Listener = (event: { data: unknown }) => void;

/** The real signalling and forwarding, behind simulated sockets. */
export class SimulatedServer {
  readonly signalling: Signalling;
  readonly sockets = new Set<SimulatedSocket>();
  /** By peer. */
  readonly devices = new Map<string, Device>();
  /** The device whose socket the server is dealing with, and so the source of whatever it passes on. */
  source: Device | undefined;
  /** Sees each frame that reaches the server. */
  onFrame: ((data: Data) => void) | undefined;
  #opened = 0;

  constructor(
    readonly timeline: Timeline,
    readonly random: () => number,
    readonly paths: Paths,
    public conditions: Conditions,
    forwards: boolean,
  ) {
    this.signalling = new Signalling({
      limits,
      forwards,
      now: () => timeline.now,
      rooms: new Rooms(limits.peers),
      ice: { issue: () => ({ type: "ice", relayOnly: false }), refreshMs: Number.POSITIVE_INFINITY },
    });
  }

  setConditions(conditions: Conditions): void {
    this.conditions = conditions;
    for (const { up, down } of this.sockets) for (const wire of [up, down]) wire.conditions = conditions;
  }

  openSocket(device: Device): Socket {
    return new SimulatedSocket(this, device, `${++this.#opened}`);
  }

  /** When a process dies, its system still closes its sockets. */
  closeSocketsOf(device: Device): void {
    for (const socket of this.sockets) if (socket.device === device) socket.close();
  }
}

class SimulatedSocket implements Socket {
  binaryType = "arraybuffer";
  readonly up: Wire;
  readonly down: Wire;
  readonly #address: number;
  readonly #listeners: Record<string, Listener[]> = { open: [], message: [], close: [], error: [] };
  #session: Session | undefined;
  #isClosedHere = false;

  constructor(
    private readonly server: SimulatedServer,
    readonly device: Device,
    id: string,
  ) {
    const { timeline, random, conditions } = server;
    this.#address = device.address;
    this.up = new Wire(timeline, random, conditions, { uplink: device.options.uplink });
    this.down = new Wire(timeline, random, conditions);
    server.sockets.add(this);
    // The first handshake is taken to be part of loading the page, and takes no time unless the way is down.
    if (device.socketsOpened++ === 0 && !isDown(conditions)) timeline.at(timeline.now, () => this.#open(id));
    else this.up.sendReliable(0, () => this.down.sendReliable(0, () => this.#open(id)));
  }

  get bufferedAmount(): number {
    return this.up.bufferedBytes;
  }

  addEventListener(type: string, listener: Listener): void {
    this.#listeners[type]?.push(listener);
  }

  send(data: Data): void {
    const { device } = this;
    const mayDrop = typeof data === "string" || isDroppable(data);
    if (device.hasCrashed || (mayDrop && !device.isAwake)) return;
    device.count(typeof data === "string" ? "signalling" : mayDrop ? "datagrams" : "reliable", data.length);
    device.whenAwake(() =>
      this.#sendUp(data.length, (session) => {
        this.server.onFrame?.(data);
        session.receive(data);
        if (session.peer) this.server.devices.set(session.peer, device);
      }),
    );
  }

  close(): void {
    this.#isClosedHere = true;
    if (isDown(this.up.conditions)) this.terminate();
    else this.#sendUp(0, (session) => session.close());
  }

  /** The server is not told, as on a network that has failed. */
  terminate(): void {
    this.#isClosedHere = true;
    this.up.reset();
    this.down.reset();
    if (!this.#session) this.server.sockets.delete(this);
  }

  #open(id: string): void {
    if (this.#isClosedHere || this.device.address !== this.#address) return;
    const { down } = this;
    const hangUp = (): void => {
      // A device that is asleep never hears of it.
      if (this.device.isAwake) this.#sendDown(0, () => this.#emit("close"));
    };
    const serverEnd: ServerSocket = {
      get bufferedAmount() {
        return down.bufferedBytes;
      },
      send: (data) =>
        typeof data !== "string" && isBatch(data) ? this.#passBatch(data) : this.#pass(data, this.server.source),
      ping: () => this.#sendDown(0, () => this.#sendUp(0, (session) => session.noteAnswer())),
      close: hangUp,
      terminate: hangUp,
    };
    this.#session = this.server.signalling.accept(serverEnd, id);
    this.#tick();
    this.device.whenAwake(() => this.#emit("open"));
  }

  #tick(): void {
    const { timeline, signalling, sockets } = this.server;
    timeline.at(timeline.now + TICK_MS, () => {
      this.#serve((session) => session.tick());
      if (this.#session && signalling.sessions.has(this.#session)) this.#tick();
      else if (this.#isClosedHere) sockets.delete(this);
    });
  }

  #serve(action: (session: Session) => void): void {
    this.server.source = this.device;
    if (this.#session) action(this.#session);
    this.server.source = undefined;
  }

  #sendUp(bytes: number, arrive: (session: Session) => void): void {
    if (this.device.address === this.#address) this.up.sendReliable(bytes, () => this.#serve(arrive));
  }

  #sendDown(bytes: number, arrive: () => void): void {
    if (this.#isClosedHere) return;
    this.down.sendReliable(bytes, () => this.device.address === this.#address && this.device.whenAwake(arrive));
  }

  /** What comes from another device arrives once it has crossed both this socket and the path between the two. */
  #pass(data: Data, source: Device | undefined): void {
    const path = source && source !== this.device ? this.server.paths.between(source, this.device) : undefined;
    if (path && isDown(path.conditions)) {
      if (typeof data === "string") path.heldUp = () => this.#pass(data, source);
      return;
    }
    // The socket alone already has those conditions, and they are not to count twice.
    const wire = path && !isSame(path.conditions, this.down.conditions) ? path.throughServer : undefined;
    let crossings = wire ? 2 : 1;
    const arrive = (): void => {
      if (--crossings === 0) this.#emit("message", typeof data === "string" ? data : data.buffer);
    };
    this.#sendDown(data.length, arrive);
    wire?.sendReliable(data.length, () => this.device.whenAwake(arrive));
  }

  /** Only a path that is down tells on a broadcast. */
  #passBatch(batch: Uint8Array): void {
    const { paths, devices } = this.server;
    const frames = framesIn(batch) ?? [];
    const passing = frames.filter((frame) => {
      const source = devices.get(peerIn(frame));
      return !source || source === this.device || !isDown(paths.between(source, this.device).conditions);
    });
    this.#pass(passing.length === frames.length ? batch : batchOf(passing), undefined);
  }

  #emit(type: string, data?: unknown): void {
    if (!this.#isClosedHere) for (const listener of this.#listeners[type] ?? []) listener({ data });
  }
}

const isSame = (a: Conditions, b: Conditions): boolean => (a === "down" || b === "down" ? a === b : equalFlat(a, b));
