export { simulateRoom } from "./lab/simulate-room.ts";
export type { Network, NetworkName } from "./modules/emulation/networks.ts";
