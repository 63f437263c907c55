import { NETWORK_OPTIONS, type NetworkOptions, networkFrom } from "../modules/emulation/networks.ts";
import { createRoom, type RoomOptions } from "../peer/room.ts";
import { requireKnownOptions } from "../peer/suggestion.ts";
import type { Room } from "../peer/types.ts";
import type { NetworkControls } from "./simulation/controls.ts";
import { type DeviceJoinOptions, type HostingOptions, SimulatedNetwork } from "./simulation/network.ts";

export interface RoomSimulation extends NetworkControls<Room> {
  /** `clockOffsetMs` is how far this peer's own clock is from the simulation's. */
  join(
    options?: Partial<Pick<RoomOptions, "name" | "saved" | "modules">> & HostingOptions & { clockOffsetMs?: number },
  ): Room;
}

export interface SimulateRoomOptions extends NetworkOptions {
  seed?: number;
}

/** Rooms of the library, on a simulated network and a virtual clock. The same seed gives the same run. */
export async function simulateRoom(options: SimulateRoomOptions = {}): Promise<RoomSimulation> {
  requireKnownOptions("simulateRoom", options, ["seed", ...NETWORK_OPTIONS]);
  return new LibrarySimulation(options);
}

const JOIN_OPTIONS = [
  "name",
  "saved",
  "modules",
  "host",
  "hostKey",
  "key",
  "clockOffsetMs",
  "clockDrift",
  "person",
  "uplinkKbps",
  "budget",
];

/** As `simulateRoom` gives, with the controls that only the lab and the tests use. */
export class LibrarySimulation extends SimulatedNetwork<Room> implements RoomSimulation {
  constructor(options: SimulateRoomOptions) {
    super(options.seed ?? 1, networkFrom(options));
  }

  join(options: DeviceJoinOptions & Pick<RoomOptions, "modules"> = {}): Room {
    requireKnownOptions("join", options, JOIN_OPTIONS);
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
