import { FRAME_MS, type Host } from "../host.ts";

/** Real time and real chance, in a browser or in Node. */
export function realHost(): Host {
  return {
    now: () => performance.now(),
    random: () => Math.random(),
    date: () => Date.now(),
    loop: (frame) => (typeof Worker === "undefined" ? timerLoop(frame) : workerLoop(frame)),
  };
}

function timerLoop(frame: () => void): () => void {
  const timer = setInterval(frame, FRAME_MS);
  return () => clearInterval(timer);
}

/** A hidden tab slows the page's timers to 1 Hz, but not a worker's. */
function workerLoop(frame: () => void): () => void {
  // The page's own timer fills in until the worker has loaded, and for good if it never does.
  const stopTimer = timerLoop(frame);
  const worker = new Worker(new URL("./tick-worker.ts", import.meta.url), { type: "module" });
  worker.onmessage = () => {
    stopTimer();
    worker.postMessage("taken");
    frame();
  };
  return () => {
    stopTimer();
    worker.onmessage = null;
    worker.terminate();
  };
}
