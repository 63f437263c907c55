import { compareEpochs, type Epoch } from "../log/epoch.ts";
import { better, byAuthor, earliestFirst, type LogRecord } from "../log/record.ts";
import { IDENTITY, type Pose } from "../math.ts";
import { winnerFirstBy } from "../ownership/arbitration.ts";
import { creatorOf, type Grab, type GraphRecord, type RecordOf } from "./records.ts";

type Ranked = LogRecord & { priority: number };

const winnerFirst = winnerFirstBy("epoch");
const byPriority = (a: Ranked, b: Ranked): number => a.priority - b.priority || earliestFirst(a, b);
const latestFirst = (a: Ranked & { epoch: Epoch }, b: Ranked & { epoch: Epoch }): number =>
  compareEpochs(b.epoch, a.epoch) || byPriority(a, b);

/** In a batch, a record goes in after those that it names. */
export const phaseOf = ({ type }: GraphRecord): number =>
  type === "create" ? 0 : type === "move" || type === "drop" ? 2 : 1;

/**
 * The records about one entity that no other has superseded. Each field keeps the best of what it is offered, so the
 * order in which records come does not matter (W2).
 */
export class EntityState {
  creation: RecordOf<"create"> | undefined;
  despawn: RecordOf<"despawn"> | undefined;
  placement: RecordOf<"place"> | undefined;
  claim: RecordOf<"claim"> | undefined;
  move: RecordOf<"move"> | undefined;
  readonly sets = new Map<string, RecordOf<"set">>();
  /** The winning grab of each grip, and what ended it. */
  readonly grabs: (Grab | undefined)[] = [];
  readonly drops: (RecordOf<"drop"> | undefined)[] = [];
  readonly creator: string | undefined;

  constructor(readonly id: string) {
    this.creator = creatorOf(id);
  }

  get exists(): boolean {
    return this.creation !== undefined && !this.despawn;
  }

  get parentId(): string | undefined {
    return (this.placement ?? this.creation)?.parent ?? undefined;
  }

  get owner(): string | undefined {
    return this.claim?.author ?? this.creator;
  }

  /** What a new pose must name, to count (G4). */
  get basis(): { claim: string; placement: string } {
    return { claim: this.claim?.id ?? "", placement: this.placement?.id ?? "" };
  }

  /** In its parent's frame. */
  get pose(): Pose {
    const { move, claim, placement, creation } = this;
    const claimed = claim?.placement === (placement?.id ?? "") ? claim : undefined;
    return (move ?? claimed ?? placement ?? creation)?.pose ?? IDENTITY;
  }

  get holds(): Grab[] {
    const grips = this.creation?.grips.length ?? 0;
    return this.grabs.filter((grab, grip): grab is Grab => grab !== undefined && grip < grips && !this.drops[grip]);
  }

  get records(): GraphRecord[] {
    const { creation, despawn, placement, claim, move, sets, grabs, drops } = this;
    const all = despawn ? [despawn] : [creation, placement, claim, move, ...sets.values(), ...grabs, ...drops];
    return all.filter((record) => record !== undefined);
  }

  /** By id, since a snapshot's copy of a record is another object. */
  has(record: GraphRecord): boolean {
    if (record.type === "set") return !this.despawn && this.sets.get(record.key)?.id === record.id;
    const { creation, despawn, placement, claim, move, grabs, drops } = this;
    const kept = despawn ? [despawn] : [creation, placement, claim, move, ...grabs, ...drops];
    return kept.some((each) => each?.id === record.id);
  }

  apply(record: GraphRecord): void {
    switch (record.type) {
      case "create":
        this.creation = better(this.creation, record, earliestFirst);
        break;
      case "despawn":
        this.despawn = better(this.despawn, record, byAuthor);
        break;
      case "set":
        this.sets.set(record.key, better(this.sets.get(record.key), record, latestFirst));
        break;
      case "place":
        this.placement = better(this.placement, record, latestFirst);
        break;
      case "claim":
        this.claim = better(this.claim, record, winnerFirst);
        break;
      case "move":
        if (this.#isCurrent(record)) this.move = better(this.move, record, latestFirst);
        break;
      case "grab":
        if (better(this.grabs[record.grip], record, winnerFirst) !== record) break;
        if (this.grabs[record.grip] !== record) this.drops[record.grip] = undefined;
        this.grabs[record.grip] = record;
        break;
      case "drop": {
        const grip = this.grabs.findIndex((grab) => grab?.id === record.grab);
        if (grip >= 0) this.drops[grip] = better(this.drops[grip], record, byPriority);
      }
    }
    if (this.move && !this.#isCurrent(this.move)) this.move = undefined;
  }

  #isCurrent({ claim, placement }: RecordOf<"move">): boolean {
    return claim === (this.claim?.id ?? "") && placement === (this.placement?.id ?? "");
  }
}
