import type { Outcome, View } from "../../assembly/api.ts";
import { EYE_HEIGHT, raise } from "../../peer/math.ts";
import type { Body } from "../../peer/types.ts";
import type { Situation } from "../guide/situation.ts";
import type { DockButton } from "../headset/boards.ts";
import { movementItems } from "../headset/comfort.ts";
import type { HeadsetInputContext } from "../headset/input/frame.ts";
import { HeadsetSession } from "../headset/input/session.ts";
import { OPEN_GROUND } from "../input/stance.ts";
import { Menu, type Section } from "../menu/menu.ts";
import { SKIP_MS, SPEEDS, speedLabel } from "./playhead.ts";
import type { Viewer, Viewing } from "./viewing.ts";

type PeerActions = HeadsetInputContext["peer"];

const refuse = (): Outcome => ({ ok: false, reason: "this is a recording: you can only watch" });

/** Takes a peer's place under a headset's hands: it has a body, and can touch nothing. */
class Spectator implements PeerActions {
  readonly obstacles = OPEN_GROUND;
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

/** What a spectator's hands can reach. */
const NOTHING: View = {
  avatars: [],
  entities: [],
  places: [],
  holes: [],
  fasteners: [],
  reaches: [],
  contacts: [],
  marks: [],
  progress: { done: 0, total: 0 },
  elapsedMs: 0,
};

function dockButtons({ playhead }: Viewing): DockButton[] {
  return [
    { text: `Back ${SKIP_MS / 1000} s`, press: () => playhead.skip(-1) },
    { text: playhead.action, press: () => playhead.toggle() },
    { text: `On ${SKIP_MS / 1000} s`, press: () => playhead.skip(1) },
    { text: `Speed ${speedLabel(playhead.speed)}`, press: () => playhead.nextSpeed() },
  ];
}

function replaySections({ playhead, close }: Viewing): Section[] {
  const { atMs, durationMs, reading, speed, action } = playhead;
  const seek = (share: number): void => playhead.seek(share * durationMs);
  const options = SPEEDS.map((each) => ({ value: String(each), label: speedLabel(each) }));
  const setSpeed = (value: string): void => {
    playhead.speed = Number(value);
  };
  return [
    {
      items: [
        { type: "level", label: reading, value: durationMs > 0 ? atMs / durationMs : 0, set: seek },
        { type: "choice", label: "Speed", options, value: String(speed), set: setSpeed },
        { type: "button", label: action, press: () => playhead.toggle() },
        { type: "button", label: "Back to the lobby", press: close },
      ],
    },
  ];
}

/** Watching in a headset. It moves as in a room, with the player's buttons on the wrist. */
export function startHeadsetViewer(viewing: Viewing): Viewer {
  const { recording, playhead, stance, settings, messages } = viewing;
  const menu = new Menu(["Replay", "Comfort"]);
  const peer = new Spectator({ head: raise(stance.pose, EYE_HEIGHT) });
  const buttons = () => dockButtons(viewing);
  const session = new HeadsetSession(viewing, { peer, stance, messages, settings, menu, buttons });
  menu.add("Replay", () => replaySections(viewing));
  menu.add("Comfort", () => [{ items: movementItems(settings) }]);
  const scene = recording.sceneAt(0);

  return {
    move(time) {
      // A session starts from where the viewer last stood.
      if (!session.headset) peer.track({ head: raise(stance.pose, EYE_HEIGHT) });
      const { body } = peer;
      const situation: Situation = { me: "", body, scene, view: NOTHING, isReversed: false, pointing: undefined };
      const cues = session.update(situation, time);
      return cues && { body: peer.body, cues };
    },
    show({ status, cues }, elapsedMs) {
      const hint = `${playhead.isPlaying ? "Playing" : "Paused"}, ${playhead.reading}`;
      // A finish would take the place of the caption, and so of the position.
      session.show(
        { status: { ...status, hint, verdict: undefined }, said: [], warnings: [], eyes: cues.eyes },
        elapsedMs,
      );
    },
  };
}
