export { type Moves, moves } from "./lab/moves/moves.ts";
export { type RoomSimulation, type SimulateRoomOptions, simulateRoom } from "./lab/simulate-room.ts";
export type { NetworkControls } from "./lab/simulation/controls.ts";
export type { Network, NetworkName, NetworkOptions } from "./modules/emulation/networks.ts";
