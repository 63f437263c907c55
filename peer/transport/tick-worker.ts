import { FRAME_MS } from "../host.ts";

// One tick at most is in flight, so that a busy page does not come back to a backlog.
let taken = true;

addEventListener("message", () => {
  taken = true;
});

setInterval(() => {
  if (!taken) return;
  taken = false;
  postMessage("tick");
}, FRAME_MS);
