import type { Wrtc } from "../transport/connection.ts";

/** A connection that is slow to gather does not hold up the next for longer than this. */
const LONGEST_WAIT_MS = 250;

/** Shared by every peer in the process, as the library's fault is. */
let lastTurn = Promise.resolve();

/**
 * `@roamhq/wrtc`, with offers taking turns. Whenever one of its connections starts to gather candidates, all others that
 * are gathering start again on new sockets: eight peers joining at once in one process would open many thousands.
 */
export async function loadWrtc(): Promise<Wrtc> {
  const { default: wrtc } = await import("@roamhq/wrtc").catch((cause: unknown) => {
    const platform = `${process.platform}-${process.arch}`;
    throw new Error(`WebRTC in Node needs the package @roamhq/wrtc, which does not load on ${platform}.`, { cause });
  });

  class TurnTakingConnection extends wrtc.RTCPeerConnection {
    override async setLocalDescription(description?: RTCLocalSessionDescriptionInit): Promise<void> {
      if (description?.type === "offer" && this.iceGatheringState === "new") {
        const turn = lastTurn;
        lastTurn = turn.then(() => gathered(this));
        await turn;
      }
      return super.setLocalDescription(description);
    }

    /** A browser says nothing of a candidate that closing overtook. This library rejects, and simple-peer prints that. */
    override async addIceCandidate(candidate?: RTCIceCandidateInit | null): Promise<void> {
      try {
        await super.addIceCandidate(candidate);
      } catch (error) {
        if (this.signalingState !== "closed") throw error;
      }
    }
  }
  return { ...wrtc, RTCPeerConnection: TurnTakingConnection };
}

function gathered(connection: RTCPeerConnection): Promise<void> {
  if (connection.signalingState === "closed") return Promise.resolve();
  return new Promise((resolve) => {
    setTimeout(resolve, LONGEST_WAIT_MS);
    connection.addEventListener("icegatheringstatechange", () => {
      if (connection.iceGatheringState === "complete") resolve();
    });
  });
}
