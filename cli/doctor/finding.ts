export interface Finding {
  subject: "page" | "certificate" | "signalling" | "forwarding" | "STUN" | "TURN";
  /** A note is a limit that the host may have chosen. A fault is something that is offered and does not work. */
  level: "ok" | "note" | "fault";
  message: string;
}

export type Report = (finding: Finding) => void;

/** Makers of the findings about one subject. */
export function findingsAbout(subject: Finding["subject"]) {
  const at =
    (level: Finding["level"]) =>
    (message: string): Finding => ({ subject, level, message });
  return { ok: at("ok"), note: at("note"), fault: at("fault") };
}

export function causeOf(error: unknown): string {
  const { code, message } = error as NodeJS.ErrnoException;
  return code ?? message;
}
