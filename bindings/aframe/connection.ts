import { createNanoEvents } from "nanoevents";
import { joinRoom } from "../../core.ts";
import { Voice } from "../../modules/voice.ts";
import type { Json, Message, Room } from "../../peer/types.ts";
import { emitOnBody, warnOnce, warnUnsupported } from "./page.ts";
import type { DataListener, NafAdapter, NafConnection, NafOptions } from "./types.ts";

/** The attributes of `networked-scene`. */
export interface SceneSettings {
  serverURL: string;
  app: string;
  room: string;
  connectOnLoad: boolean;
  onConnect: string;
  audio: boolean;
  video: boolean;
  debug: boolean;
}

export const options: NafOptions = { updateRate: 15, useLerp: true, joinRoom };

/** Codes ignore case and dashes, so that people can type them. Names of rooms do not, so those are spelled out. */
const codeOf = (...names: string[]): string =>
  names.map((name) => name.replace(/[^a-z0-9]/g, (letter) => `_${letter.charCodeAt(0).toString(16)}_`)).join("/");

/** The page's one room: who is in it, custom messages and voice. */
class Connection implements NafConnection {
  joined: { room: Room; settings: SceneSettings } | undefined;
  readonly voice = new Voice();
  readonly events = createNanoEvents<{ open(room: Room, closed: AbortSignal): void; close(): void }>();
  readonly #listeners = new Map<string, DataListener>();
  readonly #clients = new Map<string, { roomJoinTime: number }>();
  /** Aborted by `disconnect`, which may come while the room or the microphone is still opening. */
  #attempt: AbortController | undefined;

  readonly adapter: NafAdapter = {
    enableMicrophone: (isEnabled) => this.voice.setMuted(!isEnabled),
    getMediaStream: (clientId, type = "audio") => {
      if (type === "audio") return this.voice.whenHeard(clientId);
      warnUnsupported(`getMediaStream for "${type}"`);
      return Promise.reject(new Error(`Joinery carries audio, and no stream called "${type}"`));
    },
    getServerTime: () => this.getServerTime(),
    enableCamera: () => warnUnsupported("enableCamera"),
    addLocalMediaStream: () => warnUnsupported("addLocalMediaStream"),
    removeLocalMediaStream: () => warnUnsupported("removeLocalMediaStream"),
  };

  async connect(settings: SceneSettings): Promise<void> {
    this.disconnect();
    this.#attempt = new AbortController();
    const { signal } = this.#attempt;
    if (settings.video) warnUnsupported("video");
    if (settings.audio) {
      this.voice
        .openMicrophone(signal)
        .catch((error: Error) => warnOnce(`others cannot hear you, since the microphone failed: ${error.message}`));
    }
    const code = codeOf(settings.app, settings.room);
    // Someone with no microphone can still listen, so every link carries voice.
    const voice = this.voice.addLine;
    const room = await options.joinRoom({ code, server: settings.serverURL, voice });
    if (signal.aborted) return room.leave();
    this.#open(room, settings, signal);
  }

  disconnect(): void {
    this.#attempt?.abort();
    const room = this.joined?.room;
    if (!room) return;
    this.joined = undefined;
    this.events.emit("close");
    for (const clientId of [...this.#clients.keys()]) this.#removeClient(clientId);
    room.leave();
  }

  get room(): Room | undefined {
    return this.joined?.room;
  }

  isConnected(): boolean {
    return this.joined !== undefined;
  }

  getConnectedClients(): Record<string, { roomJoinTime: number }> {
    return Object.fromEntries(this.#clients);
  }

  getServerTime(): number {
    return this.room?.now() ?? 0;
  }

  subscribeToDataChannel(dataType: string, listener: DataListener): void {
    if (typeof listener !== "function") throw new TypeError(`the listener for "${dataType}" must be a function`);
    this.#listeners.set(dataType, listener);
  }

  unsubscribeToDataChannel(dataType: string): void {
    this.#listeners.delete(dataType);
  }

  // networked-aframe's own adapters lose nothing even without a guarantee, and pages have come to rely on that.
  broadcastData(dataType: string, data?: unknown): void {
    this.#send(dataType, data);
  }

  broadcastDataGuaranteed(dataType: string, data?: unknown): void {
    this.#send(dataType, data);
  }

  sendData(clientId: string, dataType: string, data?: unknown): void {
    this.#send(dataType, data, String(clientId));
  }

  sendDataGuaranteed(clientId: string, dataType: string, data?: unknown): void {
    this.#send(dataType, data, String(clientId));
  }

  #send(dataType: string, data: unknown, to?: string): void {
    const json: Json = JSON.parse(JSON.stringify(data) ?? "null");
    const verdict = this.room?.send(dataType, json, { to });
    if (!verdict?.ok) warnOnce(`a "${dataType}" message was not sent: ${verdict?.reason ?? "there is no connection"}.`);
  }

  #deliver({ from, type, data }: Message): void {
    guarded(() => this.#listeners.get(type)?.(from, type, structuredClone(data)));
  }

  #open(room: Room, settings: SceneSettings, signal: AbortSignal): void {
    this.joined = { room, settings };
    const stops = [
      room.on("join", ({ id }) => this.#addClient(id)),
      room.on("leave", ({ id }) => this.#removeClient(id)),
      room.on("message", (message) => this.#deliver(message)),
      room.on("close", () => this.#forget()),
    ];
    signal.addEventListener("abort", () => {
      for (const stop of stops) stop();
    });
    this.events.emit("open", room, signal);
    const onConnect: unknown = Reflect.get(window, settings.onConnect);
    if (typeof onConnect === "function") guarded(() => onConnect());
    if (signal.aborted) return;
    this.#announce("connected", room.id);
    for (const { id } of room.participants()) if (!signal.aborted) this.#addClient(id);
  }

  /** The room is leaving by itself, as it does when the page closes. */
  #forget(): void {
    this.#attempt?.abort();
    this.joined = undefined;
    this.#clients.clear();
    this.events.emit("close");
  }

  #addClient(clientId: string): void {
    if (this.#clients.has(clientId)) return;
    this.#clients.set(clientId, { roomJoinTime: this.getServerTime() });
    this.#announce("clientConnected", clientId);
  }

  #removeClient(clientId: string): void {
    if (this.#clients.delete(clientId)) this.#announce("clientDisconnected", clientId);
  }

  #announce(event: string, clientId: string): void {
    if (this.joined?.settings.debug) console.info(`Joinery: ${event} ${clientId}`);
    emitOnBody(event, { clientId });
  }
}

/** A fault in the page's callback is reported, and does not stop the room's loop. */
function guarded(callback: () => void): void {
  try {
    callback();
  } catch (error) {
    reportError(error);
  }
}

export const connection = new Connection();
