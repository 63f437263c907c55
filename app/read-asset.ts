import type { Model } from "../modules/assets/model.ts";

/** Returns a function that gives what `read` makes of a file: nothing until it has arrived, and for good if it is bad. */
export function whenRead<Result>(read: (bytes: Uint8Array) => Promise<Result>, failure: string) {
  const results = new Map<string, Result | undefined>();
  return ({ hash, bytes }: Model): Result | undefined => {
    if (bytes && !results.has(hash)) {
      results.set(hash, undefined);
      read(bytes).then(
        (result) => results.set(hash, result),
        (error: unknown) => console.warn(failure, error),
      );
    }
    return results.get(hash);
  };
}
