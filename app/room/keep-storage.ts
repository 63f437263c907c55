import { heldBy } from "../guide/situation.ts";
import { requestPersistentStorage } from "../storage/persistence.ts";
import type { RoomSession } from "./session.ts";

/** Asks the browser to keep its storage once this person has something to lose, and is free to answer a prompt. */
export function keepStorageOnceUsed({
  events,
  stage,
  recordings,
}: Pick<RoomSession, "events" | "stage" | "recordings">): void {
  let hasWorked = false;
  const stop = events.on("frame", ({ situation }) => {
    const isHolding = heldBy(situation).length > 0;
    hasWorked ||= isHolding || recordings.isRecording;
    if (!hasWorked || isHolding || stage.inHeadset) return;
    stop();
    void requestPersistentStorage();
  });
}
