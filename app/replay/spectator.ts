import type { Outcome } from "../../assembly/api.ts";
import type { Body } from "../../peer/types.ts";
import type { HeadsetInputContext } from "../headset/input/frame.ts";

type Actor = HeadsetInputContext["peer"];

const refuse = (): Outcome => ({ ok: false, reason: "this is a recording: you can only watch" });

/** Takes a peer's place under a headset's hands: it has a body, and can touch nothing. */
export class Spectator implements Actor {
  readonly grab = refuse;
  readonly release = refuse;
  readonly use = refuse;
  readonly changeAttachment = refuse;
  readonly recallTool = refuse;
  readonly mark = refuse;

  constructor(public body: Body) {}

  track(body: Body): void {
    this.body = body;
  }

  point(): void {}

  withinReach(): undefined {}
}
