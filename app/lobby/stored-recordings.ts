import { minutesAndSeconds } from "../../assembly/duration.ts";
import { whyNotStored } from "../../peer/storage/database.ts";
import { byId, element } from "../dom.ts";
import { download, readChosenRecording } from "../storage/files.ts";
import { listRecordings, type RecordingSummary, readStoredRecording, removeRecording } from "../storage/recordings.ts";
import { storedItem, WHEN } from "./stored-item.ts";

export const recordingRefusal = (error: unknown): string =>
  `That recording was not opened: ${error instanceof Error ? error.message : error}.`;

function say(text: string, isProblem = true): void {
  Object.assign(byId("recordings-note"), { textContent: text, className: isProblem ? "problem" : "" });
}

const sizeOf = (bytes: number): string =>
  bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;

/** The lobby's recordings: those that this browser has, and a way to open a file. */
export function offerRecordings(play: (file: Uint8Array) => void, signal: AbortSignal): void {
  const [opener, chooser] = [byId("open-recording"), element("recording-file", HTMLInputElement)];
  const orSay = (consequence: string, act: () => Promise<void>) => (): Promise<void> =>
    act().catch((error: unknown) => say(`${whyNotStored(error)}, so ${consequence}.`));

  const itemOf = ({ id, name, title, startedAtMs, durationMs, bytes }: RecordingSummary): HTMLElement =>
    storedItem({
      title,
      beside: [minutesAndSeconds(durationMs)],
      facts: `${WHEN.format(startedAtMs)} · ${sizeOf(bytes)}`,
      actions: [
        ["Play", orSay("it cannot be played", async () => play(await readStoredRecording(id)))],
        ["Save", orSay("it was not saved", async () => download(await readStoredRecording(id), `${name}.joinrec`))],
      ],
      remove: orSay("it was not removed", async () => {
        await removeRecording(id);
        await list();
        opener.focus();
      }),
    });
  const list = orSay("recordings are not kept here. You can still open a file", async () => {
    const recordings = await listRecordings();
    byId("stored-recordings").replaceChildren(...recordings.map(itemOf));
    say(recordings.length > 0 ? "" : "To make one, choose “Record this room” in a room's menu.", false);
  });

  const openChosen = async (): Promise<void> => {
    const [chosen] = chooser.files ?? [];
    // Otherwise choosing the same file again would be no change.
    chooser.value = "";
    try {
      if (chosen) play(await readChosenRecording(chosen));
    } catch (error) {
      say(recordingRefusal(error));
    }
  };
  opener.addEventListener("click", () => chooser.click(), { signal });
  chooser.addEventListener("change", openChosen, { signal });
  void list();
}
