// The lobby loads this file.
import { KEY, type KeyFile, newKey } from "../access/key-file.ts";

/** The number is the format. */
const ITEM = "joinery.keys.1";

/** Stands in for localStorage when that is forbidden or full, until a reload. */
let unstored: KeyFile[] | undefined;

export const isKeyStored = (): boolean => unstored === undefined;

function read(): KeyFile[] {
  try {
    const stored: KeyFile[] = unstored ?? JSON.parse(localStorage.getItem(ITEM) ?? "[]");
    return stored.filter(({ key }) => KEY.test(key));
  } catch {
    return [];
  }
}

/** Makes this the browser's key. Earlier ones are kept behind it, for the rooms that know this person by them. */
export function useKey(latest: KeyFile): void {
  const all = [latest, ...read().filter(({ key }) => key !== latest.key)];
  try {
    localStorage.setItem(ITEM, JSON.stringify(all));
    unstored = undefined;
  } catch {
    unstored = all;
  }
}

/** This browser's keys, the latest first. The first call makes one. */
export function ownKeys(): [KeyFile, ...KeyFile[]] {
  const [latest = { key: newKey() }, ...earlier] = read();
  if (read().length === 0) useKey(latest);
  return [latest, ...earlier];
}

/** Without making a key. */
export const ownName = (): string | undefined => read()[0]?.name;
