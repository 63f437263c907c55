import { KEY_EXTENSION, type KeyFile, readKeyFile, requireKeyFileSize } from "../../peer/access/key-file.ts";
import { limits } from "../../peer/limits.ts";
import { isKeyStored, useKey } from "../../peer/storage/keyring.ts";
import { byId } from "../dom.ts";

/** By what it holds too, since a file that has been sent about may have lost its ending. */
export async function isChosenKey(chosen: File): Promise<boolean> {
  if (chosen.name.toLowerCase().endsWith(KEY_EXTENSION)) return true;
  return chosen.size <= limits.keyFileBytes && (await chosen.text()).includes('"joineryKey"');
}

/** Makes a saved key this browser's, and says so. Rejects with a message fit to show. */
export async function takeChosenKey(chosen: File): Promise<KeyFile> {
  requireKeyFileSize(chosen.size);
  const file = readKeyFile(await chosen.text());
  useKey(file);
  const whose = file.name ? `${file.name}'s key` : "that key";
  byId("key-note").textContent = isKeyStored()
    ? `This browser now has ${whose}, and its role in every room.`
    : `This page has ${whose} until it is reloaded, since the browser's storage is full or forbidden.`;
  return file;
}
