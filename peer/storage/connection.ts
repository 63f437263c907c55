import { type DBSchema, type IDBPDatabase, openDB } from "idb";

/** A browser can leave a request to open unanswered for ever. */
const OPENING_MS = 15_000;

/** Returns a function that gives the database, and opens it again whenever it has been closed. */
export function connectionTo<Layout extends DBSchema>(
  name: string,
  format: number,
  upgrade: (created: IDBPDatabase<Layout>) => void,
): () => Promise<IDBPDatabase<Layout>> {
  let connection: Promise<IDBPDatabase<Layout>> | undefined;

  async function connect(): Promise<IDBPDatabase<Layout>> {
    const opening = openDB<Layout>(name, format, {
      upgrade,
      // A newer Joinery in another tab is waiting to change the layout.
      blocking() {
        connection = undefined;
        void opening.then((opened) => opened.close());
      },
      terminated() {
        connection = undefined;
      },
    });
    const silence = new Promise<never>((_, reject) => setTimeout(reject, OPENING_MS, new Error("it does not answer")));
    return Promise.race([opening, silence]);
  }

  return () => {
    connection ??= connect().catch((error: unknown) => {
      connection = undefined;
      throw error;
    });
    return connection;
  };
}
