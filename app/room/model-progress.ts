import type { Peer } from "../../assembly/api.ts";
import type { Message } from "../guide/messages.ts";

/** In steps of this many per cent, as a screen reader says each change. */
const STEP = 5;

/** How much of the scene's models has come from the others, while some has not. */
export function modelProgress(peer: Peer): Message | undefined {
  const all = [...(peer.scene?.models.values() ?? [])];
  if (all.every(({ bytes }) => bytes)) return undefined;
  if (peer.status().links.length === 0)
    return { text: "Some parts are drawn as boxes, until someone comes who has their models.", tone: "news" };
  const total = all.reduce((sum, { byteLength }) => sum + byteLength, 0);
  const received = all.reduce((sum, { receivedBytes }) => sum + receivedBytes, 0);
  const percent = STEP * Math.floor((100 * received) / total / STEP);
  return { text: `Getting the models from the others: ${percent}%. You can start without them.`, tone: "news" };
}
