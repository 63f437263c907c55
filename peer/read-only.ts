// What a peer gives out is either frozen, or made for that one call. Its own data is never frozen, only copied once:
// V8 boxes the numbers of a frozen array, and the geometry would be slower for it.

function refuseChange(): never {
  throw new TypeError("this map is read-only");
}

const NO_CHANGES = Object.fromEntries(["set", "delete", "clear"].map((name) => [name, { value: refuseChange }]));

/** A deep copy that cannot be changed. With `copies`, what was one object stays one, and those listed stand for themselves. */
export function frozenCopy<Value>(value: Value, copies?: Map<unknown, unknown>): Value {
  if (typeof value !== "object" || value === null) return value;
  const copy = copies?.get(value) ?? Object.freeze(withFrozenParts(value, copies));
  copies?.set(value, copy);
  return copy as Value;
}

function withFrozenParts(value: object, copies: Map<unknown, unknown> | undefined): object {
  if (Array.isArray(value)) return value.map((item) => frozenCopy(item, copies));
  if (value instanceof Map) {
    const entries = [...value].map(([key, item]) => [key, frozenCopy(item, copies)] as const);
    return Object.defineProperties(new Map(entries), NO_CHANGES);
  }
  const copy: Record<string, unknown> = { ...value };
  for (const key in copy) copy[key] = frozenCopy(copy[key], copies);
  return Object.setPrototypeOf(copy, Object.getPrototypeOf(value));
}

const made = new WeakMap<object, object>();

/** For what is replaced rather than changed: the same frozen copy each time. */
export function frozenOnce<Value extends object>(value: Value): Value {
  if (!made.has(value)) made.set(value, frozenCopy(value));
  return made.get(value) as Value;
}
