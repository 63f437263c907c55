import * as Y from "yjs";

/**
 * Whether Yjs can apply the whole update, since it would throw halfway through a damaged one. Decoding is not enough:
 * an empty range, or an item that rests on a later one, decodes and still cannot be applied.
 */
export function isValidYjsUpdate(update: Uint8Array): boolean {
  try {
    const { structs, ds } = Y.decodeUpdate(update);
    const deletions = [...ds.clients.values()].flat();
    return deletions.every(({ len }) => len > 0) && structs.every((each) => each.length > 0 && !refersAhead(each));
  } catch {
    return false;
  }
}

function refersAhead(struct: Y.AbstractStruct): boolean {
  if (!(struct instanceof Y.Item)) return false;
  const { client, clock } = struct.id;
  return [struct.origin, struct.rightOrigin, struct.parent].some(
    (other) => other instanceof Y.ID && other.client === client && other.clock >= clock,
  );
}

/**
 * Whether a valid update can be applied by itself. One that deletes must come with what replaces it: past a gap, Yjs
 * would act on its deletions at once and hold back the rest.
 */
export function isSafeAlone(doc: Y.Doc, update: Uint8Array): boolean {
  const deleted = [...Y.decodeUpdate(update).ds.clients.keys()];
  if (deleted.length === 0) return true;
  const { from } = Y.parseUpdateMeta(update);
  return deleted.every((client) => (from.get(client) ?? Number.POSITIVE_INFINITY) <= Y.getState(doc.store, client));
}
