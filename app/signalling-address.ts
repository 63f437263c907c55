import { parseLink, SIGNALLING_META } from "../peer/transport/link.ts";

/** Beside the page, unless the page names another, as it does on static hosting. */
export const signallingAddress = (): string =>
  document.querySelector<HTMLMetaElement>(`meta[name="${SIGNALLING_META}"]`)?.content ??
  parseLink(location.href).signalling;
