import { simulate } from "../../lab/simulate.ts";
import { readRoomFile, roomFileOf } from "../../peer/log/room-file.ts";
import { put, take } from "./moves.ts";

const PARTS_IN_A_ROW = 60;
const SPACING = 2;

/** A room file of at least `bytes`, all of it real records. Each row of parts is laid by a visitor who came alone. */
export async function largeRoomFile(bytes: number): Promise<Uint8Array> {
  const updates: Uint8Array[] = [];
  for (let row = 0, total = 0; ; row++) {
    const room = await simulate({ scene: "archway", seed: row + 1 });
    const visitor = room.join();
    for (let part = 0; part < PARTS_IN_A_ROW; part++) {
      take(visitor, "left", "joiner-stack");
      put(visitor, "left", [10 + SPACING * part, 0.1, 10 + SPACING * row]);
      room.advance(32);
      visitor.release("left");
    }
    const update = readRoomFile(visitor.save());
    updates.push(update);
    total += update.length;
    const file = total >= bytes && roomFileOf(updates);
    if (file && file.length >= bytes) return file;
  }
}
