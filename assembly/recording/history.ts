import * as Y from "yjs";
import { ModelShelf } from "../../modules/assets/shelf.ts";
import { insist } from "../../peer/wire/fields.ts";
import { isValidYjsUpdate } from "../../peer/yjs-update.ts";
import { type AssemblyState, readOnlyRoom } from "../world/assembly-state.ts";
import type { Update } from "./frames.ts";

/** A recorded document's updates, and the room that they make at any time. */
export class History {
  hasNewerScene = false;
  private readonly steps: (Update & { atMs: number; deletes: boolean })[] = [];
  private readonly models = new ModelShelf();
  private played = this.begin();

  /** Throws if the update is damaged. */
  add(atMs: number, update: Update): void {
    insist(isValidYjsUpdate(update.bytes));
    const bytes = this.models.takeFrom(update.bytes);
    this.steps.push({ ...update, bytes, atMs, deletes: Y.decodeUpdate(bytes).ds.clients.size > 0 });
  }

  /** A document cannot be wound back, so an earlier time starts from the beginning. */
  roomAt(ms: number): AssemblyState {
    if ((this.steps[this.played.count - 1]?.atMs ?? ms) > ms) this.played = this.begin();
    const { doc, log, room, read, count } = this.played;
    for (let step = this.steps[count]; step && step.atMs <= ms; step = this.steps[++this.played.count]) {
      // The recorder had read what a snapshot deletes, and so must a seek that passes over it.
      if (step.deletes || step.isUngated) read();
      if (step.isUngated) log.readUngated(step.bytes);
      else Y.applyUpdate(doc, step.bytes);
    }
    if (this.played.count > count) read();
    return room;
  }

  private begin(): ReturnType<typeof readOnlyRoom> & { count: number } {
    const dropped = (cause: string): void => {
      this.hasNewerScene ||= cause === "newer version";
    };
    return { ...readOnlyRoom(dropped, this.models), count: 0 };
  }
}
