import type { Cut, Decision } from "./decision.ts";
import { DecisionHistory, type Standing, standingIn } from "./history.ts";

export const MOST_LIMITED_FIRST: Standing[] = ["removed", "viewer", "member", "host"];

export const isWriter = (standing: Standing | undefined): boolean => standing === "host" || standing === "member";
/** A record names a decision by the start of its id. */
const shortId = ({ id }: Decision): string => id.slice(0, 8);

/** What the decisions that stand come to: who is what, and which of their records count. */
export class Policy {
  readonly history: DecisionHistory;
  isLocked = false;
  mutesEveryone = false;
  /** Each decision to go back, oldest first. */
  readonly generations: { id: string; base: string }[] = [];
  readonly cuts: (Cut & { id: string })[] = [];
  /** The logs that a cut names are that person's, whatever the document says. */
  readonly owners = new Map<string, string>();
  readonly #standings = new Map<string, Standing>();
  readonly #appointments = new Map<string, string>();
  readonly #muted = new Map<string, boolean>();
  /** A grant is the decision that last let someone write again, or "" at first. */
  readonly #grants = new Map<string, string>();
  /** By person and grant: the cuts that have ended it. */
  readonly #ends = new Map<string, Map<string, Cut[]>>();

  constructor(firstHost: string, decisions: Decision[]) {
    this.history = new DecisionHistory(firstHost, decisions);
    this.#standings.set(firstHost, "host");
    this.#appointments.set(firstHost, "");
    for (const decision of this.history.standing) if (!this.#isOverruled(decision)) this.#apply(decision);
  }

  /** Undefined for someone who must wait. */
  standingOf(key: string): Standing | undefined {
    return this.#standings.get(key) ?? (this.isLocked ? undefined : "member");
  }

  isNamed(key: string): boolean {
    return this.#standings.has(key);
  }

  isMuted(key: string): boolean {
    return this.#muted.get(key) ?? (this.mutesEveryone && this.standingOf(key) !== "host");
  }

  appointmentOf(key: string): string {
    return this.#appointments.get(key) ?? "";
  }

  grantOf(key: string): string {
    return this.#grants.get(key) ?? "";
  }

  /** Whether a record of that person's counts, which they wrote under that grant. */
  allows(key: string, grant: string, log: string, seq: number): boolean {
    const ends = this.#ends.get(key);
    if (!ends) return grant === "" && this.standingOf(key) !== undefined;
    return ends.get(grant)?.every(({ logs }) => seq <= (logs[log] ?? 0)) ?? false;
  }

  /** Of two decisions that were made at once, the one that allows less is kept. */
  #isOverruled(decision: Decision): boolean {
    const given = standingIn(decision.action);
    if (!given && decision.action.type !== "unlock") return false;
    const rank = MOST_LIMITED_FIRST.indexOf(given?.standing ?? "viewer");
    return this.history.standing.some((other) => {
      const rival = standingIn(other.action);
      if (!rival || (given && rival.key !== given.key)) return false;
      return MOST_LIMITED_FIRST.indexOf(rival.standing) < rank && this.history.areConcurrent(decision, other);
    });
  }

  #apply(decision: Decision): void {
    const { action } = decision;
    const given = standingIn(action);
    if (given) this.#give(given.key, given.standing, decision);
    if (action.type === "unlock") this.isLocked = false;
    else if (action.type === "back") this.generations.push({ id: shortId(decision), base: action.base });
    else if (action.type === "mute" && action.key) this.#muted.set(action.key, action.isMuted);
    else if (action.type === "mute") {
      this.mutesEveryone = action.isMuted;
      this.#muted.clear();
    } else if (action.type !== "role") {
      this.isLocked = true;
      for (const key of action.members) if (!this.isNamed(key)) this.#standings.set(key, "member");
    }
  }

  #give(key: string, standing: Standing, decision: Decision): void {
    const before = this.#standings.get(key) ?? "member";
    const ends = this.#ends.get(key) ?? new Map<string, Cut[]>([["", []]]);
    this.#ends.set(key, ends);
    this.#standings.set(key, standing);
    if (standing === "host" && before !== "host") this.#appointments.set(key, decision.id);
    if (isWriter(standing)) ends.set(shortId(decision), []);
    if (isWriter(standing) && !isWriter(before)) this.#grants.set(key, shortId(decision));
    const cut = "cut" in decision.action && decision.action.cut;
    if (!cut) return;
    for (const cuts of ends.values()) cuts.push(cut);
    for (const log of Object.keys(cut.logs)) this.owners.set(log, key);
    this.cuts.push({ ...cut, id: decision.id });
  }
}
