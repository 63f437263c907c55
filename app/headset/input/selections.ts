/** Follows a session's primary actions, for input that has no buttons to read: a viewer's one button, or a pinch. */
export class Selections {
  /** Since the last reading, one ended without being completed, as when the system takes a pinch for itself. */
  #wasCancelled = false;
  readonly #sources = new Map<XRInputSource, "down" | "done" | "up">();

  constructor(session: XRSession, signal: AbortSignal) {
    const until = { signal };
    session.addEventListener("selectstart", ({ inputSource }) => void this.#sources.set(inputSource, "down"), until);
    session.addEventListener("select", ({ inputSource }) => void this.#sources.set(inputSource, "done"), until);
    const end = ({ inputSource }: XRInputSourceEvent): void => {
      const isGaze = inputSource.targetRayMode !== "tracked-pointer";
      this.#wasCancelled ||= isGaze && this.#sources.get(inputSource) === "down";
      this.#sources.set(inputSource, "up");
    };
    session.addEventListener("selectend", end, until);
  }

  /** Once for each frame. A press that began and ended since the last still counts as down for this one. */
  read(): { down: XRInputSource[]; wasCancelled: boolean } {
    const reading = { down: [...this.#sources.keys()], wasCancelled: this.#wasCancelled };
    for (const [source, state] of this.#sources) if (state === "up") this.#sources.delete(source);
    this.#wasCancelled = false;
    return reading;
  }
}
