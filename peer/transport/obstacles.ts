import type { IceSettings, Signal } from "./sockets.ts";
import type { Obstacle } from "./status.ts";

/** The addresses that one end of an attempt offered. */
export class Candidates {
  /** `host` is the device's own, `srflx` is as a STUN server saw it, and `relay` is a TURN server's. */
  readonly types = new Set<string>();
  readonly publicAddresses = new Set<string>();

  note({ candidate }: Signal): void {
    const line = (candidate as RTCIceCandidateInit | undefined)?.candidate;
    const [, address, type] = /(\S+) \d+ typ (host|srflx|relay)\b/.exec(`${line}`) ?? [];
    if (!address || !type) return;
    this.types.add(type);
    if (type === "srflx") this.publicAddresses.add(address);
  }
}

export const hasServer = ({ iceServers }: IceSettings, kind: "stun" | "turn"): boolean =>
  iceServers.some(({ urls }) => [urls].flat().some((url) => url.startsWith(kind)));

/** Why an attempt failed, judged by which kinds of address each end could get. */
export function obstacleOf(here: Candidates, there: Candidates, ice: IceSettings, isTurnRefused: boolean): Obstacle {
  if (isTurnRefused) return "turn refused";
  if (!ice.relayOnly && here.types.size === 0) return "blocked here";
  if (!ice.relayOnly && there.types.size === 0) return "blocked there";
  if (hasServer(ice, "turn")) return "turn unreachable";
  if (!here.types.has("srflx") && !there.types.has("srflx")) return "no stun";
  if (!here.types.has("srflx")) return "blocked here";
  if (!there.types.has("srflx")) return "blocked there";
  return [...here.publicAddresses].some((address) => there.publicAddresses.has(address)) ? "same network" : "routers";
}
