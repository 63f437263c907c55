import type { Entity, Scene } from "aframe";
import type { Naf } from "../../bindings/aframe/types.ts";
import type { Showing } from "../../lab/bench/fidelity.ts";
import { BODY_PARTS, type BodyPart, type Posture, postureOf } from "../../lab/bench/motion.ts";
import { simulateRoom } from "../../lab/simulate-room.ts";
import { type NetworkName, resolveNetwork } from "../../modules/emulation/networks.ts";
import { seededRandom } from "../../modules/emulation/random.ts";
import { Timeline } from "../../modules/emulation/timeline.ts";
import { Wire } from "../../modules/emulation/wire.ts";
import { FRAME_MS } from "../../peer/host.ts";
import { PACKET_OVERHEAD_BYTES } from "../../peer/pose/traffic.ts";
import type { Room } from "../../peer/types.ts";

// This runs in Chromium. It opens the example twice, in frames, and owns their clock and the network between them.

export interface Trial {
  library: "joinery" | "networked-aframe";
  network: NetworkName;
  seed: number;
  /** The sender's frames. */
  postures: Posture[];
  /** The watcher's. */
  drawsMs: number[];
}

type Frame = Window & { NAF: Naf };
type SteppedScene = Scene & { tick(timeMs: number, elapsedMs: number): void };

interface Network {
  readonly now: number;
  advance(ms: number): void;
  /** Called by each frame once its library has loaded. The sender is the first. */
  attach(frame: Frame): void;
  /** Payload, from the sender. */
  sent(): { packets: number; bytes: number };
}

const SELECTORS = { head: "#player", left: "#my-tracked-left-hand", right: "#my-tracked-right-hand" };
const WARM_UP_MS = 3_000;
const LONGEST_WARM_UP_MS = 30_000;
/** Later than any frame that a scene has drawn by itself. */
const EPOCH_MS = 1_000_000;

async function joineryNetwork({ network, seed }: Trial): Promise<Network> {
  const simulation = await simulateRoom({ network, seed });
  const rooms: Room[] = [];
  return {
    get now() {
      return simulation.now;
    },
    advance: (ms) => simulation.advance(ms),
    attach({ NAF }) {
      const room = simulation.join();
      rooms.push(room);
      NAF.options.joinRoom = async () => room;
    },
    sent() {
      const { datagrams, reliable } = simulation.traffic(rooms[0] as Room);
      return { packets: datagrams.count + reliable.count, bytes: datagrams.bytes + reliable.bytes };
    },
  };
}

/** The best case for any of its adapters: one reliable link with no server on the way, and bare JSON in one packet. */
function rivalNetwork({ network, seed }: Trial): Network {
  const timeline = new Timeline();
  const random = seededRandom(`network ${seed}`);
  const adapters: Adapter[] = [];

  class Adapter {
    readonly id = `client-${adapters.push(this)}`.padEnd(20, "0");
    readonly sent = { packets: 0, bytes: 0 };
    readonly wire = new Wire(timeline, random, resolveNetwork(network));
    onConnected?: (id: string) => void;
    onOpened?: (id: string) => void;
    onMessage?: (from: string, type: string, data: unknown) => void;
    setServerUrl() {}
    setApp() {}
    setRoom() {}
    setWebRtcOptions() {}
    setRoomOccupantListener() {}
    setServerConnectListeners(onConnected: Adapter["onConnected"]) {
      this.onConnected = onConnected;
    }
    setDataChannelListeners(onOpened: Adapter["onOpened"], _onClosed: unknown, onMessage: Adapter["onMessage"]) {
      Object.assign(this, { onOpened, onMessage });
    }
    connect() {
      this.onConnected?.(this.id);
      const { other } = this;
      if (!other) return;
      this.onOpened?.(other.id);
      other.onOpened?.(this.id);
    }
    get other(): Adapter | undefined {
      return adapters.find((adapter) => adapter !== this);
    }
    getServerTime() {
      return Date.UTC(2026, 0) + Math.round(timeline.now);
    }
    broadcastData(msgType: string, msgData: unknown) {
      const { other } = this;
      const json = JSON.stringify({ msgType, msgData });
      this.sent.packets++;
      this.sent.bytes += json.length;
      if (other)
        this.wire.sendReliable(json.length, () => other.onMessage?.(this.id, msgType, JSON.parse(json).msgData));
    }
    broadcastDataGuaranteed(msgType: string, msgData: unknown) {
      this.broadcastData(msgType, msgData);
    }
    sendDataGuaranteed(_to: string, msgType: string, msgData: unknown) {
      this.broadcastData(msgType, msgData);
    }
  }

  return {
    get now() {
      return timeline.now;
    },
    advance: (ms) => timeline.advance(ms),
    attach: ({ NAF }) => NAF.adapters.register("wseasyrtc", Adapter),
    sent: () => ({ packets: 0, bytes: 0, ...adapters[0]?.sent }),
  };
}

