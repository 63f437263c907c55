import * as v from "valibot";
import {
  EVENTS_FILE,
  type Plan,
  type Progress,
  pieceSchema,
  type RunOrders,
  type SentPiece,
  type State,
} from "../../assembly/experiment/protocol.ts";
import type { Json, Room } from "../../peer/types.ts";
import { type Design, type Group, ordersFor } from "./design.ts";
import type { ExperimentFolder } from "./folder.ts";

/** The experimenter's end of the room that is shared with one participant. */
export type Line = Pick<Room, "on" | "send" | "participants">;

/** Brings a bot into a run under this name, and returns the way to send it home. */
export type BringBot = (name: string, orders: RunOrders) => () => void;

/** Takes one group through its runs. All that it knows is in the folder, so it can begin again at any moment. */
export class GroupSession {
  readonly #progress = new Map<string, Progress>();
  #bots = { run: 0, dismissals: [] as (() => void)[] };

  constructor(
    private readonly design: Design,
    private readonly group: Group,
    private readonly folder: ExperimentFolder,
    private readonly lines: Map<string, Line>,
    private readonly bringBot: BringBot,
    private readonly log: (line: string) => void,
  ) {
    const { title, consent, questions } = design.experiment;
    for (const [id, line] of lines) {
      this.#read(id);
      const plan: Plan = { id, title, consent, questions, runs: ordersFor(design, group, id) };
      line.on("message", ({ from, type, data }) => {
        if (type === "hello") line.send("plan", asJson(plan), { to: from });
        if (type !== "piece" || !v.is(pieceSchema, data) || !this.#take(id, data)) return;
        // The state goes first, so that a page with nothing left to send is up to date.
        line.send("state", asJson(this.#stateFor(id)), { to: from });
        line.send("stored", { file: data.file, offset: data.offset }, { to: from });
      });
    }
  }

  /** Tells everyone how things stand, and has the confederates in the run that is under way. */
  tick(): void {
    for (const [id, line] of this.lines) line.send("state", asJson(this.#stateFor(id)));
    const { released, over, isAbandoned } = this.#standing;
    const run = released > over && !isAbandoned && this.#isAnyonePresent ? released : 0;
    if (run === this.#bots.run) return;
    this.stop();
    const bring = (bot: string) =>
      ordersFor(this.design, this.group, bot)
        .slice(run - 1, run)
        .map((orders) => this.bringBot(bot, orders));
    this.#bots = { run, dismissals: run > 0 ? this.group.bots.flatMap(bring) : [] };
  }

  stop(): void {
    for (const dismiss of this.#bots.dismissals.splice(0)) dismiss();
  }

  /** Where each participant is, in words. */
  whereabouts(): Map<string, string> {
    const { runs } = this.group;
    const { isAbandoned } = this.#standing;
    const questions = this.design.experiment.questions.length;
    const say = (id: string, { hasAgreed, began, ended, answered, hasWithdrawn }: Progress): string => {
      if (hasWithdrawn) return "has withdrawn, and their data is deleted";
      if (ended === runs.length && answered >= ended * questions) return "has finished";
      if (isAbandoned) return "cannot go on, as a partner has withdrawn";
      if (!this.#isPresent(id)) return hasAgreed ? `is away, after ${ended} of ${runs.length} runs` : "has not come";
      if (!hasAgreed) return "is reading the consent text";
      if (began > ended)
        return `is in run ${began} of ${runs.length}: ${runs[began - 1]?.scene}, ${runs[began - 1]?.condition}`;
      return answered < ended * questions
        ? `is answering the questions after run ${ended}`
        : `is waiting for run ${ended + 1}`;
    };
    return new Map(Array.from(this.#progress, ([id, progress]) => [id, say(id, progress)]));
  }

  #isPresent(id: string): boolean {
    return [...(this.lines.get(id)?.participants() ?? [])].length > 0;
  }

  get #isAnyonePresent(): boolean {
    return [...this.lines.keys()].some((id) => this.#isPresent(id));
  }

  get #standing(): Omit<State, "progress"> {
    const all = [...this.#progress];
    const most = (key: "began" | "ended"): number => Math.max(...all.map(([, progress]) => progress[key]));
    const [began, over] = [most("began"), most("ended")];
    const answers = over * this.design.experiment.questions.length;
    const areReady = all.every(
      ([id, { hasAgreed, ended, answered }]) =>
        hasAgreed && ended === over && answered >= answers && this.#isPresent(id),
    );
    const released = Math.min(this.group.runs.length, Math.max(began, areReady ? over + 1 : over));
    return { released, over, isAbandoned: all.some(([, { hasWithdrawn }]) => hasWithdrawn) };
  }

  #stateFor(id: string): State {
    return { ...this.#standing, progress: this.#progress.get(id) ?? this.folder.progressOf(id) };
  }

  #read(id: string): void {
    const progress = this.folder.progressOf(id);
    this.#progress.set(id, progress);
    if (progress.hasWithdrawn) this.folder.withdraw(id, [...this.lines.keys()]);
  }

  /** Returns whether the page may forget the piece. What cannot be written now is left with it, and comes again. */
  #take(id: string, piece: SentPiece): boolean {
    const isEvents = EVENTS_FILE.test(piece.file);
    if (this.#progress.get(id)?.hasWithdrawn || (this.#standing.isAbandoned && !isEvents)) return true;
    const path = `${id}/${piece.file}`;
    try {
      const outcome = this.folder.append(id, piece);
      if (outcome === "too soon") return false;
      if (outcome === "left out")
        this.log(`Some of ${path} is left out: its start is missing, or the folder is at its limit.`);
      if (isEvents) this.#read(id);
      return true;
    } catch (error) {
      this.log(`${path} cannot be written (${error instanceof Error ? error.message : error}). Their page keeps it.`);
      return false;
    }
  }
}

/** Without the keys that are undefined. */
const asJson = (value: object): Json => JSON.parse(JSON.stringify(value));
