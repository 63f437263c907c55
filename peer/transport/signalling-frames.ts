import { bytesToUtf8 } from "@noble/ciphers/utils.js";
import { utf8ToBytes } from "@noble/hashes/utils.js";
import { fromBase64, toBase64 } from "lib0/buffer";
import * as v from "valibot";
import { limits } from "../limits.ts";
import { PEER_ID } from "../peer-id.ts";
import { cipherOf, type RoomKeys } from "./room-keys.ts";
import { SERVER_REFUSALS } from "./status.ts";

/** Raised when peers of the previous release could no longer link with these. */
export const SIGNALLING_VERSION = 2;

const peerId = v.pipe(v.string(), v.regex(PEER_ID));

/** The part of a message that no version may change. */
const versionSchema = v.looseObject({ version: v.pipe(v.number(), v.safeInteger()) });

const digest = v.pipe(v.string(), v.regex(/^[0-9a-f]{16}$/));
const hash = v.pipe(v.string(), v.regex(/^[0-9a-f]{32}$/));

const announcementSchema = v.object({
  type: v.literal("announce"),
  from: peerId,
  to: v.optional(peerId),
  /** The sender had lost the server, and with it any signals for links that are not yet up. */
  returned: v.optional(v.boolean()),
  /** The sender takes part in voice. A link has audio only if both ends do. */
  voice: v.optional(v.boolean()),
  /** The first host's fingerprint, and a digest of the hosts' decisions, as the sender has them. */
  host: v.optional(hash),
  policy: v.optional(digest),
  certificate: v.optional(v.string()),
  /** With a certificate: the sender wants one back. */
  asks: v.optional(v.boolean()),
  /** With a certificate: the sender has links to only some (R5), and will say if it wants one to the receiver. */
  bounded: v.optional(v.boolean()),
});

const messageSchema = v.variant("type", [
  announcementSchema,
  v.object({ type: v.literal("full"), from: peerId, to: peerId }),
  v.object({ type: v.literal("sealed"), from: peerId, to: peerId, box: v.string() }),
]);

const signalSchema = v.object({
  type: v.literal("signal"),
  /** Counted by the side that offers, so that the remains of one try cannot spoil the next. */
  attempt: v.pipe(v.number(), v.safeInteger()),
  connection: v.picklist(["document", "datagrams"]),
  signal: v.looseObject({ type: v.string() }),
});

/** What is sealed again, with a key that only its two ends have. */
const privateSchema = v.variant("type", [
  signalSchema,
  v.object({
    type: v.literal("ask"),
    heads: v.pipe(v.array(hash), v.maxLength(limits.peers)),
    policy: v.optional(digest),
  }),
  v.object({ type: v.literal("decisions"), texts: v.array(v.string()) }),
  v.object({
    type: v.literal("knock"),
    name: v.pipe(
      v.string(),
      v.check((name) => [...name].length <= limits.nameLength),
    ),
  }),
  v.object({ type: v.literal("key"), key: v.pipe(v.string(), v.regex(/^[\w+/]{43}=$/)) }),
]);

/** A STUN or TURN address (RFC 7064 and 7065). A connection that is given any other throws. */
export function isIceUrl(url: string, kind: "stun" | "turn"): boolean {
  const match = /^(stun|turn)s?:(?:[\w.-]+|\[[\da-f:.]+\])(?::(\d+))?(\?transport=(?:udp|tcp))?$/.exec(url);
  const port = Number(match?.[2] ?? 1);
  return match?.[1] === kind && port >= 1 && port <= 65_535 && (kind === "turn" || !match[3]);
}

const iceUrls = (kind: "stun" | "turn") =>
  v.pipe(
    v.array(v.string()),
    v.nonEmpty(),
    v.maxLength(limits.iceUrls),
    v.everyItem((url) => isIceUrl(url, kind)),
  );
const filled = v.pipe(v.string(), v.nonEmpty());

const iceSchema = v.object({
  type: v.literal("ice"),
  stun: v.optional(v.object({ urls: iceUrls("stun") })),
  turn: v.optional(v.object({ urls: iceUrls("turn"), username: filled, credential: filled })),
  relayOnly: v.boolean(),
  /** The server has tried its TURN credentials, and the TURN server refused them. */
  turnRefused: v.optional(v.boolean()),
});

