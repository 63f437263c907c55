import { closeSync, openSync, writeFileSync } from "node:fs";
import type { Peer } from "../assembly/api.ts";
import { limits } from "../peer/limits.ts";

function onFile<Result>(path: string, act: () => Result): Result {
  try {
    return act();
  } catch (cause) {
    throw new Error(`--record cannot write ${path}: ${cause instanceof Error ? cause.message : cause}`, { cause });
  }
}

/** Appends each piece as it comes, so that an interrupted run leaves a file that plays. Returns a way to stop. */
export function recordToFile(peer: Peer, path: string): () => void {
  const file = onFile(path, () => openSync(path, "w"));
  const recorder = peer.record((piece) => onFile(path, () => writeFileSync(file, piece)));
  return () => {
    recorder.stop();
    closeSync(file);
    const early = recorder.state === "full" ? `, up to the limit of ${limits.recordingBytes / 2 ** 20} MB` : "";
    console.error(`Recorded in ${path}${early}. Open it in the lobby.`);
  };
}
