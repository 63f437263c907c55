import { warnOnce } from "./page.ts";
import type { Naf, SchemaComponent } from "./types.ts";

// Templates, and the schemas that say which of their components are shared.

const added = new Map<string, SchemaComponent[]>();
const builtIn = new Map<string, { html: string; components: SchemaComponent[] }>();

/** Pages replace `getComponents` to add their schemas late, so the bindings always call it through this object. */
export const schemas: Naf["schemas"] = {
  add(schema) {
    if (typeof schema?.template !== "string" || !Array.isArray(schema.components)) {
      throw new TypeError("NAF.schemas.add takes { template, components }: a selector and a list");
    }
    const nameless = schema.components.findIndex((each) => typeof each !== "string" && !each?.component);
    if (nameless >= 0) throw new TypeError(`entry ${nameless} of the schema for ${schema.template} names no component`);
    added.set(schema.template, schema.components);
  },
  hasTemplate: (template) => added.has(template),
  getComponents: (template) => added.get(template) ?? builtIn.get(template)?.components ?? ["position", "rotation"],
  remove: (template) => void added.delete(template),
  clear: () => added.clear(),
};

/** A page's own template or schema of that name is used in its place. */
export function addBuiltInTemplate(selector: string, html: string, components: SchemaComponent[]): void {
  builtIn.set(selector, { html, components });
}

/** A copy of the template's root. The selector may come from another peer, so a bad one only warns. */
export function instantiate(selector: string): Element | undefined {
  const content = findTemplate(selector)?.content;
  if (content?.firstElementChild && content.childElementCount === 1) {
    return document.importNode(content.firstElementChild, true);
  }
  warnOnce(
    content
      ? `the template ${selector} must have one root element, and has ${content.childElementCount}.`
      : `this page has no <template> that matches "${selector}".`,
  );
  return undefined;
}

function findTemplate(selector: string): HTMLTemplateElement | undefined {
  try {
    const found = document.querySelector(selector);
    if (found instanceof HTMLTemplateElement) return found;
  } catch {
    return undefined;
  }
  const innerHTML = builtIn.get(selector)?.html;
  return innerHTML ? Object.assign(document.createElement("template"), { innerHTML }) : undefined;
}
