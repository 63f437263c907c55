import { createSocket, type RemoteInfo } from "node:dgram";
import { once } from "node:events";
import { isIPv6 } from "node:net";
import { rateLimit } from "../peer/transport/rate.ts";
import {
  Attribute,
  Class,
  decodeMessage,
  encodeMessage,
  encodeXorAddress,
  Method,
  type TransportAddress,
} from "./stun-message.ts";

export interface StunServer extends TransportAddress {
  counts: { answered: number; malformed: number; overLimit: number };
  close(): Promise<void>;
}

/** Tells whoever asks, over UDP, which address and port their request came from. Rejects if it cannot listen. */
export async function startStunServer(at: TransportAddress, requestsPerSecond: number): Promise<StunServer> {
  const socket = createSocket(isIPv6(at.address) ? "udp6" : "udp4");
  await once(socket.bind(at.port, at.address), "listening").catch((error: unknown) => {
    socket.close();
    throw error;
  });

  const counts = { answered: 0, malformed: 0, overLimit: 0 };
  const rates = new Map<string, () => boolean>();
  // Senders' addresses can be made up, so none is remembered for longer than its limit needs.
  const forgetting = setInterval(() => rates.clear(), 1_000);

  function isWithinRate(address: string): boolean {
    const rate = rates.get(address) ?? rateLimit(requestsPerSecond);
    rates.set(address, rate);
    return rate();
  }

  socket.on("message", (bytes, sender) => {
    const response = bindingResponse(bytes, sender);
    if (!response) counts.malformed++;
    else if (!isWithinRate(sender.address)) counts.overLimit++;
    else {
      counts.answered++;
      socket.send(response, sender.port, sender.address);
    }
  });
  // An answer that cannot be sent is a lost datagram, and the asker asks again.
  socket.on("error", () => {});

  const { address, port } = socket.address();
  const closed = new Promise<void>((resolve) => socket.on("close", resolve));
  let isOpen = true;
  return {
    address,
    port,
    counts,
    close() {
      clearInterval(forgetting);
      if (isOpen) socket.close();
      isOpen = false;
      return closed;
    },
  };
}

function bindingResponse(bytes: Buffer, { address, port }: RemoteInfo): Buffer | undefined {
  const request = decodeMessage(bytes);
  // A datagram may name no port to answer to, and sending to port 0 throws.
  if (request?.type !== (Method.binding | Class.request) || port === 0) return undefined;
  const { transactionId } = request;
  // A socket on `::` shows an IPv4 sender as ::ffff:a.b.c.d.
  const mapped = encodeXorAddress({ address: address.replace(/^::ffff:(?=.*\.)/, ""), port }, transactionId);
  const attributes = new Map([[Attribute.xorMappedAddress, mapped]]);
  return encodeMessage({ type: Method.binding | Class.success, transactionId, attributes });
}
