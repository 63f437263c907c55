import type { MarkView, Verdict } from "../assembly/api.ts";
import { limits } from "../peer/limits.ts";
import type { Vec3 } from "../peer/math.ts";

/** Words, or a spot that is marked as "here". Numbered from 1 by whoever makes it. */
export type Remark = { number: number } & ({ text: string } | { mark: Vec3 });

/** A remark that could not be delivered in this time would only confuse. */
const KEPT_MS = 60_000;
export const MARK_MS = 20_000;

/** Chat and marks. They are fleeting, so they travel in datagrams, one at a time and in order, and are never stored. */
export class Remarks {
  private made = 0;
  private kept: { remark: Remark; atMs: number }[] = [];
  private readonly marks = new Map<string, { position: Vec3; atMs: number }>();

  constructor(
    private readonly self: string,
    private readonly localNow: () => number,
    private readonly onSaid: (peer: string, text: string) => void,
  ) {}

  /** Someone who is first met now is owed none up to this one. */
  get latest(): number {
    return this.made;
  }

  say(text: string): Verdict {
    const { length } = [...text.trim()];
    if (length === 0) return { ok: false, reason: "there is nothing to say" };
    if (length > limits.chatLength)
      return { ok: false, reason: `that has ${length} characters, and the limit is ${limits.chatLength}` };
    return this.make({ number: this.made + 1, text: text.trim() });
  }

  mark(position: Vec3): Verdict {
    return this.make({ number: this.made + 1, mark: position });
  }

  after(number: number): Remark | undefined {
    if (number >= this.made) return undefined;
    return this.kept.find(({ remark, atMs }) => remark.number > number && this.localNow() - atMs < KEPT_MS)?.remark;
  }

  hear(peer: string, remark: Remark): void {
    if ("text" in remark) this.onSaid(peer, remark.text);
    else this.marks.set(peer, { position: remark.mark, atMs: this.localNow() });
  }

  view(): MarkView[] {
    const views: MarkView[] = [];
    for (const [peer, { position, atMs }] of this.marks) {
      const ageMs = this.localNow() - atMs;
      if (ageMs < MARK_MS) views.push({ peer, position, ageMs });
      else this.marks.delete(peer);
    }
    return views;
  }

  private make(remark: Remark): Verdict {
    const atMs = this.localNow();
    this.kept = this.kept.filter((each) => atMs - each.atMs < KEPT_MS);
    if (this.kept.length >= limits.remarksPerMinute)
      return { ok: false, reason: `the limit is ${limits.remarksPerMinute} messages and marks a minute` };
    this.kept.push({ remark, atMs });
    this.made = remark.number;
    this.hear(this.self, remark);
    return { ok: true };
  }
}
