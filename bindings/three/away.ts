import type { WebXRManager } from "three";
import type { Room } from "../../core.ts";

/** Tells the room when the tab is hidden or the headset is lifted, and when the person is back. */
export function reportAway(room: Pick<Room, "setAway">, xr: WebXRManager, signal: AbortSignal): void {
  // A page may count as hidden while it presents, so then only the session is asked.
  const report = (): void => {
    const session = xr.isPresenting ? xr.getSession() : null;
    room.setAway(session ? session.visibilityState !== "visible" : document.hidden);
  };
  const watchSession = (): void => {
    xr.getSession()?.addEventListener("visibilitychange", report, { signal });
    report();
  };
  document.addEventListener("visibilitychange", report, { signal });
  xr.addEventListener("sessionstart", watchSession);
  xr.addEventListener("sessionend", report);
  signal.addEventListener("abort", () => {
    xr.removeEventListener("sessionstart", watchSession);
    xr.removeEventListener("sessionend", report);
  });
  watchSession();
}
