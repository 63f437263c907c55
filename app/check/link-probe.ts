import type { Peer } from "../../assembly/api.ts";
import { startBot } from "../../assembly/bots/bot.ts";
import { createPeer } from "../../assembly/peer.ts";
import { readScene } from "../../assembly/scene/scene.ts";
import { newRoomCode } from "../../peer/transport/link.ts";
import { realHost } from "../../peer/transport/real-host.ts";
import { createWebRtcTransport, type WebRtcTransport } from "../../peer/transport/webrtc.ts";
import { builtInScenes } from "../../scenes/index.ts";
import { downloadPhysics } from "../room/physics-download.ts";
import { listed, type Probe } from "./probe.ts";

/** Two bots in this page, who meet through the site's server as two people would, and build the gazebo. */
export class LinkProbe implements Probe {
  readonly peer: Peer;
  readonly #transport: WebRtcTransport;
  /** When each state of the link was first seen. */
  readonly #statesMs = new Map<string, number>();
  readonly #obstacles = new Set<string>();
  #physics = "did not load";

  constructor(signalling: string, signal: AbortSignal) {
    const [code, physics, startMs] = [newRoomCode(), downloadPhysics(), performance.now()];
    const scene = readScene(builtInScenes.get("gazebo"));
    const join = (name: string): [Peer, WebRtcTransport] => {
      const transport = createWebRtcTransport({ code, signalling: [signalling] });
      const peer = createPeer({ host: realHost(), transport, physics, scene, name });
      startBot(peer);
      signal.addEventListener("abort", () => peer.leave());
      return [peer, transport];
    };
    [this.peer, this.#transport] = join("Bot 1");
    join("Bot 2");
    this.#transport.onStatus(({ links }) => {
      for (const { state, obstacle } of links) {
        if (!this.#statesMs.has(state)) this.#statesMs.set(state, performance.now() - startMs);
        if (obstacle) this.#obstacles.add(obstacle);
      }
    });
    physics.then(
      () => (this.#physics = "runs"),
      (error) => (this.#physics = `failed: ${error}`),
    );
  }

  findings(): Record<string, string> {
    const [link] = this.peer.status().links;
    return {
      Server: this.#transport.status().server,
      "Link between two peers in this page": listed(
        Array.from(this.#statesMs, ([state, ms]) => `${state} after ${Math.round(ms)} ms`),
      ),
      "Obstacles to a direct link": listed(this.#obstacles),
      "Round trip and loss": link
        ? `${Math.round(link.roundTripMs)} ms, ${(100 * link.loss).toFixed(1)}%`
        : "not measured",
      Physics: this.#physics,
    };
  }
}
