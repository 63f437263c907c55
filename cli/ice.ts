import { createHmac, randomBytes } from "node:crypto";
import { limits } from "../peer/limits.ts";
import { type IceFrame, isIceUrl } from "../peer/transport/signalling-frames.ts";

const DEFAULT_TTL_S = 60 * 60;

export interface IceSettings {
  stun?: string[];
  turn?: string[];
  /** coturn's `static-auth-secret`. It never leaves the server. */
  turnSecret?: string;
  /** How long a TURN credential lasts, in seconds. */
  turnTtl?: number;
  relayOnly?: boolean;
}

export interface IceIssuer {
  /** `host` is the `Host` header by which the peer reached this server. */
  issue(host?: string): IceFrame;
  /** How often a peer must be sent a new frame, so that it always holds credentials with time left. */
  refreshMs: number;
}

/** Throws if the settings could not work. */
export function iceIssuer(settings: IceSettings): IceIssuer {
  const { stun = [], turn = [], turnSecret, turnTtl = DEFAULT_TTL_S, relayOnly = false } = settings;
  checkUrls(stun, "stun");
  checkUrls(turn, "turn");
  if (turn.length > 0 && !turnSecret) {
    throw new Error("--turn needs coturn's static-auth-secret, in JOINERY_TURN_SECRET or --turn-secret.");
  }
  if (turn.length === 0 && (turnSecret || relayOnly)) {
    throw new Error(`${relayOnly ? "--relay-only" : "A TURN secret"} needs a TURN server: give one with --turn.`);
  }
  return {
    refreshMs: (turnTtl * 1_000) / 3,
    issue: () => ({
      type: "ice",
      stun: stun.length > 0 ? { urls: stun } : undefined,
      turn: turnSecret ? { urls: turn, ...turnCredentials(turnSecret, turnTtl) } : undefined,
      relayOnly,
    }),
  };
}

/** What coturn's `use-auth-secret` expects: a name that starts with its expiry, signed with the secret. */
function turnCredentials(secret: string, ttlSeconds: number): { username: string; credential: string } {
  const username = `${Math.ceil(Date.now() / 1_000) + ttlSeconds}:${randomBytes(6).toString("hex")}`;
  return { username, credential: createHmac("sha1", secret).update(username).digest("base64") };
}

function checkUrls(urls: string[], kind: "stun" | "turn"): void {
  if (urls.length > limits.iceUrls) throw new Error(`--${kind} takes at most ${limits.iceUrls} addresses.`);
  const wrong = urls.find((url) => !isIceUrl(url, kind));
  if (wrong === undefined) return;
  throw new Error(`"${wrong}" is not a ${kind.toUpperCase()} address. One looks like ${kind}:example.org:3478`);
}
