import { type ListedRoom, listRooms, removeRoom, whyNotStored } from "../../peer/storage/database.ts";
import { removeSnapshots } from "../../peer/storage/snapshot-store.ts";
import { forgetUnconfirmed, unconfirmedKeys } from "../../peer/storage/unconfirmed.ts";
import { byId, make } from "../dom.ts";
import { isStoragePersistent } from "../storage/persistence.ts";
import { changePreview, type Preview, readPreview, removePreview } from "../storage/previews.ts";
import { pictureOf } from "./scene-cards.ts";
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
      await Promise.all([removeRoom(code), removePreview(code), removeSnapshots(code)]);
      forgetUnconfirmed(unconfirmedKeys(code));
      await showStoredRooms(open);
      byId("open-file").focus();
    } catch (error) {
      complain(error, "the room was not removed");
    }
  };
  const rename = (code: string, title: string): Promise<unknown> =>
    changePreview(code, { title }).then(
      () => showStoredRooms(open),
      (error) => complain(error, "the room was not renamed"),
    );

  try {
    const [rooms, isPersistent] = await Promise.all([listRooms(), isStoragePersistent()]);
    const previews = await Promise.all(rooms.map(({ code }) => readPreview(code).catch(() => ({}))));
    list.replaceChildren(...rooms.map((room, index) => itemOf(room, previews[index] ?? {}, { open, rename, remove })));
    // Someone who has been here before most likely wants to go on.
    const neighbour = byId(rooms.length > 0 ? "ways-in" : "recordings");
    if (neighbour.previousElementSibling !== byId("stored")) neighbour.before(byId("stored"));
    note.textContent = rooms.length === 0 ? NONE_YET : isPersistent ? "" : MAY_BE_CLEARED;
    note.className = "";
    return rooms;
  } catch (error) {
    list.replaceChildren();
    complain(error, "rooms are not kept here. You can still build, and save a room to a file");
    return [];
  }
}

interface Actions {
  open(code: string): void;
  rename(code: string, title: string): void;
  remove(code: string): void;
}

function itemOf(room: ListedRoom, preview: Preview, { open, rename, remove }: Actions): HTMLElement {
  const { code, title, done, total, storedAtMs } = room;
  return storedItem({
    title: preview.title || title,
    picture: pictureOf(preview.scene ?? title.toLowerCase(), preview.picture),
    beside: [
      make("progress", { max: total || 1, value: done, ariaHidden: "true" }),
      total === 0 ? "no plan" : done === total ? "finished" : `${done} of ${total}`,
    ],
    facts: [preview.builders?.join(", "), WHEN.format(storedAtMs), code].filter(Boolean).join(" · "),
    rename: (given) => rename(code, given),
    actions: [["Open", () => open(code)]],
    remove: () => remove(code),
  });
}
