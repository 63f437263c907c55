import { bucket } from "./bucket.ts";
import { immediate } from "./immediate.ts";
import { localLag } from "./local-lag.ts";
import { lockstep } from "./lockstep.ts";
import type { TimingName } from "./names.ts";
import type { Timing } from "./policy.ts";
import { lagAndWarp, timeWarp } from "./time-warp.ts";
import { trailingState } from "./trailing-state.ts";

export const timings: Record<TimingName, Timing> = {
  "lag-and-warp": lagAndWarp,
  immediate,
  lockstep,
  bucket,
  "local-lag": localLag,
  "time-warp": timeWarp,
  "trailing-state": trailingState,
};
