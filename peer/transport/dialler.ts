import { Candidates, obstacleOf } from "./obstacles.ts";
import type { SignalMessage } from "./signalling-frames.ts";
import type { DirectLink, DirectLinkOptions, IceSettings, Path, Sockets } from "./sockets.ts";
import type { Obstacle } from "./status.ts";

/** How long a link may take to open, or stay silent, on a path with no delay. */
const PATIENCE_MS = 9_000;
/** Signalling, ICE, DTLS and SCTP take about seven between them. */
const ROUND_TRIPS_TO_OPEN = 10;
/** Each failure in a row adds this to the wait before the next attempt. */
const RETRY_STEP_MS = 3_000;
const LONGEST_RETRY_MS = 30_000;

export interface DiallerOptions extends Pick<DirectLinkOptions, "remoteId" | "onDatagram" | "onMessage" | "dropped"> {
  id: string;
  sockets: Sockets;
  now(): number;
  /** Higher on each call, for the life of this peer. */
  nextAttempt(): number;
  /** Asked for each attempt, since TURN credentials expire. */
  ice(): IceSettings;
  isTurnRefused(): boolean;
  roundTripMs(): number;
  signal(message: SignalMessage): void;
  /** The link has opened, closed, or changed its path. */
  onChange(): void;
  onGoodbye(): void;
}

interface Attempt {
  number: number;
  startedMs: number;
  link?: DirectLink;
  here: Candidates;
  there: Candidates;
}

/** Makes the direct link to one peer, and makes it again. Of each pair the lower id offers, so offers never cross. */
export class Dialler {
  /** Undefined unless the link is up. */
  path: Path | undefined;
  obstacle: Obstacle | undefined;
  heardMs = Number.NEGATIVE_INFINITY;
  readonly offers: boolean;
  readonly #options: DiallerOptions;
  #attempt: Attempt | undefined;
  #latestNumber = 0;
  #failures = 0;
  #retryAtMs = 0;

  constructor(options: DiallerOptions) {
    this.#options = options;
    this.offers = options.id < options.remoteId;
  }

  /** While it is up. */
  get link(): DirectLink | undefined {
    return this.path && this.#attempt?.link;
  }

  get isDue(): boolean {
    return !this.#attempt && this.#options.now() >= this.#retryAtMs;
  }

  offer(hasVoice: boolean): void {
    this.#start(this.#options.nextAttempt(), hasVoice);
  }

  signal({ attempt, connection, signal }: SignalMessage): void {
    // The side that answers may not have heard an announcement yet, so it follows the offer as to voice.
    if (!this.offers && attempt > this.#latestNumber) this.#start(attempt, true);
    if (attempt !== this.#attempt?.number) return;
    this.#attempt.there.note(signal);
    this.#attempt.link?.signal(connection, signal);
  }

  tick(): void {
    const { now, roundTripMs } = this.#options;
    if (!this.#attempt) return;
    const patienceMs = PATIENCE_MS + (this.path ? 2 : ROUND_TRIPS_TO_OPEN) * roundTripMs();
    if (now() - (this.path ? this.heardMs : this.#attempt.startedMs) > patienceMs) this.#end();
  }

  /** Closes the link. That counts as no failure, and the next attempt need not wait. */
  hangUp(): void {
    this.#failures = 0;
    this.#retryAtMs = 0;
    this.#close();
  }

  leave(): void {
    const link = this.#attempt?.link;
    this.#attempt = undefined;
    link?.leave();
  }

  #start(number: number, hasVoice: boolean): void {
    const { remoteId, sockets, now, ice, onDatagram, onMessage, onChange, onGoodbye } = this.#options;
    this.#close();
    const attempt: Attempt = { number, startedMs: now(), here: new Candidates(), there: new Candidates() };
    const isCurrent = (): boolean => this.#attempt === attempt;
    const hear = (pass: (bytes: Uint8Array) => void, bytes: Uint8Array): void => {
      if (!isCurrent()) return;
      this.heardMs = now();
      pass(bytes);
    };
    this.#attempt = attempt;
    this.#latestNumber = number;
    attempt.link = sockets.openLink({
      remoteId,
      hasVoice,
      offers: this.offers,
      ice: ice(),
      dropped: this.#options.dropped,
      onSignal: (connection, signal) => {
        attempt.here.note(signal);
        if (isCurrent()) this.#options.signal({ type: "signal", attempt: number, connection, signal });
      },
      onUp: (path) => {
        if (!isCurrent()) return;
        this.path = path;
        this.heardMs = now();
        this.obstacle = undefined;
        this.#failures = 0;
        onChange();
      },
      onDatagram: (bytes) => hear(onDatagram, bytes),
      onMessage: (message) => hear(onMessage, message),
      onClosed: (left) => isCurrent() && (left ? onGoodbye() : this.#end()),
    });
  }

  #end(): void {
    const { now, ice, isTurnRefused } = this.#options;
    if (this.#attempt && !this.path) {
      this.obstacle = obstacleOf(this.#attempt.here, this.#attempt.there, ice(), isTurnRefused());
      this.#retryAtMs = now() + Math.min(RETRY_STEP_MS * this.#failures++, LONGEST_RETRY_MS);
    }
    this.#close();
  }

  #close(): void {
    const attempt = this.#attempt;
    if (!attempt) return;
    this.#attempt = undefined;
    this.path = undefined;
    attempt.link?.close();
    this.#options.onChange();
  }
}
