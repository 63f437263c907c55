import { byId } from "./dom.ts";
import { Picture } from "./drawing/picture.ts";
import { Scenery } from "./drawing/scenery.ts";
import { Stage } from "./drawing/stage.ts";
import { HeadsetDisplay } from "./headset/display.ts";

/** All that holds graphics memory. It is made once, and serves every visit. */
export interface Graphics {
  stage: Stage;
  picture: Picture;
  scenery: Scenery;
  display: HeadsetDisplay;
}

let graphics: Promise<Graphics> | undefined;

export function openGraphics(): Promise<Graphics> {
  graphics ??= Stage.open(byId("stage")).then((stage) => {
    const world = stage.element.object3D;
    const picture = new Picture(world);
    stage.element.canvas.addEventListener("webglcontextrestored", () => picture.repaint());
    return { stage, scenery: new Scenery(world), picture, display: new HeadsetDisplay(world) };
  });
  return graphics;
}
