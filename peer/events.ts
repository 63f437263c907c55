import { createNanoEvents, type EventsMap } from "nanoevents";
import { suggestion } from "./suggestion.ts";

/** Listeners for a fixed set of events. */
export class Listeners<Events extends EventsMap> {
  readonly #emitter = createNanoEvents<Events>();

  constructor(private readonly names: readonly (keyof Events)[]) {}

  on<Name extends keyof Events>(name: Name, listener: Events[Name]): () => void {
    if (!this.names.includes(name))
      throw new RangeError(
        `on: there is no event ${JSON.stringify(name)}. ${suggestion(String(name), this.names.map(String))}`,
      );
    if (typeof listener !== "function") throw new TypeError("on: the listener must be a function");
    return this.#emitter.on(name, listener);
  }

  emit<Name extends keyof Events>(name: Name, ...values: Parameters<Events[Name]>): void {
    this.#emitter.emit(name, ...values);
  }
}

/** Holds events until the room is in one piece again, so that a listener may call anything, or throw. */
export class EventQueue {
  readonly #waiting: (() => void)[] = [];
  #next = 0;
  #holds = 0;

  add(emit: () => void): void {
    this.#waiting.push(emit);
  }

  /** Runs `work`, and then the listeners for what it did, unless this is inside other work. */
  after<Result>(work: () => Result): Result {
    this.#holds++;
    try {
      return work();
    } finally {
      this.#holds--;
      this.flush();
    }
  }

  flush(): void {
    if (this.#holds > 0 || this.#waiting.length === 0) return;
    this.#holds++;
    try {
      while (this.#next < this.#waiting.length) this.#waiting[this.#next++]?.();
      this.#waiting.length = 0;
      this.#next = 0;
    } finally {
      this.#holds--;
    }
  }
}
