import * as v from "valibot";
import { limits } from "../limits.ts";
import { PEER_ID } from "../peer-id.ts";
import type { RoomKeys } from "./room-keys.ts";

/** Raised when peers of the previous release could no longer link with these. */
export const SIGNALLING_VERSION = 2;

const peerId = v.pipe(v.string(), v.regex(PEER_ID));

/** The part of a message that no version may change. */
const versionSchema = v.looseObject({ version: v.pipe(v.number(), v.safeInteger()) });

const messageSchema = v.variant("type", [
  v.object({
    type: v.literal("announce"),
    from: peerId,
    to: v.optional(peerId),
    /** The sender had lost the server, and with it any signals for links that are not yet up. */
    returned: v.optional(v.boolean()),
    /** The sender takes part in voice. A link has audio only if both ends do. */
    voice: v.optional(v.boolean()),
  }),
  v.object({ type: v.literal("full"), from: peerId, to: peerId }),
  v.object({
    type: v.literal("signal"),
    from: peerId,
    to: peerId,
    /** Counted by the side that offers, so that the remains of one try cannot spoil the next. */
    attempt: v.pipe(v.number(), v.safeInteger()),
    connection: v.picklist(["document", "datagrams"]),
    signal: v.looseObject({ type: v.string() }),
  }),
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

const refusalSchema = v.object({ type: v.literal("refused"), reason: v.picklist(["room is full", "server is full"]) });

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
export type IceFrame = v.InferOutput<typeof iceSchema>;
export type RefusalFrame = v.InferOutput<typeof refusalSchema>;
export type ForwardingFrame = v.InferOutput<typeof forwardingSchema>;
export type LeftFrame = v.InferOutput<typeof leftSchema>;

export type Reading =
  | IceFrame
  | RefusalFrame
  | ForwardingFrame
  | LeftFrame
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
