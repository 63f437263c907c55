import * as endState from "../../lab/faults/end-state.ts";
import { loadPhysics } from "../../modules/physics/rapier.ts";

const physics = await loadPhysics();

export const faultsAtRest = (peer) => endState.faultsAtRest(peer, physics);
