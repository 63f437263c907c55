import { newPose, type Pose, type Vec3 } from "../math.ts";
import { requireHand } from "../pose/validation.ts";
import { frozenOnce } from "../read-only.ts";
import type { Hand, Participant } from "../types.ts";
import type { PeerTable } from "./peer-table.ts";
import type { RemotePeer } from "./remote-peer.ts";

class RemoteParticipant implements Participant {
  readonly id: string;
  readonly #localNow: () => number;
  readonly #source: { peer: RemotePeer };

  constructor(source: { peer: RemotePeer }, localNow: () => number) {
    this.id = source.peer.id;
    this.#source = source;
    this.#localNow = localNow;
  }

  get name(): string {
    return this.#source.peer.name ?? "";
  }

  get away(): boolean {
    return this.#source.peer.presence?.state === "away";
  }

  readPose(part: "head" | Hand, out = newPose()): Pose | undefined {
    if (part !== "head") requireHand(part);
    const { body, clockOffsetMs } = this.#source.peer;
    return body.parts[part].read(this.#localNow() - clockOffsetMs, out);
  }

  readFingers(hand: Hand): readonly Vec3[] | undefined {
    const joints = this.#source.peer.body.fingers?.[hand];
    return joints && frozenOnce(joints);
  }
}

/** Those who are shown, each as one object from their joining to their leaving. */
export class Participants {
  readonly shown = new Map<string, Participant>();
  readonly #sources = new Map<string, { peer: RemotePeer }>();

  constructor(
    private readonly peers: PeerTable,
    private readonly localNow: () => number,
    private readonly onChange: (event: "join" | "leave", participant: Participant) => void,
  ) {}

  heard(peer: RemotePeer): void {
    if (this.#sources.get(peer.id)?.peer === peer || !this.peers.isShown(peer)) return;
    const source = this.#sources.get(peer.id) ?? { peer };
    source.peer = peer;
    if (this.shown.has(peer.id)) return;
    const participant = new RemoteParticipant(source, this.localNow);
    this.#sources.set(peer.id, source);
    this.shown.set(peer.id, participant);
    this.onChange("join", participant);
  }

  frame(): void {
    for (const [id, participant] of this.shown) {
      const peer = this.peers.known.get(id);
      // A link that has started afresh has no presence for a moment, and that is no departure.
      if (peer && (peer.presence ? this.peers.isShown(peer) : this.peers.isPresent(peer))) continue;
      this.shown.delete(id);
      this.#sources.delete(id);
      this.onChange("leave", participant);
    }
  }
}
