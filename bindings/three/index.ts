import type { Camera, Object3D, PerspectiveCamera, WebGLRenderer } from "three";
import type { Entity, Participant, Room } from "../../core.ts";
import { type Avatar, Avatars } from "./avatars.ts";
import { reportAway } from "./away.ts";
import { EntityObjects } from "./entities.ts";
import { frameAgeMs } from "./frame-age.ts";
import { Hands } from "./hands.ts";
import { PointerInput } from "./pointer-input.ts";
import { worldPoseOf } from "./poses.ts";
import { XrInput } from "./xr-input.ts";

export type { Avatar };

export interface BindOptions {
  /** Avatars, and bound objects that have no parent, are added to it. */
  scene: Object3D;
  /** The others see this participant's head where it is. To move a headset's wearer, move its parent. */
  camera: Camera;
  /** Its canvas and its WebXR sessions are the input. */
  renderer: Pick<WebGLRenderer, "domElement" | "xr">;
  /** Makes the object for each entity that the page has not bound itself, such as one that someone else spawns. */
  createObject?(entity: Entity): Object3D | undefined;
  /** In place of the plain head and hands, which need a light in the scene. */
  createAvatar?(participant: Participant): Avatar;
  /** A bound object has been pressed with the mouse, or pointed at with a trigger or a pinch that took hold of nothing. */
  onSelect?(entity: Entity): void;
}

/** Ties a room to a three.js scene. */
export interface RoomBinding {
  /**
   * Keeps the object where the entity is, and takes it out of the scene when the entity is despawned. While this
   * participant owns the entity, moving the object moves the entity. Returns the object.
   */
  bind<Bound extends Object3D>(entity: Entity, object: Bound): Bound;
  /** Call it on each frame, before rendering. It tracks this participant, and places all objects and avatars. */
  update(): void;
  /** Lets go, stops listening and removes the avatars. Leaving the room does this too. */
  dispose(): void;
}

/**
 * Shows a room in a three.js scene, and gives it the input of the mouse and of WebXR. Call it before a WebXR session starts,
 * since three.js reports only the controllers that connect afterwards.
 */
export function bindRoom(room: Room, options: BindOptions): RoomBinding {
  if (typeof room?.entities !== "function") throw new TypeError("bindRoom takes a room first: await joinRoom(…)");
  if (!options?.scene?.isObject3D || !options.camera?.isCamera || !options.renderer?.xr) {
    throw new TypeError("bindRoom needs the page's { scene, camera, renderer }");
  }
  const { scene, camera, renderer, createObject, createAvatar, onSelect = () => {} } = options;
  const { xr, domElement } = renderer;
  const disposal = new AbortController();
  const { signal } = disposal;
  const objects = new EntityObjects(room, scene, createObject);
  const avatars = new Avatars(scene, createAvatar);
  const hands = new Hands(room);
  const pointer = new PointerInput(domElement, camera, hands, objects, onSelect, signal);
  const sources = [0, 1].map((index) => new XrInput(xr, index, camera, hands, objects, onSelect, signal));
  reportAway(room, xr, signal);

  for (const participant of room.participants()) avatars.add(participant);
  const subscriptions = [
    room.on("join", (participant) => avatars.add(participant)),
    room.on("leave", (participant) => avatars.remove(participant)),
    room.on("spawn", (entity) => objects.spawned(entity)),
    room.on("despawn", (entity) => objects.despawned(entity)),
    room.on("close", dispose),
  ];

  function update(): void {
    if (signal.aborted) return;
    // Otherwise the camera would have the last frame's pose until it is rendered.
    if (xr.isPresenting) xr.updateCamera(camera as PerspectiveCamera);
    worldPoseOf(camera, hands.body.head);
    pointer.update();
    for (const source of sources) source.update();
    hands.track(xr.isPresenting ? frameAgeMs(xr.getFrame()) : 0);
    objects.update();
    avatars.update();
  }

  function dispose(): void {
    if (signal.aborted) return;
    disposal.abort();
    for (const unsubscribe of subscriptions) unsubscribe();
    hands.lose("left");
    hands.lose("right");
    avatars.clear();
  }

  return {
    bind(entity, object) {
      objects.bind(entity, object);
      return object;
    },
    update,
    dispose,
  };
}
