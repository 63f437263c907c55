import type { PerspectiveCamera } from "three";
import { clamp } from "../../peer/math.ts";

/** In degrees. */
const USUAL_HEIGHT = 68;
const HEIGHT = { least: 55, most: 100 };
const WIDTH = { least: 58, most: 100 };

/** The vertical field of view for a window's shape: an upright phone gets more, so as not to look through a slot. */
export function fieldOfView(aspect: number): number {
  const heightFor = (width: number): number => (Math.atan(Math.tan((width * Math.PI) / 360) / aspect) * 360) / Math.PI;
  return clamp(clamp(USUAL_HEIGHT, heightFor(WIDTH.least), heightFor(WIDTH.most)), HEIGHT.least, HEIGHT.most);
}

/** For every frame, as a headset leaves its own lens on the camera. */
export function fitLens(camera: PerspectiveCamera, zoom = 1): void {
  camera.fov = fieldOfView(camera.aspect) / zoom;
  camera.updateProjectionMatrix();
}
