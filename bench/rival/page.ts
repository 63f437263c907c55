import type { Entity, Scene } from "aframe";
import type { BodyPart, Posture } from "../../lab/bench/motion.ts";
import type { Pose } from "../../peer/math.ts";

// These functions are sent to Chromium as text, so each may use only its argument and the page's globals.

/** What networked-aframe gave its adapter to send, as easyrtc would write it. */
export interface Message {
  atMs: number;
  json: string;
}

export interface Settings {
  /** Left out, each of these three keeps its default. */
  updateRate?: number;
  useLerp?: boolean;
  bufferMs?: number;
}

interface Bench {
  /** The page's virtual clock, which only goes forward. */
  clockMs: number;
  outbox: string[];
  defaults: Settings;
  receive(from: string, type: string, data: unknown): void;
}

declare const window: Window & {
  bench: Bench;
  NAF: { options: Settings; adapters: { register(name: string, adapter: unknown): void } };
};

type SteppedScene = Scene & { tick(timeMs: number, elapsedMs: number): void };

interface Networked {
  bufferInfos: { buffer: { bufferTime: number } }[];
}

/** Starts a scene whose adapter is in our hands, and whose frames are too. */
export async function openScene(clientId: string): Promise<void> {
  const bench: Bench = { clockMs: 0, outbox: [], defaults: { ...window.NAF.options }, receive() {} };
  window.bench = bench;
  class Adapter {
    onConnected?: (id: string) => void;
    setServerUrl() {}
    setApp() {}
    setRoom() {}
    setWebRtcOptions() {}
    setRoomOccupantListener() {}
    setServerConnectListeners(onConnected: (id: string) => void) {
      this.onConnected = onConnected;
    }
    setDataChannelListeners(_opened: unknown, _closed: unknown, receive: Bench["receive"]) {
      bench.receive = receive;
    }
    connect() {
      this.onConnected?.(clientId);
    }
    getServerTime() {
      return Date.UTC(2026, 0) + Math.round(bench.clockMs);
    }
    broadcastData(msgType: string, msgData: unknown) {
      bench.outbox.push(JSON.stringify({ msgType, msgData }));
    }
    broadcastDataGuaranteed(msgType: string, msgData: unknown) {
      this.broadcastData(msgType, msgData);
    }
  }
  window.NAF.adapters.register("bench", Adapter);
  const templates = ["head", "left", "right"].map(
    (part) => `<template id="${part}-template"><a-entity class="${part}"></a-entity></template>`,
  );
  document.body.innerHTML = `${templates.join("")}<a-scene networked-scene="adapter: bench"></a-scene>`;
  const scene = document.querySelector("a-scene") as SteppedScene;
  if (!scene.renderStarted) await new Promise((resolve) => scene.addEventListener("renderstart", resolve));
  scene.renderer.setAnimationLoop(null);
}

/** Moves a head and two hands, one frame for each posture. The first three messages, at 0, introduce them. */
export async function send(task: string): Promise<Message[]> {
  const { postures, updateRate }: Settings & { postures: Posture[] } = JSON.parse(task);
  const { bench, NAF } = window;
  const scene = document.querySelector("a-scene") as SteppedScene;
  NAF.options.updateRate = updateRate ?? bench.defaults.updateRate;
  const entities = (["head", "left", "right"] as BodyPart[]).map((part) => {
    const entity = document.createElement("a-entity");
    entity.setAttribute("networked", { template: `#${part}-template`, attachTemplateToLocal: false });
    return { part, entity };
  });
  const place = (posture: Posture): void => {
    for (const { part, entity } of entities) {
      // WebXR gives single-precision numbers, and their digits are what networked-aframe sends.
      entity.object3D.position.fromArray(posture[part].position.map(Math.fround));
      entity.object3D.quaternion.fromArray(posture[part].orientation.map(Math.fround));
    }
  };
  bench.outbox.length = 0;
  scene.append(...entities.map(({ entity }) => entity));
  if (postures[0]) place(postures[0]);
  while (bench.outbox.length < entities.length) await new Promise((resolve) => setTimeout(resolve));

  const messages = bench.outbox.splice(0).map((json) => ({ atMs: 0, json }));
  const startMs = bench.clockMs + 1_000;
  for (const posture of postures) {
    place(posture);
    const elapsedMs = startMs + posture.atMs - bench.clockMs;
    bench.clockMs += elapsedMs;
    scene.tick(bench.clockMs, elapsedMs);
    for (const json of bench.outbox.splice(0)) messages.push({ atMs: posture.atMs, json });
  }
  for (const { entity } of entities) entity.remove();
  return messages;
}

export interface Reception extends Settings {
  introductions: Message[];
  /** Each at the time of its arrival. */
  arrivals: Message[];
  drawsMs: number[];
}

/** Returns, as JSON, what the scene holds after each frame. */
export async function receive(task: string): Promise<string> {
  const { introductions, arrivals, drawsMs, useLerp, bufferMs }: Reception = JSON.parse(task);
  const { bench, NAF } = window;
  const scene = document.querySelector("a-scene") as SteppedScene;
  NAF.options.useLerp = useLerp ?? bench.defaults.useLerp;
  const deliver = ({ json }: Message): void => {
    const { msgType, msgData } = JSON.parse(json);
    bench.receive("sender", msgType, msgData);
  };
  introductions.forEach(deliver);
  const entities = ["head", "left", "right"].map((part) => scene.querySelector(`.${part}`) as Entity);
  while (!entities.every((entity) => entity.isPlaying)) await new Promise((resolve) => setTimeout(resolve));
  // The buffer's length is not an option, so a page that wants another must set it on each buffer.
  for (const entity of bufferMs === undefined ? [] : entities) {
    const { bufferInfos } = entity.components.networked as unknown as Networked;
    for (const { buffer } of bufferInfos) buffer.bufferTime = bufferMs ?? buffer.bufferTime;
  }

  const poseOf = ({ object3D: { position: p, quaternion: q } }: Entity): Pose => ({
    position: [p.x, p.y, p.z],
    orientation: [q.x, q.y, q.z, q.w],
  });
  let next = 0;
  const shown = drawsMs.map((atMs, frame) => {
    for (let due = arrivals[next]; due && due.atMs <= atMs; due = arrivals[++next]) deliver(due);
    const elapsedMs = atMs - (drawsMs[frame - 1] ?? atMs);
    bench.clockMs += elapsedMs;
    scene.tick(bench.clockMs, elapsedMs);
    const [head, left, right] = entities.map(poseOf);
    return { atMs, head, left, right };
  });
  for (const entity of entities) entity.remove();
  return JSON.stringify(shown);
}
