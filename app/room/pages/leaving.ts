import type { Peer } from "../../../assembly/api.ts";
import type { Item } from "../../menu/menu.ts";
import type { RoomSession } from "../session.ts";

/** Whether the task is finished, or its time has run out. */
export function hasEnded(peer: Peer): boolean {
  const { progress, challenge } = peer.view();
  return challenge?.ending !== undefined || (progress.total > 0 && progress.done === progress.total);
}

/** In a headset a stray press is easy and the way back is long, so there it asks first. */
export function leavingButton(
  { stage, menu }: Pick<RoomSession, "stage" | "menu">,
  label: string,
  leave: () => void,
): Item {
  if (!stage.inHeadset) return { type: "button", label, press: leave, closes: true };
  const question = "Leave this room? It is kept in the lobby, as it is now.";
  return { type: "button", label, press: () => menu.confirm(question, "Yes, leave it", leave) };
}
