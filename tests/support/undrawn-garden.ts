import type {} from "../../app/handle.ts";

/** Runs in the page, before its own scripts. */
export function hideGardenOnArrival(): void {
  // A canvas that is so much as cleared is composited again, in software, which takes a whole core.
  WebGL2RenderingContext.prototype.clear = () => {};
  for (const name of ["joinery", "joineryReplay"] as const) {
    let current: Window[typeof name];
    Object.defineProperty(window, name, {
      get: () => current,
      set(handle: Window[typeof name]) {
        if (handle) handle.stage.element.object3D.visible = false;
        current = handle;
      },
    });
  }
}
