/** An iPhone that is set to silent mutes Web Audio, unless the page says what its sound is for. */
export function declareAudioSession(type: "playback" | "play-and-record"): void {
  const { audioSession } = navigator as Navigator & { audioSession?: { type: string } };
  if (audioSession) audioSession.type = type;
}
