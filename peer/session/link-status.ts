import type { PoseTraffic } from "../pose/traffic.ts";
import type { LinkView } from "../types.ts";
import type { PeerTable } from "./peer-table.ts";
import { HEARING_MS } from "./relay.ts";
import type { RemotePeer, Route } from "./remote-peer.ts";

/** The worse of the two directions, as of when they were last heard: a silence is no change of route. */
function routeOf({ heardMs, heardByMs, isRelayed, isDistant, presence }: RemotePeer, self: string): Route {
  if (isDistant) return "forwarded";
  const cameBy = (route: Route): boolean => heardMs - heardByMs[route] < HEARING_MS;
  if (isRelayed || (cameBy("relayed") && !cameBy("direct"))) return "relayed";
  return cameBy("direct") && !presence?.hearsForwarded.includes(self) ? "direct" : "forwarded";
}

export function linksOf(peers: PeerTable, trafficTo: (peer: RemotePeer) => PoseTraffic, nowMs: number): LinkView[] {
  return [...peers.known.values()]
    .filter((peer) => peers.isInRoom(peer))
    .map((peer) => {
      const { id, name, presence, roundTripMs, meter, outbox } = peer;
      const poses = trafficTo(peer);
      return {
        peer: id,
        name,
        route: peers.isPresent(peer) ? routeOf(peer, peers.self) : "silent",
        ...(peer.isDistant && { isDistant: true }),
        invisible: presence?.state === "invisible",
        roundTripMs,
        jitterMs: meter.jitterMs,
        loss: meter.loss,
        sentBytesPerSecond: outbox.rate.at(nowMs),
        receivedBytesPerSecond: meter.rate.at(nowMs),
        poses,
        isShedding: outbox.pacer.shareOf(poses) < 1,
      };
    });
}
