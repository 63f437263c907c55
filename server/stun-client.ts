import { createSocket } from "node:dgram";
import { lookup } from "node:dns/promises";
import { EventEmitter, on } from "node:events";
import { connect as connectTcp, isIP, isIPv6 } from "node:net";
import { connect as connectTls } from "node:tls";
import { unbracketed } from "./addresses.ts";
import { Class, decodeMessage, encodeMessage, messageLength, type StunMessage } from "./stun-message.ts";

const RESEND_MS = 500;
const ANSWER_MS = 5_000;

export interface IceEndpoint {
  host: string;
  port: number;
  transport: "UDP" | "TCP" | "TLS";
}

export interface ClientOptions {
  /** The certificates by which to verify TLS, if not the usual ones. */
  ca?: string[];
  signal?: AbortSignal;
}

export interface StunClient {
  /** The IP address that the server's name led to. */
  serverAddress: string;
  /** Resolves to the response, be it a success or an error. */
  request(message: StunMessage, integrityKey?: Buffer): Promise<StunMessage>;
  /** The next message that is wanted. Meanwhile `prompt` is called again and again, since datagrams get lost. */
  receive(isWanted: (message: StunMessage) => boolean, prompt: () => void): Promise<StunMessage>;
  close(): void;
}

interface Connection {
  send(bytes: Buffer): void;
  close(): void;
}

/** `url` has passed `isIceUrl`. */
export function endpointOf(url: string): IceEndpoint {
  const [, secure, host = "", port] = /^(?:stun|turn)(s?):(\[.*\]|[^:?]*)(?::(\d+))?/.exec(url) ?? [];
  return {
    host: unbracketed(host),
    port: Number(port ?? (secure ? 5349 : 3478)),
    transport: secure ? "TLS" : url.endsWith("=tcp") ? "TCP" : "UDP",
  };
}

/** Talks to one STUN or TURN server. Each wait rejects, with the cause, if the server is silent or the connection fails. */
export async function connectStun(endpoint: IceEndpoint, options: ClientOptions = {}): Promise<StunClient> {
  const { ca, signal } = options;
  const found = await lookup(endpoint.host, { all: true });
  // Browsers try both families, and nearly every one of them has IPv4.
  const serverAddress = (found.find(({ family }) => family === 4) ?? found[0])?.address ?? endpoint.host;
  const arrivals = new EventEmitter();
  const broken = new AbortController();
  const deliver = (bytes: Buffer) => void arrivals.emit("message", decodeMessage(bytes));
  const fail = (error: Error) => broken.abort(error);
  const connection =
    endpoint.transport === "UDP"
      ? await overDatagrams(serverAddress, endpoint.port, deliver, fail)
      : overStream(serverAddress, endpoint, ca, deliver, fail);

  async function receive(isWanted: (message: StunMessage) => boolean, prompt: () => void): Promise<StunMessage> {
    const silence = new AbortController();
    const deadline = setTimeout(() => silence.abort(new Error("no answer")), ANSWER_MS);
    const prompting = setInterval(prompt, RESEND_MS);
    const ended = AbortSignal.any([silence.signal, broken.signal, ...(signal ? [signal] : [])]);
    try {
      const messages = on(arrivals, "message", { signal: ended }) as AsyncIterable<[StunMessage | undefined]>;
      prompt();
      for await (const [message] of messages) if (message && isWanted(message)) return message;
      throw new Error("the messages ended");
    } catch (error) {
      throw ended.reason ?? error;
    } finally {
      clearTimeout(deadline);
      clearInterval(prompting);
    }
  }

  return {
    serverAddress,
    receive,
    request(message, integrityKey) {
      const isResponse = ({ type, transactionId }: StunMessage) =>
        (type & Class.success) !== 0 && transactionId.equals(message.transactionId);
      let sends = 0;
      return receive(isResponse, () => {
        if (sends++ === 0 || endpoint.transport === "UDP") connection.send(encodeMessage(message, integrityKey));
      });
    },
    close: connection.close,
  };
}

async function overDatagrams(
  address: string,
  port: number,
  deliver: (bytes: Buffer) => void,
  fail: (error: Error) => void,
): Promise<Connection> {
  const socket = createSocket(isIPv6(address) ? "udp6" : "udp4", deliver).on("error", fail);
  // Connected, so that an answer from another address is ignored here as a router would ignore it.
  await new Promise<void>((resolve) =>
    socket.connect(port, address, (error?: Error) => resolve(error ? fail(error) : undefined)),
  );
  return { send: (bytes) => socket.send(bytes), close: () => socket.close() };
}

function overStream(
  address: string,
  { host, port, transport }: IceEndpoint,
  ca: string[] | undefined,
  deliver: (bytes: Buffer) => void,
  fail: (error: Error) => void,
): Connection {
  const socket =
    transport === "TLS"
      ? connectTls({ host: address, port, ca, servername: isIP(host) ? undefined : host })
      : connectTcp(port, address);
  let unread = Buffer.alloc(0);
  socket.on("data", (bytes: Buffer) => {
    unread = Buffer.concat([unread, bytes]);
    for (let length = messageLength(unread); length <= unread.length; length = messageLength(unread)) {
      deliver(unread.subarray(0, length));
      unread = unread.subarray(length);
    }
  });
  socket.on("error", fail).on("close", () => fail(new Error("it closed the connection")));
  return { send: (bytes) => socket.write(bytes), close: () => socket.destroy() };
}
