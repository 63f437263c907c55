import * as Y from "yjs";
import type { Transport, TransportEvents } from "../transport/port.ts";
import type { Wire } from "./wire.ts";

export interface Traffic {
  count: number;
  bytes: number;
}

interface Route {
  far: WiredTransport;
  wire: Wire;
}

/** Keeps the document in step as y-webrtc does: a state vector on linking, then every update to every link. */
export class WiredTransport implements Transport {
  id = "";
  readonly sent = { datagrams: { count: 0, bytes: 0 }, reliable: { count: 0, bytes: 0 } };
  private readonly routes = new Map<string, Route>();
  private end: { doc: Y.Doc; events: TransportEvents } | undefined;

  constructor(private readonly onClose: () => void) {}

  open(id: string, doc: Y.Doc, events: TransportEvents): void {
    this.id = id;
    this.end = { doc, events };
    doc.on("update", (update: Uint8Array) => {
      for (const route of this.routes.values()) this.sendUpdate(route, update);
    });
  }

  send(to: string, bytes: Uint8Array): void {
    const route = this.routes.get(to);
    if (!route || !this.end) return;
    count(this.sent.datagrams, bytes);
    route.wire.sendDatagram(bytes.length, () => route.far.end?.events.datagram(this.id, bytes));
  }

  sendInOrder(to: string, bytes: Uint8Array): void {
    const route = this.routes.get(to);
    if (route) this.sendReliable(route, bytes, () => route.far.end?.events.datagram(this.id, bytes));
  }

  close(): void {
    if (!this.end) return;
    this.end = undefined;
    this.onClose();
  }

  link(far: WiredTransport, wire: Wire): void {
    if (!this.end || this.routes.has(far.id)) return;
    const route = { far, wire };
    this.routes.set(far.id, route);
    this.end.events.linked(far.id);
    const stateVector = Y.encodeStateVector(this.end.doc);
    this.sendReliable(route, stateVector, () => far.answer(this.id, stateVector));
  }

  unlink(far: WiredTransport): void {
    this.routes.get(far.id)?.wire.reset();
    if (this.routes.delete(far.id)) this.end?.events.unlinked(far.id);
  }

  private answer(to: string, stateVector: Uint8Array): void {
    const route = this.routes.get(to);
    if (route && this.end) this.sendUpdate(route, Y.encodeStateAsUpdate(this.end.doc, stateVector));
  }

  private sendUpdate(route: Route, update: Uint8Array): void {
    this.sendReliable(route, update, () => route.far.end && Y.applyUpdate(route.far.end.doc, update, route.far));
  }

  private sendReliable({ wire }: Route, bytes: Uint8Array, deliver: () => void): void {
    if (!this.end) return;
    count(this.sent.reliable, bytes);
    wire.sendReliable(bytes.length, deliver);
  }
}

function count(traffic: Traffic, bytes: Uint8Array): void {
  traffic.count++;
  traffic.bytes += bytes.length;
}
