import { type Network, type NetworkName, resolveNetwork } from "../modules/emulation/networks.ts";
import { createRoom, type RoomOptions } from "../peer/room.ts";
import type { Room } from "../peer/types.ts";
import type { NetworkControls } from "./simulation/controls.ts";
import { type DeviceJoinOptions, type HostingOptions, SimulatedNetwork } from "./simulation/network.ts";

export interface RoomSimulation extends NetworkControls<Room> {
  /** `clockOffsetMs` is how far this peer's own clock is from the simulation's. */
  join(
    options?: Partial<Pick<RoomOptions, "name" | "saved" | "modules">> & HostingOptions & { clockOffsetMs?: number },
  ): Room;
}

export interface SimulateRoomOptions {
  /** By default, `lan`. */
  network?: Network | NetworkName;
  seed?: number;
}

/** Rooms of the library, on a simulated network and a virtual clock. The same seed gives the same run. */
export async function simulateRoom(options: SimulateRoomOptions = {}): Promise<RoomSimulation> {
  return new LibrarySimulation(options);
}

/** As `simulateRoom` gives, with the controls that only the lab and the tests use. */
export class LibrarySimulation extends SimulatedNetwork<Room> implements RoomSimulation {
  constructor({ seed = 1, network = "lan" }: SimulateRoomOptions) {
    super(seed, resolveNetwork(network));
  }

  join(options: DeviceJoinOptions & Pick<RoomOptions, "modules"> = {}): Room {
    return this.add(options, (parts, onLeave) => {
      const room = createRoom({ ...parts, saved: options.saved, modules: options.modules });
      room.on("close", onLeave);
      return room;
    });
  }

  protected sightOf(room: Room): string {
    return `shows ${[...room.entities()].length} entities, with digest ${room.digest()}`;
  }
}
