import type { DBSchema } from "idb";
import { connectionTo } from "../../peer/storage/connection.ts";

/** The layout's version. docs/protocol.md describes it. */
const PREVIEWS_FORMAT = 1;

/** What the lobby shows of a room, beyond its progress. */
export interface Preview {
  /** What this person has chosen to call it. */
  title?: string;
  scene?: string;
  builders?: string[];
  /** A JPEG, as a data URL. */
  picture?: string;
}

interface Layout extends DBSchema {
  previews: { key: string; value: Preview };
}

// Apart from the rooms' database, which an older Joinery in another tab may be using.
const database = connectionTo<Layout>("joinery-previews", PREVIEWS_FORMAT, (created) => {
  created.createObjectStore("previews");
});

export const readPreview = async (code: string): Promise<Preview> =>
  (await (await database()).get("previews", code)) ?? {};

export async function changePreview(code: string, changes: Preview): Promise<void> {
  const { store, done } = (await database()).transaction("previews", "readwrite");
  await Promise.all([store.get(code).then((before) => store.put({ ...before, ...changes }, code)), done]);
}

export const removePreview = async (code: string): Promise<void> => (await database()).delete("previews", code);
