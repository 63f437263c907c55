import { type ListedRoom, listRooms, removeRoom, whyNotStored } from "../../peer/storage/database.ts";
import { forgetUnconfirmed, unconfirmedKeys } from "../../peer/storage/unconfirmed.ts";
import { byId, make } from "../dom.ts";
import { isStoragePersistent } from "../storage/persistence.ts";
import { storedItem, WHEN } from "./stored-item.ts";

const NONE_YET = "Each room that you visit is kept in this browser, and listed here.";
const MAY_BE_CLEARED = "This browser may clear rooms and recordings by itself. Save those that matter to a file.";

/** Lists the rooms that this browser has, or says why it cannot. Resolves to them, the latest first. */
export async function showStoredRooms(open: (code: string) => void): Promise<ListedRoom[]> {
  const note = byId("stored-note");
  const list = byId("stored-rooms");
  const complain = (error: unknown, consequence: string): void => {
    note.textContent = `${whyNotStored(error)}, so ${consequence}.`;
    note.className = "problem";
  };
  const remove = async (code: string): Promise<void> => {
    try {
      await removeRoom(code);
      forgetUnconfirmed(unconfirmedKeys(code));
      await showStoredRooms(open);
      byId("open-file").focus();
    } catch (error) {
      complain(error, "the room was not removed");
    }
  };
  try {
    const [rooms, isPersistent] = await Promise.all([listRooms(), isStoragePersistent()]);
    list.replaceChildren(...rooms.map((room) => itemOf(room, open, remove)));
    note.textContent = rooms.length === 0 ? NONE_YET : isPersistent ? "" : MAY_BE_CLEARED;
    note.className = "";
    return rooms;
  } catch (error) {
    list.replaceChildren();
    complain(error, "rooms are not kept here. You can still build, and save a room to a file");
    return [];
  }
}

function itemOf(room: ListedRoom, open: (code: string) => void, remove: (code: string) => void): HTMLElement {
  const { code, title, done, total, storedAtMs } = room;
  return storedItem({
    title,
    beside: [
      make("progress", { max: total || 1, value: done, ariaHidden: "true" }),
      total === 0 ? "no plan" : done === total ? "finished" : `${done} of ${total}`,
    ],
    facts: `${WHEN.format(storedAtMs)} · ${code}`,
    actions: [["Open", () => open(code)]],
    remove: () => remove(code),
  });
}
