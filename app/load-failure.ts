/** For a lazy import's `catch`. Some browsers remember that a module failed, and ask for it again only after a reload. */
export function adviseReload(cause: unknown): never {
  throw new Error("part of the page did not load. Check your connection, then reload the page", { cause });
}
