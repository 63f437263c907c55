// A closing tab cannot wait for IndexedDB, but localStorage takes a write at once. So the updates that IndexedDB has
// not yet confirmed are left there, and the next visit to the room takes them in.
import { fromBase64, toBase64 } from "lib0/buffer";

const prefixOf = (code: string): string => `joinery.unconfirmed.1#${code}#`;

/** Failure is no reason to stop, and `canLeaveUnconfirmed` has warned of it. */
function attempt<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

export function canLeaveUnconfirmed(): boolean {
  const key = leaveUnconfirmed("", "probe", [new Uint8Array(1024)]);
  if (key) forgetUnconfirmed([key]);
  return key !== undefined;
}

/** Returns the key that they are under. */
export function leaveUnconfirmed(code: string, peer: string, updates: Uint8Array[]): string | undefined {
  return attempt(() => {
    localStorage.setItem(prefixOf(code) + peer, updates.map(toBase64).join(" "));
    return prefixOf(code) + peer;
  });
}

export function unconfirmedKeys(code: string): string[] {
  return attempt(() => Object.keys(localStorage).filter((key) => key.startsWith(prefixOf(code)))) ?? [];
}

export function readUnconfirmed(keys: string[]): Uint8Array[] {
  return keys.flatMap((key) => attempt(() => localStorage.getItem(key)?.split(" ").map(fromBase64)) ?? []);
}

export function forgetUnconfirmed(keys: string[]): void {
  for (const key of keys) attempt(() => localStorage.removeItem(key));
}
