import type { Scene } from "aframe";
import type { Audio, AudioListener, PositionalAudio } from "three";
import { connection } from "./connection.ts";
import { type AEntity, warnOnce } from "./page.ts";
import { replicas } from "./replicas.ts";

const NAME = "networked-audio-source";

/** The scene's one listener, which A-Frame's `sound` shares. */
function listenerOf(scene: Scene & { audioListener?: AudioListener }): AudioListener {
  const listener = scene.audioListener ?? new AFRAME.THREE.AudioListener();
  if (!scene.audioListener) {
    scene.audioListener = listener;
    scene.camera?.add(listener);
    scene.addEventListener("camera-set-active", () => scene.camera.add(listener));
  }
  return listener;
}

/** Plays the voice of whoever owns the nearest networked entity, from this entity's place. */
export function registerAudioSource(): void {
  // A browser keeps sound suspended until the person has done something.
  const resume = (): void => {
    const scene = replicas.scene as { audioListener?: AudioListener } | undefined;
    if (scene?.audioListener?.context.state === "suspended") void scene.audioListener.context.resume();
  };
  for (const gesture of ["click", "touchend", "keydown"]) addEventListener(gesture, resume);

  AFRAME.registerComponent(NAME, {
    schema: {
      positional: { default: true },
      distanceModel: { default: "inverse", oneOf: ["linear", "inverse", "exponential"] },
      maxDistance: { default: 10_000 },
      refDistance: { default: 1 },
      rolloffFactor: { default: 1 },
    },
    networked: null as AEntity | null,
    stream: undefined as MediaStream | undefined,
    sound: undefined as Audio<GainNode> | PositionalAudio | undefined,
    init() {
      this.networked = this.el.closest("[networked]") as AEntity | null;
      if (!this.networked) warnOnce(`${NAME} must be on an entity that has networked, or inside one.`);
    },
    update() {
      this.silence();
    },
    /** The stream changes with the owner, and with each new link to them. */
    tick() {
      const owner = this.networked && replicas.byElement.get(this.networked)?.entity?.owner;
      const stream = owner ? connection.voice.streamOf(owner) : undefined;
      if (stream === this.stream) return;
      this.silence();
      if (stream) this.listen(stream);
    },
    listen(stream: MediaStream) {
      const { positional, distanceModel, maxDistance, refDistance, rolloffFactor } = this.data;
      const listener = listenerOf(this.el.sceneEl as Scene);
      const sound = positional ? new AFRAME.THREE.PositionalAudio(listener) : new AFRAME.THREE.Audio(listener);
      if ("panner" in sound) Object.assign(sound.panner, { distanceModel, maxDistance, refDistance, rolloffFactor });
      const soundSource = listener.context.createMediaStreamSource(stream);
      sound.setNodeSource(soundSource);
      this.stream = stream;
      this.sound = sound;
      this.el.setObject3D(NAME, sound);
      this.el.emit("sound-source-set", { soundSource });
    },
    silence() {
      if (!this.sound) return;
      this.sound.disconnect();
      this.sound.gain.disconnect();
      this.el.removeObject3D(NAME);
      this.sound = this.stream = undefined;
    },
    remove() {
      this.silence();
    },
  });
}
