import type { AnimationAction, AnimationClip, BufferGeometry, Material, Mesh, Object3D } from "three";
import type { Hand } from "../../peer/types.ts";

/**
 * How far the thumb, the index finger and the other three are curled. The names are those of the clips in A-Frame's
 * hand models, which a custom model can have too.
 */
const CURLS = {
  Open: [0, 0.1, 0.1],
  Point: [1, 0, 1],
  "Point + Thumb": [0, 0, 1],
  Fist: [1, 1, 1],
  Hold: [0.5, 0.6, 0.5],
  "Thumb Up": [0, 1, 1],
} as const;
export type Gesture = keyof typeof CURLS;

/** From the buttons of WebXR's standard gamepad: the trigger, the grip, and then those under the thumb. */
export function gestureOf(buttons: readonly GamepadButton[]): Gesture {
  const hasIndex = buttons[0]?.touched || buttons[0]?.pressed;
  const hasThumb = buttons.some((button, index) => index > 1 && (button.touched || button.pressed));
  if (!buttons[1]?.pressed) return buttons[0]?.pressed ? "Hold" : "Open";
  if (hasIndex) return hasThumb ? "Fist" : "Thumb Up";
  return hasThumb ? "Point" : "Point + Thumb";
}

export interface HandModel {
  object: Object3D;
  /** Moves toward the gesture. Another peer names it, so it may be unknown. */
  animate(gesture: string, elapsedMs: number): void;
}

const CURL_MS = 40;
const FULL_CURL_RADIANS = 1.5;

/**
 * A hand of capsules, so that nothing is downloaded. It is in WebXR's grip space: the thumb's side is -Z, the arm is
 * toward +Y, and the back of a right hand faces +X.
 */
export function drawHand(hand: Hand, color: string): HandModel {
  const { CapsuleGeometry, Group, Mesh, MeshStandardMaterial, SphereGeometry } = AFRAME.THREE;
  const material = new MeshStandardMaterial({ color });
  const object = new Group();
  object.scale.x = hand === "right" ? 1 : -1;
  object.add(new Mesh(new SphereGeometry(1, 12, 8).scale(0.018, 0.055, 0.047).translate(0.03, 0.02, 0), material));

  const addFinger = (digit: 0 | 1 | 2, length: number, y: number, z: number, splay: number) => {
    const geometry = new CapsuleGeometry(0.009, length, 3, 8).translate(0, -length / 2, 0);
    const [near, far] = [new Mesh(geometry, material), new Mesh(geometry, material)];
    near.position.set(0.03, y, z);
    near.rotation.x = splay;
    far.position.y = -length;
    object.add(near.add(far));
    return { digit, near, far };
  };
  const fingers = [
    addFinger(0, 0.028, 0.03, -0.038, 1.1),
    addFinger(1, 0.037, -0.018, -0.03, 0.08),
    addFinger(2, 0.04, -0.026, -0.01, 0),
    addFinger(2, 0.037, -0.026, 0.01, -0.05),
    addFinger(2, 0.03, -0.018, 0.03, -0.12),
  ];
  return {
    object,
    animate(gesture, elapsedMs) {
      const curls = Object.hasOwn(CURLS, gesture) ? CURLS[gesture as Gesture] : CURLS.Open;
      const share = 1 - Math.exp(-elapsedMs / CURL_MS);
      for (const { digit, near, far } of fingers) {
        near.rotation.z += (-curls[digit] * FULL_CURL_RADIANS - near.rotation.z) * share;
        far.rotation.z = near.rotation.z;
      }
    },
  };
}

/** A handle and a ring, which stand for any controller. */
export function drawController(color: string): HandModel {
  const { CapsuleGeometry, Group, Mesh, MeshStandardMaterial, TorusGeometry } = AFRAME.THREE;
  const material = new MeshStandardMaterial({ color });
  const handle = new Mesh(new CapsuleGeometry(0.018, 0.08, 3, 10).rotateX(Math.PI / 2), material);
  const ring = new Mesh(new TorusGeometry(0.04, 0.007, 6, 20).translate(0, 0.02, -0.055), material);
  return { object: new Group().add(handle, ring), animate() {} };
}

type GltfLoader = new () => { loadAsync(url: string): Promise<{ scene: Object3D; animations: AnimationClip[] }> };

/** A glTF model that is laid out as A-Frame's hands are. */
export async function loadHand(url: string, hand: Hand, color: string): Promise<HandModel> {
  const { AnimationMixer, GLTFLoader, LoopOnce } = AFRAME.THREE as typeof AFRAME.THREE & { GLTFLoader: GltfLoader };
  const { scene: object, animations } = await new GLTFLoader().loadAsync(url);
  object.rotation.set(-Math.PI / 2, 0, hand === "left" ? Math.PI / 2 : -Math.PI / 2);
  object.traverse((part) => (part as Mesh<BufferGeometry, MeshColour>).material?.color?.set(color));
  const mixer = new AnimationMixer(object);
  let playing: { gesture: string; action: AnimationAction | undefined } | undefined;
  return {
    object,
    animate(gesture, elapsedMs) {
      if (gesture !== playing?.gesture) {
        const clip = animations.find(({ name }) => name === gesture);
        playing?.action?.fadeOut(0.1);
        playing = { gesture, action: clip && mixer.clipAction(clip).reset().setLoop(LoopOnce, 1).fadeIn(0.1).play() };
        if (playing.action) playing.action.clampWhenFinished = true;
      }
      mixer.update(elapsedMs / 1000);
    },
  };
}

type MeshColour = Material & { color?: { set(color: string): unknown } };

export function disposeHand({ object }: HandModel): void {
  object.traverse((part) => {
    const { geometry, material } = part as Partial<Mesh<BufferGeometry, Material>>;
    geometry?.dispose();
    material?.dispose();
  });
}
