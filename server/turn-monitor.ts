import { checkTurn, type TurnCredentials, type TurnVerdict } from "./turn-check.ts";

export const TURN_CHECK_MS = 60_000;
/** Sooner, since the host may be mending it now, or coturn may only be slower to start. */
const AFTER_FAULT_MS = 5_000;
const IF_BEHIND_NAT =
  " Some routers hide a machine's public address from itself alone: `joinery doctor` on another network will tell.";

/** Tries each TURN address now and then, and logs each change: a visitor cannot see what is wrong, nor mend it. */
export class TurnMonitor {
  readonly states: Record<string, TurnVerdict["state"] | "untried"> = {};
  readonly #stopping = new AbortController();
  readonly #timers = new Map<string, ReturnType<typeof setTimeout>>();

  constructor(
    urls: string[],
    private readonly credentials: () => TurnCredentials,
    private readonly log: (line: string) => void,
  ) {
    for (const url of new Set(urls)) {
      this.states[url] = "untried";
      void this.#check(url);
    }
  }

  /** The credentials are refused, and no other address makes up for it. */
  get isRefused(): boolean {
    const states = Object.values(this.states);
    return states.includes("refused") && !states.includes("working");
  }

  stop(): void {
    this.#stopping.abort();
    this.#timers.forEach(clearTimeout);
  }

  async #check(url: string): Promise<void> {
    const { signal } = this.#stopping;
    const { state, message } = await checkTurn(url, this.credentials(), { signal });
    if (signal.aborted) return;
    const before = this.states[url];
    this.states[url] = state;
    if (state !== before && state !== "working")
      this.log(`The TURN server ${message}${state === "unreachable" ? IF_BEHIND_NAT : ""}`);
    else if (state !== before && before !== "untried") this.log(`The TURN server ${url} works again.`);
    const timer = setTimeout(() => this.#check(url), state === "working" ? TURN_CHECK_MS : AFTER_FAULT_MS);
    this.#timers.set(url, timer);
  }
}
