import type {} from "../../app/room/handle.ts";

/** Runs in the page, before its own scripts. */
export function hideGardenOnArrival(): void {
  // A canvas that is so much as cleared is composited again, in software, which takes a whole core.
  WebGL2RenderingContext.prototype.clear = () => {};
  let current: Window["joinery"];
  Object.defineProperty(window, "joinery", {
    get: () => current,
    set(handle: Window["joinery"]) {
      if (handle) handle.stage.element.object3D.visible = false;
      current = handle;
    },
  });
}
