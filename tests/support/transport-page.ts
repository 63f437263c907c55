// A page with nothing but a transport and a host, for tests to drive.
import * as Y from "yjs";
import { parseLink, requireRoomCode } from "../../peer/transport/link.ts";
import { realHost } from "../../peer/transport/real-host.ts";
import { createWebRtcTransport } from "../../peer/transport/webrtc.ts";
import { openDoor } from "./open-door.ts";

const { name = "", signalling } = parseLink(location.href);
const doc = new Y.Doc();
const transport = createWebRtcTransport({ code: requireRoomCode(location.href), signalling: [signalling] });
transport.open(name, doc, {
  gatekeeper: openDoor(),
  linked: () => {},
  unlinked: () => {},
  datagram: (from, bytes) => transport.send(from, bytes.reverse()),
  dropped: (cause) => console.error(cause),
});

Object.assign(window, { log: doc.getArray("log"), transport, host: realHost() });
