import type { Doc } from "yjs";
import { DocumentSync } from "../../peer/transport/document-sync.ts";
import type { Transport, TransportEvents } from "../../peer/transport/port.ts";
import type { Wire } from "./wire.ts";

/** Links to other peers in the same process, each over a wire made in software. */
export class WiredTransport implements Transport {
  private id = "";
  private readonly routes = new Map<string, { far: WiredTransport; wire: Wire }>();
  private end: { sync: DocumentSync; events: TransportEvents } | undefined;

  constructor(private readonly onClose?: () => void) {}

  open(id: string, doc: Doc, events: TransportEvents): void {
    this.id = id;
    this.end = { sync: new DocumentSync(doc, events), events };
  }

  send(to: string, bytes: Uint8Array): void {
    const route = this.end && this.routes.get(to);
    route?.wire.sendDatagram(bytes.length, () => route.far.end?.events.datagram(this.id, bytes));
  }

  sendInOrder(to: string, bytes: Uint8Array): void {
    this.end?.sync.sendDatagram(to, bytes);
  }

  pull(from: string): void {
    this.end?.sync.pull(from);
  }

  close(): void {
    if (!this.end) return;
    this.end.sync.close();
    this.end = undefined;
    this.onClose?.();
  }

  link(far: WiredTransport, wire: Wire): void {
    if (!this.end) return;
    this.routes.set(far.id, { far, wire });
    this.end.events.linked(far.id);
    this.end.sync.add(far.id, (message) =>
      wire.sendReliable(message.length, () => far.end?.sync.receive(this.id, message)),
    );
  }

  unlink(far: WiredTransport): void {
    if (!this.routes.delete(far.id)) return;
    this.end?.sync.remove(far.id);
    this.end?.events.unlinked(far.id);
  }
}
