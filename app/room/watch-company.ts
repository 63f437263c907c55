import { isKeyStored } from "../../peer/storage/keyring.ts";
import type { RoomStore } from "../../peer/storage/room-store.ts";
import { ConnectionMonitor, type Warning } from "../guide/company.ts";
import { willReloadForget } from "../lobby/visit.ts";
import type { NetworkPage } from "./pages/network-page.ts";
import { physicsWarnings } from "./physics-download.ts";
import type { RoomSession } from "./session.ts";

const SURVEY_MS = 250;
const CONTEXT_LOST =
  "The browser has stopped the picture, but you are still in the room. If it does not come back, reload.";
const KEY_UNSTORED =
  "This browser cannot keep your key, so after a reload you will not be the host. Save it under People.";

/** Tells the session's listeners who is here and what is wrong, now and from then on. */
export function watchCompany(
  {
    peer,
    transport,
    store,
    stage,
    recordings,
    visit,
    events,
    signal,
  }: Pick<RoomSession, "peer" | "transport" | "store" | "stage" | "recordings" | "visit" | "events" | "signal">,
  network: NetworkPage,
  sceneFile: { warnings: Warning[] },
): void {
  const monitor = new ConnectionMonitor(peer, visit.name);
  const survey = (): void => {
    const company = monitor.survey(transport.status(), performance.now());
    company.warnings.push(
      ...physicsWarnings(),
      ...storageWarnings(store),
      ...recordings.warnings,
      ...sceneFile.warnings,
    );
    if (peer.access.role === "host" && !isKeyStored()) company.warnings.push({ text: KEY_UNSTORED, urgent: false });
    if (stage.isContextLost) company.warnings.push({ text: CONTEXT_LOST, urgent: true });
    if (network.worsenedTo)
      company.warnings.push({ text: `You have worsened your link to "${network.worsenedTo}".`, urgent: false });
    events.emit("company", company);
  };
  survey();
  const timer = setInterval(survey, SURVEY_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
}

function storageWarnings({ problem, isSafeAtClosing }: RoomStore): Warning[] {
  if (problem) return [{ text: problem, urgent: true }];
  const texts = [
    ...(isSafeAtClosing ? [] : ["Local storage is full or forbidden, so closing this tab may lose your last action."]),
    ...(willReloadForget() ? ["Session storage is full or forbidden, so a reload will ask who you are."] : []),
  ];
  return texts.map((text) => ({ text, urgent: false }));
}
