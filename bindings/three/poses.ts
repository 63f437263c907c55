import { type Matrix4, type Object3D, Quaternion, Vector3 } from "three";
import type { Pose } from "../../core.ts";

// These run on every frame, so they write into what they are given, and into the scratch values below.

const position = new Vector3();
const orientation = new Quaternion();
const scale = new Vector3();
const origin = new Vector3();
const inverse = new Quaternion();

export const newPose = (): Pose => ({ position: [0, 0, 0], orientation: [0, 0, 0, 1] });

export function poseOfMatrix(matrix: Matrix4, out: Pose): Pose {
  matrix.decompose(position, orientation, scale);
  position.toArray(out.position);
  orientation.toArray(out.orientation);
  return out;
}

export function worldPoseOf(object: Object3D, out: Pose): Pose {
  object.updateWorldMatrix(true, false);
  return poseOfMatrix(object.matrixWorld, out);
}

/** Puts the object at a pose in the world, whatever its parents are. Its scale is left alone. */
export function place(object: Object3D, pose: Pose): void {
  object.position.fromArray(pose.position);
  object.quaternion.fromArray(pose.orientation);
  const { parent } = object;
  if (!parent) return;
  parent.worldToLocal(object.position);
  parent.matrixWorld.decompose(position, orientation, scale);
  object.quaternion.premultiply(orientation.invert());
}

/** Changes `pose` from the world's frame to `frame`. */
export function intoFrame(frame: Pose, pose: Pose): Pose {
  inverse.fromArray(frame.orientation).invert();
  position
    .fromArray(pose.position)
    .sub(origin.fromArray(frame.position))
    .applyQuaternion(inverse)
    .toArray(pose.position);
  orientation.fromArray(pose.orientation).premultiply(inverse).toArray(pose.orientation);
  return pose;
}
