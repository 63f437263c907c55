const REMEDIES: Record<string, string> = {
  NotAllowedError: "The microphone is blocked. Allow it in the browser's settings for this site, then try again.",
  NotFoundError: "No microphone was found. Connect one, then try again.",
  NotReadableError: "The microphone would not start. Close whatever else is using it, then try again.",
};
const MEANWHILE = "You can still listen and type.";

export const UNPLUGGED = `The microphone was unplugged or its permission withdrawn. ${MEANWHILE}`;

/** Asks for the microphone. Resolves to its track, or to why there is none. */
export async function openMicrophone(): Promise<MediaStreamTrack | string> {
  try {
    const audio = { channelCount: 1, echoCancellation: true, noiseSuppression: true, autoGainControl: true };
    const [track] = (await navigator.mediaDevices.getUserMedia({ audio })).getAudioTracks();
    return track ?? `${REMEDIES.NotFoundError} ${MEANWHILE}`;
  } catch (error) {
    const { name, message } = error as Error;
    return `${REMEDIES[name] ?? `The microphone could not be opened (${message}).`} ${MEANWHILE}`;
  }
}
