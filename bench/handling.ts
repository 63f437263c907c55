import type { Peer } from "../assembly/api.ts";
import { type Quat, UNTURNED, type Vec3 } from "../peer/math.ts";

/** Puts the right hand on a grip of the entity and takes it. Returns the id of what was taken. */
export function take(peer: Peer, entityId: string, grip = 0): string {
  const position = peer.view().entities.find(({ id }) => id === entityId)?.grips[grip];
  if (!position) throw new Error(`there is no ${entityId} to take`);
  peer.track({ ...peer.body, right: { position, orientation: UNTURNED } });
  const outcome = peer.grab("right");
  if (!outcome.ok) throw new Error(`could not take ${entityId}: ${outcome.reason}`);
  return outcome.entity;
}

/** Takes a new part by its middle, and holds it in the left hand at that pose. Returns its id. */
export function hold(peer: Peer, kind: string, position: Vec3, orientation: Quat = UNTURNED): string {
  const stack = peer.view().entities.find(({ makes }) => makes === kind);
  if (!stack?.grips[0]) throw new Error(`there is no stack of ${kind}s`);
  peer.track({ ...peer.body, left: { position: stack.grips[0], orientation: stack.pose.orientation } });
  const outcome = peer.grab("left");
  if (!outcome.ok) throw new Error(`could not take a ${kind}: ${outcome.reason}`);
  peer.track({ ...peer.body, left: { position, orientation } });
  return outcome.entity;
}

export function lay(peer: Peer, kind: string, position: Vec3, orientation?: Quat): string {
  const id = hold(peer, kind, position, orientation);
  peer.release("left");
  return id;
}

/** Takes the tool, or lets go of it if it is held already. */
export function toggleTool(peer: Peer): void {
  if (!peer.release("right").ok) take(peer, "tool");
}

export const showsToolHeld = (peer: Peer): boolean =>
  peer.view().entities.some(({ id, holders }) => id === "tool" && holders.length > 0);
