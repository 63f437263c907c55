import { retry } from "../retry.ts";
import { declareAudioSession } from "./audio-session.ts";

const REMEDIES: Record<string, string> = {
  NotAllowedError: "The microphone is blocked. Allow it in the browser's settings for this site, then try again.",
  NotFoundError: "No microphone was found. Connect one, then try again.",
  NotReadableError: "The microphone would not start. Close whatever else is using it, then try again.",
};
const MEANWHILE = "You can still listen and type.";

export const UNPLUGGED = `The microphone was unplugged. It comes back by itself when one is connected. ${MEANWHILE}`;
export const MAY_END_VR = "Some headsets must leave VR to ask for the microphone. Turn it on once more to go ahead.";
const NOT_PERMITTED = `The microphone has stopped, and needs your permission to start. Turn it on again. ${MEANWHILE}`;

async function requestTrack(): Promise<MediaStreamTrack> {
  declareAudioSession("play-and-record");
  const audio = { channelCount: 1, echoCancellation: true, noiseSuppression: true, autoGainControl: true };
  const [track] = (await navigator.mediaDevices.getUserMedia({ audio })).getAudioTracks();
  if (!track) throw new DOMException("there is no track", "NotFoundError");
  return track;
}

/** Asks for the microphone. Resolves to its track, or to why there is none. */
export function openMicrophone(): Promise<MediaStreamTrack | string> {
  return requestTrack().catch(
    ({ name, message }: Error) =>
      `${REMEDIES[name] ?? `The microphone could not be opened (${message}).`} ${MEANWHILE}`,
  );
}

/**
 * Waits for a microphone after one has ended, and opens it only while that needs no question. Resolves to its track,
 * or to why it gave up. `onMissing` is called the first time that none is found.
 */
export function reopenMicrophone(isWanted: () => boolean, onMissing: () => void): Promise<MediaStreamTrack | string> {
  const attempt = async (failures: number): Promise<MediaStreamTrack | string> => {
    if (!(await isPermitted()) || !isWanted()) return NOT_PERMITTED;
    return requestTrack().catch((error: Error) => {
      if (error.name === "NotAllowedError") return NOT_PERMITTED;
      if (failures === 0) onMissing();
      throw error;
    });
  };
  // A device can be announced before it will start, and one that another program lets go of is not announced at all.
  return retry(attempt, { wakeOn: [navigator.mediaDevices, "devicechange"] });
}

/** A browser that will not say counts as one that would ask. */
export async function isPermitted(): Promise<boolean> {
  try {
    return (await navigator.permissions.query({ name: "microphone" })).state === "granted";
  } catch {
    return false;
  }
}
