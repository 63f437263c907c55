import { BoxGeometry, Color, Mesh, MeshLambertMaterial, type Object3D, SphereGeometry } from "three";
import type { Participant } from "../../core.ts";
import { newPose, place } from "./poses.ts";

/** The objects that show one participant. Each faces along its -Z, and is hidden while that part is not tracked. */
export interface Avatar {
  head?: Object3D;
  left?: Object3D;
  right?: Object3D;
}

const PARTS = ["head", "left", "right"] as const;
const pose = newPose();

/** Keeps an avatar where each other participant is. */
export class Avatars {
  #parts: { participant: Participant; part: (typeof PARTS)[number]; object: Object3D }[] = [];

  constructor(
    private readonly scene: Object3D,
    private readonly createAvatar: (participant: Participant) => Avatar = plainAvatar,
  ) {}

  add(participant: Participant): void {
    const avatar = this.createAvatar(participant);
    for (const part of PARTS) {
      const object = avatar[part];
      if (!object) continue;
      object.visible = false;
      if (!object.parent) this.scene.add(object);
      this.#parts.push({ participant, part, object });
    }
  }

  remove({ id }: Participant): void {
    for (const { participant, object } of this.#parts) if (participant.id === id) object.removeFromParent();
    this.#parts = this.#parts.filter(({ participant }) => participant.id !== id);
  }

  clear(): void {
    for (const { object } of this.#parts.splice(0)) object.removeFromParent();
  }

  update(): void {
    for (const { participant, part, object } of this.#parts) {
      object.visible = participant.readPose(part, pose) !== undefined;
      if (object.visible) place(object, pose);
    }
  }
}

// Shared by all plain avatars, so that one who leaves has no buffers to free.
const BALL = new SphereGeometry(1, 24, 16);
const VISOR = new BoxGeometry(1.4, 0.55, 0.7).translate(0, 0.1, -0.7);
const DARK = new MeshLambertMaterial({ color: "#22262b" });

function plainAvatar({ id }: Participant): Avatar {
  const hue = (Number.parseInt(id, 16) % 360) / 360;
  const material = new MeshLambertMaterial({ color: new Color().setHSL(hue, 0.6, 0.5) });
  const ball = (radius: number): Mesh => {
    const mesh = new Mesh(BALL, material);
    mesh.scale.setScalar(radius);
    return mesh;
  };
  return { head: ball(0.13).add(new Mesh(VISOR, DARK)), left: ball(0.05), right: ball(0.05) };
}
