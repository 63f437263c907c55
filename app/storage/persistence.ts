// A browser may clear a site's storage when space is short or the site goes unvisited, unless it has agreed to keep it.

const ASKED_AT = "joinery.persistence-asked-at";
/** Firefox puts the question to the person, and would do so on every visit. The others decide by themselves. */
const ASK_AGAIN_MS = 7 * 24 * 60 * 60 * 1000;

/** Whether the browser has agreed to keep what is stored. */
export async function isStoragePersistent(): Promise<boolean> {
  try {
    return await navigator.storage.persisted();
  } catch {
    return false;
  }
}

/** It may show a prompt, so it must not be called inside a headset session. */
export async function requestPersistentStorage(): Promise<void> {
  try {
    if (Math.abs(Date.now() - Number(localStorage.getItem(ASKED_AT))) < ASK_AGAIN_MS) return;
    localStorage.setItem(ASKED_AT, String(Date.now()));
    await navigator.storage.persist();
  } catch {
    // Storage is full or forbidden, which the room has already said.
  }
}
