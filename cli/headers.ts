import type { IncomingMessage, ServerResponse } from "node:http";

/** What the page may load and reach. `signallingOrigin` is for a page that is hosted apart from its server. */
export function contentSecurityPolicy(signallingOrigin?: string): string {
  return [
    "default-src 'self'",
    // Rapier is WebAssembly. This allows no eval of JavaScript.
    "script-src 'self' 'wasm-unsafe-eval'",
    // A-Frame adds its style sheets as inline elements, with their icons as data.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data:",
    `connect-src 'self'${signallingOrigin ? ` ${signallingOrigin}` : ""}`,
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
}

const HEADERS = {
  page: {
    "Content-Security-Policy": `${contentSecurityPolicy()}; frame-ancestors 'none'`,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Permissions-Policy": "camera=(), geolocation=(), microphone=(self), xr-spatial-tracking=(self)",
    "Referrer-Policy": "no-referrer",
  },
  // An ordinary A-Frame page has inline scripts and handlers, and takes libraries, fonts and models from other hosts.
  ownPages: {
    "Content-Security-Policy": "object-src 'none'; frame-ancestors 'self'",
    "Cross-Origin-Resource-Policy": "same-origin",
  },
  // The KTX2 decoder makes code from text. It runs alone in a worker, which can reach no page.
  decoder: { "Content-Security-Policy": "default-src 'self'; script-src 'self' 'unsafe-eval'" },
  // A page from anywhere may load it.
  script: { "Access-Control-Allow-Origin": "*", "Cross-Origin-Resource-Policy": "cross-origin" },
};

const HALF_A_YEAR_S = 180 * 24 * 60 * 60;

export function setSecurityHeaders(
  request: IncomingMessage,
  response: ServerResponse,
  content: keyof typeof HEADERS,
  hasRealCertificate: boolean,
): void {
  for (const [name, value] of Object.entries(HEADERS[content])) response.setHeader(name, value);
  response.setHeader("X-Content-Type-Options", "nosniff");
  // It binds every port of a host, so on localhost it would break the user's other servers.
  if (hasRealCertificate && !/^localhost(:|$)/.test(request.headers.host ?? "")) {
    response.setHeader("Strict-Transport-Security", `max-age=${HALF_A_YEAR_S}`);
  }
}