const refusalSchema = v.object({ type: v.literal("refused"), reason: v.picklist(SERVER_REFUSALS) });

/** Lets its bearer start this room again without the site key, as after the server's restart. */
const ticketSchema = v.object({ type: v.literal("ticket"), ticket: v.string() });

const forwardingSchema = v.object({
  type: v.literal("forwarding"),
  bytesPerSecond: v.pipe(v.number(), v.finite(), v.minValue(1)),
});

/** The server's word that a peer's socket has closed. */
const leftSchema = v.object({ type: v.literal("left"), peer: peerId });

const frameSchema = v.pipe(
  v.string(),
  v.maxLength(limits.signalBytes),
  v.parseJson(),
  v.looseObject({ type: v.string() }),
);

export type SignallingMessage = v.InferOutput<typeof messageSchema>;
export type Announcement = v.InferOutput<typeof announcementSchema>;
export type SignalMessage = v.InferOutput<typeof signalSchema>;
export type PrivateMessage = v.InferOutput<typeof privateSchema>;
export type TicketFrame = v.InferOutput<typeof ticketSchema>;
export type IceFrame = v.InferOutput<typeof iceSchema>;
export type RefusalFrame = v.InferOutput<typeof refusalSchema>;
export type ForwardingFrame = v.InferOutput<typeof forwardingSchema>;
export type LeftFrame = v.InferOutput<typeof leftSchema>;

export type Reading =
  | IceFrame
  | RefusalFrame
  | ForwardingFrame
  | LeftFrame
  | TicketFrame
  | { type: "message"; message: SignallingMessage }
  | { type: "dropped"; cause: "malformed signalling frame" | "newer version" | "older version" }
  | { type: "pong" | "ignored" };

/** Any text from the server. Never throws. A frame of an unknown type is ignored, so servers can add some. */
export function readFrame(data: unknown, keys: RoomKeys): Reading {
  try {
    const frame = v.parse(frameSchema, data);
    if (frame.type === "pong") return { type: "pong" };
    if (frame.type === "ice") return v.parse(iceSchema, frame);
    if (frame.type === "refused") return v.parse(refusalSchema, frame);
    if (frame.type === "forwarding") return v.parse(forwardingSchema, frame);
    if (frame.type === "left") return v.parse(leftSchema, frame);
    if (frame.type === "ticket") return v.parse(ticketSchema, frame);
    if (frame.type !== "publish" || frame.topic !== keys.topic) return { type: "ignored" };

    const message = v.parse(versionSchema, keys.unseal(v.parse(v.string(), frame.data)));
    if (message.version === SIGNALLING_VERSION) return { type: "message", message: v.parse(messageSchema, message) };
    return { type: "dropped", cause: message.version > SIGNALLING_VERSION ? "newer version" : "older version" };
  } catch {
    return { type: "dropped", cause: "malformed signalling frame" };
  }
}

export function publishFrame(message: SignallingMessage, keys: RoomKeys): string {
  const data = keys.seal({ version: SIGNALLING_VERSION, ...message });
  return JSON.stringify({ type: "publish", topic: keys.topic, data, to: message.to });
}

type Sealed = Extract<SignallingMessage, { type: "sealed" }>;

export function sealMessage(message: PrivateMessage, from: string, to: string, secret: Uint8Array): Sealed {
  const box = cipherOf(secret, utf8ToBytes(from + to)).encrypt(utf8ToBytes(JSON.stringify(message)));
  return { type: "sealed", from, to, box: toBase64(box) };
}

/** Undefined unless it was sealed with that secret, for these two ends, and is well formed. */
export function unsealMessage({ from, to, box }: Sealed, secret: Uint8Array): PrivateMessage | undefined {
  try {
    const text = bytesToUtf8(cipherOf(secret, utf8ToBytes(from + to)).decrypt(fromBase64(box)));
    return v.parse(privateSchema, JSON.parse(text));
  } catch {
    return undefined;
  }
}