const nextTask = () => new Promise((resolve) => setTimeout(resolve));

/** Opens the example, and takes over its frames. */
async function openExample({ library }: Trial, network: Network) {
  const iframe = Object.assign(document.createElement("iframe"), { src: `/${library}.html`, width: 64, height: 64 });
  const loading = new Promise((resolve) => iframe.addEventListener("load", resolve));
  document.body.append(iframe);
  await loading;
  const { document: page, NAF } = iframe.contentWindow as Frame;
  const find = (selector: string) => page.querySelector(selector) as Entity;
  const scene = find("a-scene") as SteppedScene;
  while (!scene.renderStarted || !NAF.connection.isConnected()) await nextTask();
  scene.renderer.setAnimationLoop(null);
  // As in a headset, the mouse does not turn the head. The rig starts at random, and the recording is in the world.
  find(SELECTORS.head).components["look-controls"].pause();
  find("#rig").object3D.position.set(0, 0, 0);
  find("#rig").object3D.rotation.set(0, 0, 0);
  let tickedAtMs = network.now;
  const tick = (): void => {
    scene.tick(EPOCH_MS + network.now, network.now - tickedAtMs);
    tickedAtMs = network.now;
  };
  return { NAF, tick, own: (part: BodyPart) => find(SELECTORS[part]) };
}

async function run(trial: Trial): Promise<Omit<Showing, "motion">> {
  const { library, postures, drawsMs } = trial;
  const network = library === "joinery" ? await joineryNetwork(trial) : rivalNetwork(trial);
  Object.assign(window, { attach: network.attach });
  const sender = await openExample(trial, network);
  const watcher = await openExample(trial, network);
  const place = (posture: Posture): void => {
    for (const part of BODY_PARTS) {
      // WebXR gives single-precision numbers, and their digits are what networked-aframe sends.
      sender.own(part).object3D.position.fromArray(posture[part].position.map(Math.fround));
      sender.own(part).object3D.quaternion.fromArray(posture[part].orientation.map(Math.fround));
    }
    sender.tick();
  };
  const copyOf = (part: BodyPart) =>
    watcher.NAF.entities.getEntity(sender.own(part).components.networked.data.networkId) as Entity | null;

  for (let shownMs = 0; shownMs < WARM_UP_MS; ) {
    if (network.now > LONGEST_WARM_UP_MS) throw new Error(`${library} never showed the sender's head and hands`);
    network.advance(FRAME_MS);
    place(postures[0] as Posture);
    watcher.tick();
    if (BODY_PARTS.every((part) => copyOf(part)?.isPlaying)) shownMs += FRAME_MS;
    else await nextTask();
  }

  const copies = Object.fromEntries(BODY_PARTS.map((part) => [part, (copyOf(part) as Entity).object3D]));
  const shown: Posture[] = [];
  const draw = (atMs: number): void => {
    watcher.tick();
    const posture = postureOf(atMs, (part) => {
      const object = copies[part] as Entity["object3D"];
      const { x, y, z, w } = object.getWorldQuaternion(object.quaternion.clone());
      return { position: object.getWorldPosition(object.position.clone()).toArray(), orientation: [x, y, z, w] };
    });
    shown.push(posture);
  };
  const steps = [
    ...postures.map((posture) => ({ atMs: posture.atMs, act: () => place(posture) })),
    ...drawsMs.map((atMs) => ({ atMs, act: () => draw(atMs) })),
  ].sort((a, b) => a.atMs - b.atMs);
  const [startMs, before] = [network.now + FRAME_MS, network.sent()];
  for (const { atMs, act } of steps) {
    network.advance(Math.max(0, startMs + atMs - network.now));
    act();
  }
  const packets = network.sent().packets - before.packets;
  const bytes = network.sent().bytes - before.bytes + PACKET_OVERHEAD_BYTES * packets;
  document.body.replaceChildren();
  return { shown, sent: { packets, bytes, overMs: network.now - startMs } };
}

// JSON crosses to and from Chromium far faster than objects do.
Object.assign(window, { runTrial: async (json: string) => JSON.stringify(await run(JSON.parse(json))) });
