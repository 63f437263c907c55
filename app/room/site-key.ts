import type { WebRtcTransport } from "../../peer/transport/webrtc.ts";
import type { Section } from "../menu/menu.ts";

const ITEM = "joinery.site-key";

let given: string | undefined;

export function siteKey(): string | undefined {
  try {
    return given ?? localStorage.getItem(ITEM) ?? undefined;
  } catch {
    return undefined;
  }
}

function keep(text: string): boolean {
  given = text;
  try {
    localStorage.setItem(ITEM, text);
  } catch {
    // It then lasts until a reload.
  }
  return true;
}

/** Asks for the site's key, while the server wants it. */
export function siteKeySections({ transport }: { transport: WebRtcTransport }): Section[] {
  if (transport.status().problem !== "site key needed") return [];
  const text = siteKey()
    ? "Trying the key that you gave. If this stays for more than a few seconds, it is not the right one."
    : "Ask whoever runs this site for its key. This browser will remember it.";
  return [
    {
      heading: "Starting a room here",
      items: [
        { type: "note", text },
        { type: "text", label: "Site key", send: keep },
      ],
    },
  ];
}
