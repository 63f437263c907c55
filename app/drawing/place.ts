import type { Object3D } from "three";
import type { Pose } from "../../peer/math.ts";

export function place(object: Object3D, { position, orientation }: Pose): void {
  object.position.fromArray(position);
  object.quaternion.fromArray(orientation);
}
