import { createHmac, randomBytes } from "node:crypto";
import { limits } from "../peer/limits.ts";
import { type IceFrame, isIceUrl } from "../peer/transport/signalling-frames.ts";
import { type BuiltInStun, besidePage, parseStunListen, startBuiltInStun } from "../server/built-in-stun.ts";
import type { TransportAddress } from "../server/stun-message.ts";
import type { TurnCredentials } from "../server/turn-check.ts";
import { TURN_CHECK_MS, TurnMonitor } from "../server/turn-monitor.ts";

const DEFAULT_TTL_S = 60 * 60;

export interface IceSettings {
  /** In place of the built-in STUN server. */
  stun?: string[];
  /** Where the built-in one listens, as `port` or `address:port`, or false for nowhere. By default, as the page does. */
  stunListen?: string | false;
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

/** Tells peers their STUN and TURN servers. It answers STUN itself unless others are named, and watches over TURN. */
export class IceService implements IceIssuer {
  readonly refreshMs: number;
  #stun: BuiltInStun | undefined;
  #turn: TurnMonitor | undefined;

  /** Throws if the settings could not work. */
  constructor(private readonly settings: IceSettings) {
    checkSettings(settings);
    const { turnSecret, turnTtl = DEFAULT_TTL_S } = settings;
    // A frame also brings the news that the TURN server has begun or ceased to refuse.
    this.refreshMs = Math.min((turnTtl * 1_000) / 3, turnSecret ? TURN_CHECK_MS : Number.POSITIVE_INFINITY);
  }

  /** `page` is where the page is served. */
  async start(page: TransportAddress, stunRequestsPerSecond: number, log: (line: string) => void): Promise<void> {
    const { stun = [], stunListen, turn = [], turnSecret, turnTtl } = this.settings;
    if (turnSecret) this.#turn = new TurnMonitor(turn, () => turnCredentials(turnSecret, turnTtl), log);
    if (stun.length > 0 || stunListen === false) return;
    const at = stunListen === undefined ? besidePage(page) : parseStunListen(stunListen);
    this.#stun = await startBuiltInStun(at, stunRequestsPerSecond, log);
  }

  issue(host?: string): IceFrame {
    const { stun = [], turn = [], turnSecret, turnTtl, relayOnly = false } = this.settings;
    const builtIn = this.#stun?.urlFor(host);
    const stunUrls = builtIn ? [builtIn] : stun;
    return {
      type: "ice",
      stun: stunUrls.length > 0 ? { urls: stunUrls } : undefined,
      turn: turnSecret ? { urls: turn, ...turnCredentials(turnSecret, turnTtl) } : undefined,
      relayOnly,
      turnRefused: this.#turn?.isRefused || undefined,
    };
  }

  get health() {
    const otherwise = this.settings.stun?.length ? "external" : "off";
    return {
      stun: this.#stun ? { port: this.#stun.port, ...this.#stun.counts } : otherwise,
      turn: this.#turn?.states ?? "unused",
    };
  }

  async close(): Promise<void> {
    this.#turn?.stop();
    await this.#stun?.close();
  }
}

/** What coturn's `use-auth-secret` expects: a name that starts with its expiry, signed with the secret. */
function turnCredentials(secret: string, ttlSeconds = DEFAULT_TTL_S): TurnCredentials {
  const username = `${Math.ceil(Date.now() / 1_000) + ttlSeconds}:${randomBytes(6).toString("hex")}`;
  return { username, credential: createHmac("sha1", secret).update(username).digest("base64") };
}

function checkSettings({ stun = [], stunListen, turn = [], turnSecret, relayOnly }: IceSettings): void {
  checkUrls(stun, "stun");
  checkUrls(turn, "turn");
  if (typeof stunListen === "string") {
    parseStunListen(stunListen);
    if (stun.length > 0) throw new Error("--stun replaces the built-in STUN server, so leave out --stun-listen.");
  }
  if (turn.length > 0 && !turnSecret) {
    throw new Error("--turn needs coturn's static-auth-secret, in JOINERY_TURN_SECRET or --turn-secret.");
  }
  if (turn.length === 0 && (turnSecret || relayOnly)) {
    throw new Error(`${relayOnly ? "--relay-only" : "A TURN secret"} needs a TURN server: give one with --turn.`);
  }
}

function checkUrls(urls: string[], kind: "stun" | "turn"): void {
  if (urls.length > limits.iceUrls) throw new Error(`--${kind} takes at most ${limits.iceUrls} addresses.`);
  const wrong = urls.find((url) => !isIceUrl(url, kind));
  if (wrong === undefined) return;
  throw new Error(`"${wrong}" is not a ${kind.toUpperCase()} address. One looks like ${kind}:example.org:3478`);
}
