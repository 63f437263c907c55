import type { Entity as AEntity } from "aframe";
import type { Pose } from "../../peer/math.ts";

// What the bindings need of the page. A-Frame and three.js are its globals, and only their types are imported.

export type { AEntity };

const warned = new Set<string>();

export function warnOnce(message: string): void {
  if (!warned.has(message)) console.warn(`Joinery: ${message}`);
  warned.add(message);
}

/** For what is caught on every frame, whose cause may be worded differently each time. */
export function warnOfError(what: string, error: unknown): void {
  if (!warned.has(what)) console.warn(`Joinery: ${what}: ${error instanceof Error ? error.message : error}`);
  warned.add(what);
}

export const warnUnsupported = (name: string): void => warnOnce(`${name} is not supported, and does nothing.`);

export function emitOnBody(name: string, detail: object): void {
  document.body.dispatchEvent(new CustomEvent(name, { detail }));
}

/** Resolves once A-Frame has started the element's components. Other elements have none to wait for. */
export function whenLoaded(el: Element): Promise<unknown> {
  if ((el as Partial<AEntity>).hasLoaded !== false) return Promise.resolve();
  return new Promise((resolve) => el.addEventListener("loaded", resolve, { once: true }));
}

export const newPose = (): Pose => ({ position: [0, 0, 0], orientation: [0, 0, 0, 1] });
