import { limits } from "../../peer/limits.ts";
import { make } from "../dom.ts";
import { adviseReload } from "../retry.ts";

/** Time for the browser to start the download, which it does not announce. */
const DOWNLOAD_MS = 60_000;

export function download(file: Uint8Array, name: string): void {
  const href = URL.createObjectURL(new Blob([new Uint8Array(file)], { type: "application/octet-stream" }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}

/** Rejects, with a message fit to show, a file that is damaged, too large or too new. */
export async function readChosenFile(chosen: File): Promise<Uint8Array> {
  const { readRoomFile } = await import("../../peer/log/room-file.ts").catch(adviseReload);
  // Enough to be refused as too large, without filling the memory with a film chosen by mistake.
  const file = new Uint8Array(await chosen.slice(0, 2 * limits.roomBytes).arrayBuffer());
  readRoomFile(file);
  return file;
}

/** Rejects, with a message fit to show, a file that is too large, or is not a sound recording as far as checksums go. */
export async function readChosenRecording(chosen: File): Promise<Uint8Array> {
  const { readChunks, requireRecordingSize } = await import("../../assembly/recording/chunks.ts").catch(adviseReload);
  requireRecordingSize(chosen.size);
  const file = new Uint8Array(await chosen.arrayBuffer());
  readChunks(file);
  return file;
}

/** By its first bytes, since a file that has been sent about may have lost its ending. */
export async function isChosenRecording(chosen: File): Promise<boolean> {
  const chunks = await import("../../assembly/recording/chunks.ts").catch(adviseReload);
  return (
    /\.joinrec$/i.test(chosen.name) || chunks.isRecordingFile(new Uint8Array(await chosen.slice(0, 64).arrayBuffer()))
  );
}
