export { type RoomSimulation, type SimulateRoomOptions, simulateRoom } from "./lab/simulate-room.ts";
export type { NetworkControls } from "./lab/simulation/controls.ts";
export type { Network, NetworkName } from "./modules/emulation/networks.ts";
