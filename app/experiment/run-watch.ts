import type { ImposedNetwork } from "../../modules/emulation/imposed-network.ts";
import { hasEnded } from "../room/pages/leaving.ts";
import type { RoomSession } from "../room/session.ts";
import { type ExperimenterLink, newStamp } from "./experimenter-link.ts";

const LOG_MS = 1_000;
/** A run that is finished lasts this much longer, for its last record to reach everyone, and to be seen. */
const LINGER_MS = 2_500;

interface Run {
  run: number;
  network: ImposedNetwork;
  isOutOfTime(): boolean;
}

/** Records a participant's own view of a run, logs what a recording cannot show, and notes when the run has ended. */
export function watchRun(
  { peer, messages, lesson, signal }: RoomSession,
  link: ExperimenterLink,
  { run, network, isOutOfTime }: Run,
): void {
  const [part, startMs] = [newStamp(), performance.now()];
  const now = () => ({ run, part, atMs: Math.round(performance.now() - startMs) });
  link.note({ type: "began", run });
  const recorder = peer.record(
    (bytes) => link.progress.hasWithdrawn || link.outbox.append(`run-${run}.${part}.joinrec`, bytes),
  );
  const { onRefusal } = messages;
  messages.onRefusal = (text) => {
    onRefusal(text);
    link.note({ type: "refusal", ...now(), text });
  };
  if (lesson) lesson.onHint = () => link.note({ type: "hint", ...now() });
  let [loggedMs, finishedForMs] = [0, 0];
  const stop = peer.on("frame", (elapsedMs) => {
    // Someone who is silent may lack the last record, and drops off the list if they do not come back.
    const isFinished = hasEnded(peer) && peer.status().links.every(({ route }) => route !== "silent");
    finishedForMs = isFinished ? finishedForMs + elapsedMs : 0;
    if (finishedForMs > LINGER_MS || isOutOfTime() || (link.state?.over ?? 0) >= run) {
      stop();
      recorder.stop();
      link.note({ type: "ended", run });
    }
    if (now().atMs - loggedMs < LOG_MS) return;
    loggedMs = now().atMs;
    for (const { peer: other, name: from, route, roundTripMs } of peer.status().links) {
      const [addedMs, achievedMs] = [network.addedMs(other), roundTripMs / 2].map((ms) => Math.round(10 * ms) / 10) as [
        number,
        number,
      ];
      if (from !== undefined && route !== "silent")
        link.note({ type: "delay", ...now(), from, route, addedMs, achievedMs });
    }
  });
  signal.addEventListener("abort", stop);
}
