import { equalityDeep } from "lib0/function";
import type { Entity, Json } from "../../peer/types.ts";
import { type AEntity, warnOfError, warnOnce } from "./page.ts";
import type { SchemaComponent } from "./types.ts";

/** networked-aframe interpolates these. Here they are set on every frame, so that the core streams them. */
const TRANSFORMS = ["position", "rotation", "scale"];

interface Field {
  key: string;
  component: string;
  selector: string | undefined;
  property: string | undefined;
  hasChanged: ((value: never) => boolean) | undefined;
}

/** Keeps the components that a schema names in step with an entity's properties, one property for each. */
export class PropertySync {
  /** The root's position and rotation are left out, since they are the entity's pose. */
  readonly pose = { position: false, rotation: false };
  readonly #fields = new Map<string, Field>();

  constructor(
    private readonly root: AEntity,
    schema: SchemaComponent[],
  ) {
    for (const entry of schema) {
      const { component, selector, property, requiresNetworkUpdate }: Exclude<SchemaComponent, string> =
        typeof entry === "string" ? { component: entry } : entry;
      if (!selector && !property && (component === "position" || component === "rotation")) {
        this.pose[component] = true;
        continue;
      }
      // A name, not a place in the schema, so that a stored room outlasts a change to the page.
      const key = `${selector ?? ""}|${component}|${property ?? ""}`;
      this.#fields.set(key, { key, component, selector, property, hasChanged: requiresNetworkUpdate?.() });
    }
  }

  values(): Record<string, Json> {
    const entries = [...this.#fields.values()].map((field) => [field.key, toJson(this.#read(field))]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }

  /** For the owner. `all` asks no `requiresNetworkUpdate`, and `transforms` checks nothing else. */
  send(entity: Entity, which: "all" | "changed" | "transforms"): void {
    for (const field of this.#fields.values()) {
      if (which === "transforms" && !TRANSFORMS.includes(field.component)) continue;
      const value = this.#read(field);
      if (value === undefined || (field.hasChanged?.(value as never) === false && which !== "all")) continue;
      const json = toJson(value);
      if (json === undefined || equalityDeep(json, entity.get(field.key))) continue;
      const verdict = entity.set(field.key, json);
      if (!verdict.ok) warnOnce(`the component ${field.component} is not being shared: ${verdict.reason}.`);
    }
  }

  /** Only what this page's own schema names is ever set, whatever another peer writes. */
  apply(entity: Entity, key: string): void {
    const field = this.#fields.get(key);
    // The core's values are frozen, and A-Frame parses in place.
    const value = structuredClone(entity.get(key));
    if (!field || value === undefined) return;
    try {
      const data = field.property ? { ...this.#vector(field), [field.property]: value } : value;
      this.#elementOf(field)?.setAttribute(field.component, data);
    } catch (error) {
      warnOfError(`a shared value of ${field.component} could not be set`, error);
    }
  }

  applyAll(entity: Entity): void {
    for (const key of this.#fields.keys()) this.apply(entity, key);
  }

  /** A vector is set whole, where other components take one property and keep the rest. */
  #vector(field: Field): object | undefined {
    return TRANSFORMS.includes(field.component) ? this.#elementOf(field)?.getAttribute(field.component) : undefined;
  }

  #elementOf({ selector }: Field): AEntity | null {
    return selector ? this.root.querySelector<AEntity>(selector) : this.root;
  }

  #read(field: Field): unknown {
    const data = this.#elementOf(field)?.getAttribute(field.component);
    return (field.property ? data?.[field.property] : data) ?? undefined;
  }
}

/** A-Frame has turned selectors and assets into elements, which go back to selectors. */
function toJson(value: unknown): Json | undefined {
  const text = JSON.stringify(value, (_, part: unknown) => {
    if (part instanceof Element) return part.id ? `#${part.id}` : undefined;
    return typeof part === "number" && !Number.isFinite(part) ? String(part) : part;
  });
  return text === undefined ? undefined : JSON.parse(text);
}
