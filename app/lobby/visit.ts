/** All that is needed to enter a room. */
export interface Visit {
  code: string;
  name: string;
  /** Set by whoever starts the room. */
  scene?: string;
}

// Storage can be forbidden or full. Then a reload asks again, and nothing else is lost.
function recall(key: string): string | undefined {
  try {
    return sessionStorage.getItem(`joinery.${key}`) ?? undefined;
  } catch {
    return undefined;
  }
}

function keep(key: string, value: string): void {
  try {
    sessionStorage.setItem(`joinery.${key}`, value);
  } catch {}
}

/** Outlives a reload, so that the new peer replaces the old avatar. */
export function personId(): string {
  const [high = 0] = crypto.getRandomValues(new Uint32Array(1));
  const id = recall("person") ?? high.toString(16).padStart(8, "0");
  keep("person", id);
  return id;
}

export function rememberVisit({ code, name, scene }: Visit): void {
  keep("code", code);
  keep("name", name);
  keep("scene", scene ?? "");
}

export function lastVisit(): Visit | undefined {
  const [code, name] = [recall("code"), recall("name")];
  return code && name ? { code, name, scene: recall("scene") || undefined } : undefined;
}
