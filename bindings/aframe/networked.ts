import type { Component, Scene } from "aframe";
import { reportAway } from "../three/away.ts";
import { connection, type SceneSettings } from "./connection.ts";
import { type AEntity, emitOnBody, warnOnce, whenLoaded } from "./page.ts";
import { type NetworkedData, Replica } from "./replica.ts";
import { replicas } from "./replicas.ts";
import { instantiate } from "./schemas.ts";

export const createNetworkId = (): string =>
  Array.from(crypto.getRandomValues(new Uint8Array(6)), (byte) => byte.toString(16).padStart(2, "0")).join("");

/** Registers `networked-scene` and `networked`. */
export function registerNetworked(): void {
  connection.events.on("open", (room, closed) => reportAway(room, (replicas.scene as Scene).renderer.xr, closed));

  AFRAME.registerSystem("networked", {
    // Systems tick after components, so what is sent is this frame's, and what is shown is not overwritten.
    tick: (timeMs: number) => replicas.tick(timeMs),
  });

  AFRAME.registerComponent("networked-scene", {
    schema: {
      serverURL: { default: "/" },
      app: { default: "default" },
      room: { default: "default" },
      connectOnLoad: { default: true },
      onConnect: { default: "onConnect" },
      adapter: { default: "wseasyrtc" },
      audio: { default: false },
      video: { default: false },
      debug: { default: false },
    },
    listener: undefined as (() => void) | undefined,
    init() {
      // A-Frame attaches `events` only once the scene plays, and pages emit this one as soon as it has loaded.
      this.listener = () => void this.connect();
      this.el.addEventListener("connect", this.listener);
      if (this.data.connectOnLoad) void this.connect();
    },
    async connect() {
      const settings: SceneSettings = { ...this.data };
      replicas.scene = this.el as Scene;
      try {
        const connecting = connection.connect(settings);
        this.el.emit("adapter-ready", connection.adapter, false);
        await connecting;
      } catch (cause) {
        reportError(new Error(`Joinery could not join the room "${settings.room}": ${cause}`, { cause }));
      }
    },
    remove() {
      if (this.listener) this.el.removeEventListener("connect", this.listener);
      connection.disconnect();
    },
  });

  AFRAME.registerComponent("networked", {
    schema: {
      template: { default: "" },
      attachTemplateToLocal: { default: true },
      persistent: { default: false },
      networkId: { default: "" },
      owner: { default: "" },
      creator: { default: "" },
    },
    replica: undefined as Replica | undefined,
    init() {
      const { el } = this;
      this.replica = replicas.byElement.get(el) ?? shareLocal(el, { ...this.data });
      void whenLoaded(el).then(() => {
        emitOnBody("entityCreated", { el });
        el.emit("instantiated", { el }, false);
      });
    },
    isMine(): boolean {
      return this.replica?.isMine() ?? false;
    },
    takeOwnership(): boolean {
      return this.replica?.takeOwnership() ?? false;
    },
    /** networked-aframe's pages call this after making a persistent element. */
    applyPersistentFirstSync() {
      this.replica?.show();
    },
    remove() {
      const { el, replica } = this;
      if (!replica) return;
      // A-Frame also calls this when an element moves to another parent, which shows only afterwards.
      queueMicrotask(() => {
        const hasMoved = el.isConnected && (el.components.networked as Component | undefined) === this;
        if (hasMoved) return replicas.reparent(replica);
        replicas.remove(replica);
        emitOnBody("entityRemoved", { networkId: replica.data.networkId });
      });
    },
  });
}

function shareLocal(el: AEntity, data: NetworkedData): Replica {
  if (!data.template && !data.networkId) warnOnce("others cannot see a networked entity that has no template.");
  data.networkId ||= createNetworkId();
  el.setAttribute("networked", { networkId: data.networkId });
  const root = data.template && data.attachTemplateToLocal ? instantiate(data.template) : undefined;
  // First, since the root's components look for them as they start.
  const children = [...(root?.children ?? [])];
  el.append(...children);
  for (const { name, value } of root?.attributes ?? []) {
    if (name === "class") el.classList.add(...(root?.classList ?? []));
    else el.setAttribute(name, value);
  }
  const replica = new Replica(el, data, false);
  replicas.add(replica, Promise.all([el, ...children].map(whenLoaded)));
  return replica;
}
