import type { Peer } from "../assembly/api.ts";
import { UNTURNED } from "../peer/math.ts";

/** Puts the right hand on a grip of the entity and takes it. Returns the id of what was taken. */
export function take(peer: Peer, entityId: string, grip = 0): string {
  const position = peer.view().entities.find(({ id }) => id === entityId)?.grips[grip];
  if (!position) throw new Error(`there is no ${entityId} to take`);
  peer.track({ ...peer.body, right: { position, orientation: UNTURNED } });
  const outcome = peer.grab("right");
  if (!outcome.ok) throw new Error(`could not take ${entityId}: ${outcome.reason}`);
  return outcome.entity;
}

/** Takes the tool, or lets go of it if it is held already. */
export function toggleTool(peer: Peer): void {
  if (!peer.release("right").ok) take(peer, "tool");
}

export const showsToolHeld = (peer: Peer): boolean =>
  peer.view().entities.some(({ id, holders }) => id === "tool" && holders.length > 0);
